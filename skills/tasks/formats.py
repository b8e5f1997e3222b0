"""Tasks as todo.txt and as Markdown checklists. Both carry a task's details as key:value words after its text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

_TAG = re.compile(r"(?<!\S)(due|rec|from|until|remind|pri|note|waiting|link):(\S+)")
_TODO_TXT = re.compile(r"(?P<done>x +)?(?:\((?P<pri>[A-Z])\) +)?(?:\d{4}-\d\d-\d\d +){0,2}(?P<rest>.*)")
_PROJECT = re.compile(r"(?<!\S)\+([^\W\d]\S*)")
_CHECKBOX = re.compile(r"\s*(?:[-*+]|\d+[.)]) +\[(?P<mark>.)\] +(?P<rest>\S.*)")
_HEADING = re.compile(r"#{1,6} +(.*?)[ #]*")
# The signs of Obsidian's Tasks plugin.
_SIGNS = {r"📅 *(\S+)": r"due:\1", "[🔺⏫]": "pri:A", "[🔽⏬]": "pri:C", r"🔼|[✅➕] *\d{4}-\d\d-\d\d": ""}
_REPEAT_SIGN = re.compile(r"🔁 *([\w ,]*\w)(?![\w:])")


@dataclass
class Line:
    """A task as a file has it, before its times are read."""

    text: str
    list: str = ""
    is_done: bool = False
    tags: dict[str, str] = field(default_factory=dict)
    number: int = 0


def read(text: str, *, is_markdown: bool) -> list[Line]:
    lines = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").split("\n")
    has_checklists = is_markdown or any(map(_CHECKBOX.fullmatch, lines))
    return list(_read_checklists(lines) if has_checklists else _read_todo_txt(lines))


def _read_todo_txt(lines: list[str]) -> Iterator[Line]:
    for number, written in enumerate(lines, 1):
        if written.strip() and (found := _TODO_TXT.fullmatch(written.strip())):
            line = _with_tags(found["rest"], number)
            line.is_done = bool(found["done"])
            if found["pri"]:
                line.tags["pri"] = found["pri"]
            if projects := list(_PROJECT.finditer(line.text)):
                last = projects[-1]
                line.list = last[1].replace("_", " ")
                line.text = line.text[: last.start()] + line.text[last.end() :]
            line.text = _unescaped(line.text, ":")
            yield line


def _read_checklists(lines: list[str]) -> Iterator[Line]:
    """A heading names the list. What is indented under an item, and is not one, becomes its notes."""
    heading = ""
    last = None
    in_code = False
    for number, written in enumerate(lines, 1):
        if written.startswith(("```", "~~~")):
            in_code = not in_code
        elif in_code:
            continue
        elif found := _CHECKBOX.fullmatch(written):
            last = _with_tags(_signs_as_tags(found["rest"]), number)
            last.text = _unescaped(last.text)
            last.list = heading
            last.is_done = found["mark"] in "xX-"
            yield last
        elif last and written.strip() and written[0].isspace():
            last.tags["note"] = f"{last.tags.get('note', '')}\n{_unescaped(written.strip())}".strip()
        elif written.strip():
            last = None
            heading = _unescaped(found[1]) if (found := _HEADING.fullmatch(written)) else heading


def _signs_as_tags(text: str) -> str:
    text = _REPEAT_SIGN.sub(lambda found: f" rec:{quote(found[1])} ", text)
    for sign, tag in _SIGNS.items():
        text = re.sub(f"(?:{sign})\ufe0f?", f" {tag} ", text)
    return text


def _with_tags(text: str, number: int) -> Line:
    return Line(_TAG.sub("", text), tags={key: unquote(value) for key, value in _TAG.findall(text)}, number=number)


def as_todo_txt(lines: list[Line]) -> str:
    written = []
    for line in lines:
        tags = dict(line.tags)
        # A text that starts like a mark needs a letter before it, even at normal priority.
        if re.match(r"x |\([A-Z]\) |- \[", line.text):
            tags.setdefault("pri", "B")
        start = "x " if line.is_done else ""
        if "pri" in tags and not line.is_done:
            start = f"({tags.pop('pri')}) "
        text = _TAG.sub(r"\1\\:\2", line.text)
        written.append(f"{start}{text} +{line.list.replace(' ', '_')}{_tags_as_text(tags)}\n")
    return "".join(written)


def as_markdown(lines: list[Line]) -> str:
    sections: dict[str, list[str]] = {}
    for line in lines:
        tags = dict(line.tags)
        notes = "".join(f"  {_escaped(each)}\n" for each in tags.pop("note", "").splitlines())
        item = f"- [{'x' if line.is_done else ' '}] {_escaped(line.text)}{_tags_as_text(tags)}\n{notes}"
        sections.setdefault(line.list, []).append(item)
    return "\n".join(f"## {_escaped(name)}\n\n{''.join(items)}" for name, items in sections.items())


def _tags_as_text(tags: dict[str, str]) -> str:
    return "".join(f" {key}:{quote(value, safe=':;=,+')}" for key, value in tags.items())


def _escaped(text: str) -> str:
    """So that it stays text: no link, picture, HTML or tag."""
    return _TAG.sub(r"\1\\:\2", re.sub(r"[\\`*_\[\]<>#]", r"\\\g<0>", text))


def _unescaped(text: str, signs: str = r"\\`*_\[\]<>#:") -> str:
    return re.sub(rf"\\([{signs}])", r"\1", text)
