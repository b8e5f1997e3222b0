"""A memory as people are shown it: the same words in every front end."""

from __future__ import annotations

from datetime import tzinfo

from pulse_tui.core.text import count, excerpt
from pulse_tui.formats.cells import cell
from pulse_tui.memory.memory import Provenance


def record_fields(record: Provenance, zone: tzinfo) -> list[tuple[str, str]]:
    fact = record.fact
    until = f" until {cell(fact.closed_at, zone)}" if fact.closed_at else ""
    said = ""
    if record.said:
        said = f"{excerpt(record.said, 600)} (conversation {record.conversation}, {cell(record.said_at, zone)})"
    versions = [f"{each.id} {each.status}, {cell(each.learned_at, zone)}: {each.text}" for each in record.history]
    fields = [
        ("Memory", fact.text),
        ("State", f"{fact.status}; learned {cell(fact.learned_at, zone)}{until}"),
        ("Kind", ", ".join(filter(None, (fact.layer, fact.holder, fact.namespace, fact.category)))),
        ("Sent", "only when asked for" if fact.private else "with every message (pinned)" if fact.pinned else ""),
        ("Source", fact.source + (", with outside content" if fact.outside else "")),
        ("Said", said),
        ("Strength", f"{record.strength:.0%}; stated {count(fact.confirmations, 'time')}"),
        ("Check", f"It may contradict memory {fact.conflicts_with}." if fact.conflicts_with else ""),
        ("History", "\n".join(versions) if len(versions) > 1 else ""),
    ]
    return [(name, text) for name, text in fields if text]
