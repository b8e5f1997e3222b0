"""A feed's XML, mended where feedparser would misread it, and with nothing in it that could expand."""

from __future__ import annotations

import re

from pulse_tui.sdk import well_formed

_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:\w+:)?(opml|rss|feed|entry|rdf|channel|html|body|!doctype\s+html)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_TO_MEND = re.compile(
    r"(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z))|(?P<bare>&(?!#?\w+;))|(?P<numbers>(?:&#\w+;)+)"
    r"|(?P<dropped><!ENTITY|<image>.{0,1000}?</image>)",
    re.DOTALL,
)


def root_of(text: str) -> tuple[str, int]:
    """The name of the element that tells a document's kind, and where it starts."""
    return next(((found[1].lower(), found.start()) for found in _ROOT.finditer(text) if found[1]), ("", 0))


def mended(text: str) -> str:
    """From the root element on: what stands before it is a declaration, or a server's error message.

    A reference to an entity that the document declares stays as it is written.
    """
    _, start = root_of(text)
    return _TO_MEND.sub(_mend, text[start:])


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
