"""Writing a routine's file from a chore that was done in chat."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit, urlunsplit

import yaml
from pydantic import ValidationError

from pulse_tui.sdk import BadInput, ChoreStep

from .patterns import ROLES, Target, escaped, values_in
from .routine import SECRET, Routine

LONGEST_PROOF = 80
"""Characters of a text that is chosen for `expect`."""
_HEADER = "# Written by Pulse from a chore in chat. Edit it freely; any change needs your approval again.\n"
_BY_FILE = "A routine can also be written as a file: routines_new copies an example."
_BY_COMMAND = "Write it as a file instead, starting from an example: pulse routines new"
_SENDING = re.compile(
    r"\b(send|post|reply|comment|message|share|invite|publish|tweet)\b|发送|发表|发布|回复|评论|留言|私信|分享",
    re.IGNORECASE,
)
_SUCCESS = re.compile(r"\b(thanks?|success\w*|done|saved|sent|complete\w*|\w{3,}ed)\b|成功|已|完成|获得", re.IGNORECASE)
_PASSING = (
    r"(\d+|\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
    r"|\b(January|February|March|April|May|June|July|August|September|October|November|December)\b)"
)

Written = dict[str, object]


def routine_from(chore: Sequence[ChoreStep], title: str, schedule: str, expect: str, read: str) -> bytes:
    first = urlsplit(chore[0].url)
    # Opening a page and leaving it at once is looking around, and no part of the chore.
    kept = [step for step, after in zip(chore, [*chore[1:], None], strict=True) if not _is_detour(step, after)]
    steps = [_written(step, first.netloc) for step in kept]
    at, proof = _stated_proof(kept, expect) if expect.strip() else _found_proof(kept)
    steps.insert(at + 1, {"expect": _as_words(proof)})
    if read.strip():
        if not values_in("\n".join(chore[-1].shown), read):
            raise BadInput(f"The last page does not fit '{read}'.", "Copy its words, with {name} for the value.")
        steps.append({"read": read.strip()})
    keys = {"title": title, "site": f"{first.scheme}://{first.netloc}", "schedule": schedule.strip(), "steps": steps}
    keys = {key: value for key, value in keys.items() if value}
    try:
        Routine.model_validate(keys)
    except ValidationError as error:
        fault = error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".")
        raise BadInput(f"That chore cannot become a routine: {fault}.", _BY_FILE, for_person=_BY_COMMAND) from error
    return (_HEADER + yaml.safe_dump(keys, allow_unicode=True, sort_keys=False, width=2000)).encode()


def _is_detour(step: ChoreStep, after: ChoreStep | None) -> bool:
    return step.kind == "open" and after is not None and after.kind == "open"


def _written(step: ChoreStep, netloc: str) -> Written:
    if step.element is None:
        parts = urlsplit(step.url)
        within = urlunsplit(("", "", parts.path or "/", parts.query, parts.fragment))
        return {"open": escaped(within if parts.netloc == netloc else step.url)}
    element = step.element
    name = escaped(element.name)
    if not (name or element.role in ROLES):
        raise BadInput(
            "The chore clicked something that has no name, so it cannot be found again.",
            _BY_FILE,
            for_person=_BY_COMMAND,
        )
    target = f'{element.role} "{name}"' if element.role in ROLES else _as_words(name)
    if step.text.startswith(SECRET):
        message = f"The chore typed a text that starts with '{SECRET}', which a routine would take for a secret."
        raise BadInput(message, _BY_FILE, for_person=_BY_COMMAND)
    written: Written = {"click": target} if step.kind == "click" else {"fill": target, "with": escaped(step.text)}
    if element.nth:
        written["nth"] = element.nth
    if step.enter:
        written["enter"] = True
    if _is_act(step) and _SENDING.search(element.name) and (step.kind == "click" or step.enter):
        written["reaches_person"] = True
    return written


def _as_words(text: str) -> str:
    """So that a page's text is never read as a selector or a role."""
    return f'text "{text}"' if re.match(r'css\s*=|[a-z]+\s+["“]', text) else text


def _is_act(step: ChoreStep) -> bool:
    return step.element is not None and step.element.role != "link"


def _last_click(chore: Sequence[ChoreStep]) -> int:
    return max((at for at, step in enumerate(chore) if step.element), default=0)


def _stated_proof(chore: Sequence[ChoreStep], expect: str) -> tuple[int, str]:
    """The step that it follows, and its words."""
    pattern = Target(expect.strip()).in_text
    for at in range(_last_click(chore), len(chore)):
        if pattern.search("\n".join(chore[at].shown)):
            return at, escaped(expect.strip())
    raise BadInput(f"The last page did not show '{expect}'.", "Copy its words exactly, or leave `expect` out.")


def _found_proof(chore: Sequence[ChoreStep]) -> tuple[int, str]:
    """A text that the chore made appear: one that the page showed beforehand would prove nothing."""
    for at in range(_last_click(chore), len(chore)):
        before = "\n".join(chore[at - 1].shown) if at else ""
        texts = [_lasting(text) for text in chore[at].shown if len(text) <= LONGEST_PROOF]
        new = [text for text in texts if re.search(r"[^\W\d_]{2}", text) and not Target(text).in_text.search(before)]
        if new:
            return at, escaped(next((text for text in new if _SUCCESS.search(text)), new[0]))
    raise BadInput(
        "The page showed nothing new after the chore, so a routine could not tell whether it worked.",
        "Give `expect`: words of the last page that prove it.",
    )


def _lasting(text: str) -> str:
    """Numbers, days and months differ from one run to the next."""
    return re.sub(rf"{_PASSING}([\s.,:/-]*{_PASSING})*", "*", text).strip("* ")
