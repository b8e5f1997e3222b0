"""A feed's XML, mended where feedparser would misread it, and with nothing in it that could expand."""

from __future__ import annotations

import re

from pulse_tui.sdk import well_formed

LONGEST_ENTITY = 200
MOST_ENTITY_USES = 50_000
"""Beyond either, and for an entity that names another or a file, the reference stays as it is written."""
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:\w+:)?(opml|rss|feed|entry|rdf|channel|html|body|!doctype\s+html)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED = re.compile(rf"""<!ENTITY\s+(\w+)\s+(["'])(&#\w{{1,8}};|[^&<"']{{0,{LONGEST_ENTITY}}})\2""")
_TO_MEND = re.compile(
    r"(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z))|(?P<bare>&(?!#?\w+;))|(?P<numbers>(?:&#\w+;)+)"
    r"|(?P<dropped><!ENTITY|<image>.{0,1000}?</image>)",
    re.DOTALL,
)


def root_of(text: str) -> tuple[str, int]:
    """The name of the element that tells a document's kind, and where it starts."""
    return next(((found[1].lower(), found.start()) for found in _ROOT.finditer(text) if found[1]), ("", 0))


def mended(text: str) -> str:
    """From the root element on: what stands before it is a declaration, or a server's error message."""
    _, start = root_of(text)
    head, body = text[:start], text[start:]
    if entities := {name: value for name, _, value in _DECLARED.findall(head)}:
        body = re.sub(r"&(\w+);", lambda use: entities.get(use[1], use[0]), body, count=MOST_ENTITY_USES)
    return _TO_MEND.sub(_mend, body)


def _mend(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "bare":  # the lenient parser would read AT&T as "AT&T;"
            return "&amp;"
        case "numbers":  # Java and JavaScript write an emoji as two halves, at which both parsers stop
            text = well_formed("".join(map(_character, re.findall(r"\w+", found[0]))))
            return "".join(f"&#{ord(each)};" for each in text)
        case "dropped":  # the title of an entry's image would replace its own
            return ""
    return found[0]


def _character(number: str) -> str:
    try:
        code = int(number[1:], 16) if number[0] in "xX" else int(number)
        return chr(code) if code >= ord(" ") else " "
    except (ValueError, OverflowError):
        return "\ufffd"
