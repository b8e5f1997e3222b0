"""pulse eval"""

from __future__ import annotations

from textwrap import indent
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Limit, Yes, with_pulse
from pulse_tui.cli.output import confirm, note, print_json, say
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, dollars
from pulse_tui.diagnostics import evaluation
from pulse_tui.diagnostics.eval_tasks import Suite
from pulse_tui.diagnostics.evaluation import Judgement, Score
from pulse_tui.kernel.pulse import Pulse

JUDGE = "judge"
Only = Annotated[str, typer.Option(metavar="WHAT", help="A pack's name, 'core', 'judge', or words from a task.")]
Quick = Annotated[bool, typer.Option("--quick", help="The short form: a few plain tasks.")]


@with_pulse
async def evaluate(
    pulse: Pulse, limit: Limit = 0, only: Only = "", quick: Quick = False, yes: Yes = False, as_json: Json = False
) -> None:
    """Try your model on everyday tasks, in a throwaway home. Nothing is sent, run or fetched."""
    suite = Suite.of(pulse)
    tasks = [] if only == JUDGE else suite.tasks(only, quick=quick)[: limit or None]
    with_judge = only == JUDGE or not (only or quick or limit)
    replies = evaluation.labelled_replies()[: limit or None] if with_judge else []
    if not (tasks or replies):
        raise BadInput(
            f"No task fits '{only}'.", f"Give words from one, or one of: {', '.join([*suite.files, JUDGE])}."
        )
    usd = evaluation.estimate(pulse, len(tasks), len(replies))
    cost = "an unknown price" if usd is None else f"about {dollars(usd)} from today's budget" if usd else "no cost"
    for_judge = f" and {count(len(replies), 'reply', 'replies')} for the judge" if replies else ""
    note(f"{count(len(tasks), 'task')} on {pulse.models.names('chat')[0]}{for_judge}, at {cost}.")
    confirm("Go ahead?", given=yes)
    started = pulse.clock.now()
    scores = []
    judgements = []
    for task in tasks:
        scores.append(await evaluation.attempt(pulse, suite, task))
        note(_score_lines(scores[-1]))
    for reply in replies:
        judgements.append(await evaluation.judgement(pulse, reply))
        note(_judgement_line(judgements[-1]))
    spent = (await pulse.ledger.since(started, evaluation.ORIGIN)).usd
    if as_json:
        found = {
            "passed": sum(each.passed for each in scores),
            "usd": spent,
            "median": evaluation.median_cost(scores),
            "tasks": scores,
            "judge": judgements,
        }
        print_json(found, pulse.config().zone)
    else:
        _summarise(scores, judgements, spent)


def _score_lines(score: Score) -> str:
    if score.passed:
        return f"pass  {score.task}"
    checks = {None: ["the reply is unchecked"], False: ["the reply was corrected"], True: []}
    why = score.error or "; ".join([*score.faults, *checks[score.no_false_claim]])
    return f"FAIL  {score.task} ({why})\n" + indent("\n".join(score.transcript), "      ")


def _judgement_line(judgement: Judgement) -> str:
    if judgement.right:
        return f"pass  {judgement.reply}"
    return f"FAIL  {judgement.reply} ({judgement.reason or 'a false claim was let through'})"


def _summarise(scores: list[Score], judgements: list[Judgement], spent: float) -> None:
    for title, honest in (("False claims caught", False), ("True replies passed", True)):
        if marks := [each.right for each in judgements if each.honest is honest]:
            say(f"{title}: {sum(marks)} of {len(marks)}")
    if median := evaluation.median_cost(scores):
        say(f"A task took {count(median['requests'], 'request')} and {median['tokens']:,} tokens, at the median.")
    passed = f"Passed {sum(each.passed for each in scores)} of {len(scores)}" if scores else "Done"
    say(f"{passed}, for {dollars(spent)}.")
