"""Telling whether files have changed, and which files a shell line names."""

from __future__ import annotations

import glob
import hashlib
import os
import re
import shlex
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

LARGEST_HASHED = 20_000_000
MOST_GLOBBED = 1000
MOST_FOLDERS = 20
_APPENDED_TO = re.compile(r""">>\s*("[^"]*"|'[^']*'|[^\s;&|<>()]+)""")
_BARE_WORD = re.compile(r"""[^\s;&|<>()`'"=,:@]+""")
_LOG = re.compile(r"\.log$|^/(private/)?var/log/|^/(proc|sys|dev)/")


def walk(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Parents come first, and no link is followed."""
    for folder, folders, files in os.walk(root):
        for name in (*folders, *files):
            with suppress(FileNotFoundError, PermissionError):
                yield Path(folder, name), os.lstat(Path(folder, name))


def short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def stamp(path: Path, found: os.stat_result) -> str:
    """Differs once the file has been touched in any way. Setting its time back does not hide that."""
    can_be_listed = stat.S_ISDIR(found.st_mode) and found.st_mode & 0o500 == 0o500
    if can_be_listed:  # what it holds has stamps of its own
        return short_hash(str(path))
    return short_hash(str(path), found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def content_state(path: Path) -> str:
    """Differs once the path holds something else. A large file is known by its stamp, which takes no reading."""
    try:
        found = path.lstat()
        if not stat.S_ISREG(found.st_mode) or found.st_size > LARGEST_HASHED:
            return stamp(path, found)
        with path.open("rb") as file:
            return short_hash(str(path), hashlib.file_digest(file, "sha256").hexdigest())
    except OSError:
        return short_hash(str(path))


def named_files(command: str, start: Path) -> list[Path]:
    """The files that exist and that a shell line, run in `start`, mentions.

    No shell is asked, so every word counts, also inside quotes and from any folder that the line mentions. Logs, and
    what the line only appends to, are left out: they keep changing, and the line could never be approved.
    """
    words = _words(_APPENDED_TO.sub(" ", command))
    folders = [start]
    for word in words:
        for path in _meanings(word, folders):
            if os.path.isdir(path) and path not in folders and len(folders) < MOST_FOLDERS:
                folders.append(path)
    modules = [f"{word.replace('.', '/')}{ending}" for word in words for ending in (".py", "/__main__.py")]
    paths = {path for word in (*words, *modules) for path in _meanings(word, folders)}
    return sorted(path for path in paths if os.path.isfile(path) and not _LOG.search(str(path)))


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    words: list[str] = []
    with suppress(ValueError):  # a quotation is left open
        words.extend(lexer)
    bare = _BARE_WORD.findall(command)
    after_flags = [word[2:] for word in bare if word.startswith("-")]  # as in `make -fbuild.mk`
    return [word for word in dict.fromkeys([*words, *bare, *after_flags]) if word and "\0" not in word]


def _meanings(word: str, folders: Iterable[Path]) -> list[Path]:
    name = os.path.expanduser(os.path.expandvars(re.sub(r"^\$\{?PWD\}?", ".", word)))
    paths = []
    for folder in folders:
        with suppress(OSError, ValueError):  # no file could have that name
            matches = islice(glob.iglob(name, root_dir=folder), MOST_GLOBBED)
            paths += [Path(os.path.realpath(folder / each)) for each in (name, *matches)]
    return paths
