"""A pack's own YAML files, which the person edits too."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import Any

from pulse_tui.config.home import replace_file
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.yaml_file import Document, Model, keeping_comments, tidy


def read_yaml(path: Path, shape: type[Model]) -> Model:
    """Any encoding will do. A mistake raises BadInput, which names the file and the line."""
    return Document.read(path).validate(shape)


@contextmanager
def edit_yaml(path: Path) -> Iterator[dict[str, Any]]:
    """The file's keys and values, to change in place. It is then written whole, with its comments.

    Read it with `read_yaml` first, which explains a broken file.
    """
    editor = keeping_comments()
    output = StringIO()
    root = (editor.load(tidy(decode(path.read_bytes()) or "")) if path.exists() else None) or {}
    yield root
    editor.dump(root, output)
    replace_file(path, output.getvalue().encode())
