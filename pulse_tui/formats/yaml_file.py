"""YAML as people write it: any encoding, and mistakes reported by line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.formats.decoding import decode

if TYPE_CHECKING:
    from ruamel.yaml import YAML

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[str | int, ...]

LARGEST = 1_000_000
MOST_VALUES = 50_000
VARIABLE = re.compile(r"\$\{(\w+)(?::-([^{}]*))?\}")
"""`${NAME}`, or `${NAME:-default}` for one that may be unset or empty."""
SECRET_NAME = re.compile(
    r"(^|[_-])(api[_-]?)?(key|token|secret|password|passwd|credentials?|authorization)$", re.IGNORECASE
)
_CURLY_QUOTED = re.compile(r"[“‘](.*)[”’]")


@dataclass
class Document:
    """Parsed YAML in which every scalar is text.

    YAML's own guesses turn `22:00` into 1320 and `no` into false. Here the model that reads a value decides its type.
    """

    name: str
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, *, variables: bool = False) -> Document:
        try:
            if path.stat().st_size > LARGEST:
                raise BadInput(
                    f"{path} is over 1 MB, which is too large for a settings file.", "Check that it is the right file."
                )
            text = decode(path.read_bytes())
        except OSError as error:
            raise BadInput(f"Cannot read {path}: {error.strerror}.", "Check its name and its permissions.") from error
        if text is None:
            raise BadInput(f"{path} is not a text file.", "Save it as plain text.")
        return cls.parse(text, str(path), variables=variables)

    @classmethod
    def parse(cls, text: str, name: str, *, variables: bool = False, first_line: int = 1) -> Document:
        document = cls(name)
        try:
            root = yaml.compose("\n" * (first_line - 1) + tidy(text), Loader=yaml.SafeLoader)
            document.data = document._build(root, (), variables) if root else None
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if error.context and "block" not in error.context else None
            line = mark or error.problem_mark
            where = f"{name}, line {line.line + 1}" if line else name
            raise BadInput(f"{where}: {error.problem}.", "Check the indentation, colons and quotes there.") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise BadInput(
                f"{name} is not readable YAML: {str(error).splitlines()[0]}.", "Mend it in an editor."
            ) from error
        return document

    def _build(self, node: yaml.Node, place: Place, variables: bool) -> Any:
        self.lines.setdefault(place, node.start_mark.line + 1)
        if len(self.lines) > MOST_VALUES:
            raise BadInput(f"{self.name} holds more than {MOST_VALUES:,} values.", "Check that it is the right file.")
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*place, index), variables) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, variables)
        if node.tag.endswith(":null"):
            return None
        text = str(node.value)
        if isinstance(node, yaml.ScalarNode) and not node.style and (quoted := _CURLY_QUOTED.fullmatch(text)):
            text = quoted[1]
        # A secret is looked up when it is used, so that commands which do not need it work without it.
        if variables and not (place and SECRET_NAME.search(str(place[-1]))):
            return expand(text, self.where(place))
        return text

    def _mapping(self, node: yaml.MappingNode, place: Place, variables: bool) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        found: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = str(key_node.value)
            line = key_node.start_mark.line + 1
            if key in found:
                first = self.lines[(*place, key)]
                raise BadInput(f"{self.name}, line {line}: '{key}' is already set on line {first}.", "Keep one.")
            self.lines[(*place, key)] = line
            value = self._build(value_node, (*place, key), variables)
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                found[key] = value
        return merged | found

    def where(self, place: Place) -> str:
        while place and place not in self.lines:
            place = place[:-1]
        return f"{self.name}, line {self.lines[place]}" if place in self.lines else self.name

    def validate(self, model: type[Model], at: Place = ()) -> Model:
        """Read the document, or the part of it at `at`, into a model."""
        data = self.data
        for step in at:
            data = data.get(step) if isinstance(data, dict) else None
        try:
            return model.model_validate({} if data is None else data)
        except ValidationError as error:
            # A misspelt key is also a missing one, and the misspelling is the more useful report.
            fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            place = (*at, *fault["loc"])
            key = ".".join(map(str, place))
            if fault["type"] == "extra_forbidden":
                hint = _nearest_key(model, fault["loc"])
                raise BadInput(f"{self.where(place)}: unknown key '{key}'.", hint) from error
            message = fault["msg"].removeprefix("Value error, ").rstrip(".")
            if fault["type"] in ("model_type", "dict_type"):
                message = "expected keys with values, such as 'name: value'"
            where = f"{self.where(place)}: {key}" if key else self.where(place)
            raise BadInput(f"{where}: {message}.") from error


def tidy(text: str) -> str:
    """Undo what editors and web pages do to pasted YAML: tabs, and spaces that only look like spaces."""
    text = re.sub(r"(?m)^[ \t\u00a0\u3000]+", lambda run: " " * len(run[0].expandtabs(4)), text.replace("\ufeff", ""))
    text = re.sub(r"(?m)[ \t\u00a0]+$", "", text.rstrip("\x1a"))
    return re.sub(r"(?<=[:,-])[\t\u00a0]+|\t+(?=#)", " ", text)


def expand(text: str, where: str) -> str:
    def lookup(found: re.Match[str]) -> str:
        if found[2] is not None:
            return os.environ.get(found[1]) or found[2]
        if found[1] not in os.environ:
            raise BadInput(f"{where}: the environment variable {found[1]} is not set.", "Set it, or write the value.")
        return os.environ[found[1]]

    return VARIABLE.sub(lookup, text)


def _nearest_key(model: type[BaseModel], place: Place) -> str:
    for step in place[:-1]:
        if step in model.model_fields:
            model = next(_models_in(model.model_fields[str(step)].annotation), model)
    return did_you_mean(str(place[-1]), [each.alias or name for name, each in model.model_fields.items()])


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)


def keeping_comments() -> YAML:
    from ruamel.yaml import YAML

    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 2000
    editor.indent(mapping=2, sequence=4, offset=2)
    return editor


@dataclass(frozen=True)
class Appended:
    """As a change: one more item for a list, whose other items keep their comments."""

    item: object


def edited(text: str, changes: Mapping[tuple[str, ...], object]) -> str:
    """Set values, or remove those given as None, keeping the comments and layout."""
    from ruamel.yaml.error import YAMLError

    editor = keeping_comments()
    try:
        root = editor.load(tidy(text))
    except YAMLError as error:
        raise BadInput("The file has a syntax error, so it was not changed.", "Mend it in an editor.") from error
    comments = ""
    if root is None:  # there is nothing for the comments to hang on, so they are carried over as they are
        comments = f"{text.rstrip()}\n" if text.strip() else ""
        root = {}
    if not isinstance(root, dict):
        raise BadInput("The file does not hold keys with values, so it was not changed.", "Mend it in an editor.")
    for (*parents, key), value in changes.items():
        section = root
        for parent in parents:
            if not isinstance(section.get(parent), dict):
                section[parent] = {}
            section = section[parent]
        if value is None:
            section.pop(key, None)
        elif isinstance(value, Appended):
            section[key] = section.get(key) or []
            section[key].append(value.item)
        else:
            section[key] = value
    output = StringIO()
    if root:
        editor.dump(root, output)
    return comments + output.getvalue()
