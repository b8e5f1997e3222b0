"""Printing a run's answer."""

from __future__ import annotations

import sys

from pulse_tui.agent.agent import Answer
from pulse_tui.agent.checklist import CHECKLIST
from pulse_tui.cli.actions import receipt_line
from pulse_tui.cli.output import note, say
from pulse_tui.conversations.records import COMPACTED_NOTICE
from pulse_tui.conversations.transcript import Checked


def print_answer(answer: Answer, *, plain: bool = False) -> None:
    for line in answer.notes:
        note(line)
    if answer.reply and sys.stdout.isatty() and not plain:
        from rich.console import Console

        from pulse_tui.formats.markdown import Prose

        Console().print(Prose(answer.reply))
    elif answer.reply:
        say(answer.reply)
    for action in answer.receipts:
        if action.tool != CHECKLIST:
            note(receipt_line(action))
    if answer.checklist:
        note("\n".join([f"Checklist: {answer.checklist.tally}", *answer.checklist.lines]))
    if answer.compacted:
        note(COMPACTED_NOTICE)
    if answer.check is not Checked.OK and not answer.error:
        note(f"This reply is {answer.check}. {answer.remark}".strip())
