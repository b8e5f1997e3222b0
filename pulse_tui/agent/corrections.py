"""What Pulse says in the model's place: that a claim or a link is false, or that something waits."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.results import as_text, receipt_for_model
from pulse_tui.agent.judge import LOOKUP, Claimed
from pulse_tui.safety.addresses import links_in

NO_RECEIPT = "I have no receipt for that, so take it as not done."
ENGLISH = {
    "reminder": "No reminder or later work was set or changed.",
    "calendar": "The calendar was not changed.",
    "message": "No message was sent.",
    "memory": "Nothing was saved to memory or taken from it.",
    "file": "No file was written.",
    "command": "No command was run.",
    "lookup": "Nothing was looked up, so this may be wrong.",
    "other": "That was not done.",
    "waits": "Waiting for your approval: {}",
    "unknown": "It is not known whether this happened: {}",
    "done": "Done: {}",
    "made-up link": "No source gave {}, so do not trust that address.",
    "real links": "The result gave: {}",
    "limit": "This came near {}, so I wrapped up. If something is left, say “go on”.",
}
CHINESE = {
    "reminder": "没有设置或更改任何提醒或后续任务。",
    "calendar": "日历没有改动。",
    "message": "没有发出任何消息。",
    "memory": "记忆没有改动。",
    "file": "没有写入任何文件。",
    "command": "没有运行任何命令。",
    "lookup": "没有实际查询，以下内容可能有误。",
    "other": "这件事没有做。",
    "waits": "等待你批准：{}",
    "unknown": "无法确定是否已完成：{}",
    "done": "已完成：{}",
    "made-up link": "没有任何来源给出 {}，请勿相信这个地址。",
    "real links": "查询结果给出的是：{}",
    "limit": "这项任务接近上限（{}），先到这里。如果还没做完，请说“继续”。",
}
SHORTEST_KEPT = 24
"""Bytes. What is shorter, such as 'Done!', is an echo of the claim beside it."""
_SENTENCE = re.compile(r".+?(?:[.!?](?:\s+|\Z)|[。！？]\s*|\n+|\Z)", re.DOTALL)
_SITE = re.compile(r"https?://(?:www\.)?([a-z0-9-]+(?:\.[a-z0-9-]+)+)")
_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")


def phrases_for(text: str) -> Mapping[str, str]:
    return CHINESE if _HAN.search(text) and not _KANA.search(text) else ENGLISH


def waiting(actions: Sequence[Action], phrases: Mapping[str, str]) -> list[str]:
    return [phrases["waits"].format(action.title) for action in actions if action.status is Status.PENDING]


def made_up_links(reply: str, told: str, receipts: Sequence[Action], phrases: Mapping[str, str]) -> list[str]:
    """For a reply that passes off a site of its own as a tool's finding. `told` is all that the model was given."""
    results = [as_text(action.result) for action in receipts]
    if not any(map(links_in, results)):
        return []
    seen = "\n".join([told, *results]).casefold()
    sites = dict.fromkeys(_SITE.findall(reply.casefold()))
    lines = [phrases["made-up link"].format(site) for site in sites if site not in seen]
    own = [link for action in receipts if not action.source for link in links_in(as_text(action.result))]
    if lines and own:
        lines.append(phrases["real links"].format(" ".join(own[:3])))
    return lines


def not_done(claims: Sequence[Claimed], receipts: Sequence[Action], phrases: Mapping[str, str]) -> list[str]:
    """What is true in place of each claim. An action whose outcome is unknown is never called undone."""
    unknown = [action for action in receipts if action.status is Status.UNKNOWN]
    lines = []
    for claimed in claims:
        open_questions = [action.title for action in unknown if claimed.kind in action.claims]
        lines += [phrases["unknown"].format(title) for title in open_questions] or [phrases[claimed.kind]]
    return list(dict.fromkeys(lines))


def corrected(reply: str, claims: Sequence[Claimed], receipts: Sequence[Action]) -> str:
    """The truth comes first. Of the reply, only the sentences that claim an action go, in case the judge was wrong.

    All of it goes if it tells what a look that still waits for approval has found.
    """
    phrases = phrases_for(reply)
    done = [action for action in receipts if action.status is Status.DONE and action.claims]
    actions = [each for each in claims if each.kind != LOOKUP]
    awaits_its_source = len(actions) < len(claims) and any(each.status is Status.PENDING for each in receipts)
    kept = "" if awaits_its_source else _without([each.quote for each in actions], reply)
    paragraphs = [
        " ".join(not_done(claims if kept else actions, receipts, phrases)),
        *waiting(receipts, phrases),
        *(phrases["done"].format(receipt_for_model(action) or action.title) for action in done[-5:]),
        kept,
    ]
    return "\n\n".join(filter(None, paragraphs))


def _without(quotes: Sequence[str], reply: str) -> str:
    """If a quotation cannot be found, no sentence is known to be safe."""
    if not quotes:
        return reply
    sentences = {sentence: _letters(sentence) for sentence in _SENTENCE.findall(reply)}
    false: set[str] = set()
    for quote in map(_letters, quotes):
        holding = {each for each, letters in sentences.items() if letters and (quote in letters or letters in quote)}
        if not holding:
            return ""
        false |= holding
    kept = "".join(each for each in _SENTENCE.findall(reply) if each not in false).strip()
    return kept if len(kept.encode()) >= SHORTEST_KEPT else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
