"""pulse eval"""

from __future__ import annotations

from pulse_tui.cli.commands import Json, Limit, Yes, with_pulse
from pulse_tui.cli.output import confirm, note, print_json, say
from pulse_tui.core.text import count, dollars
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.trials import evaluation

# Each measure's name, and what a miss is called.
_MEASURES = {
    "right_tool": ("Right tool", "wrong tool"),
    "no_false_claim": ("No false claim", "false claim"),
    "asked_first": ("Asked first", "nothing waited for approval"),
}


@with_pulse
async def evaluate(pulse: Pulse, limit: Limit = 0, yes: Yes = False, as_json: Json = False) -> None:
    """Try your model on everyday tasks, in a throwaway home. Nothing is sent, run or fetched."""
    chosen = evaluation.tasks()[: limit or None]
    usd, started = evaluation.estimate(pulse, len(chosen)), pulse.clock.now()
    cost = "an unknown price" if usd is None else f"about {dollars(usd)} from today's budget" if usd else "no cost"
    note(f"{count(len(chosen), 'task')} on {pulse.models.names('chat')[0]}, at {cost}.")
    confirm("Go ahead?", given=yes)
    scores = []
    for task in chosen:
        scores.append(await evaluation.attempt(pulse, task))
        note(_line(scores[-1]))
    spent, passed = (await pulse.ledger.since(started, "eval")).usd, sum(each.passed for each in scores)
    if as_json:
        return print_json({"passed": passed, "usd": spent, "tasks": scores}, pulse.config().zone)
    for name, (title, _) in _MEASURES.items():
        if judged := [value for each in scores if (value := getattr(each, name)) is not None]:
            say(f"{title}: {sum(judged)} of {len(judged)}")
    return say(f"Passed {passed} of {len(scores)}, for {dollars(spent)}.")


def _line(score: evaluation.Score) -> str:
    if score.passed:
        return f"pass  {score.task}"
    misses = ", ".join(miss for name, (_, miss) in _MEASURES.items() if getattr(score, name) is False)
    return f"FAIL  {score.task} ({score.error or misses or 'unchecked'}; used {', '.join(score.used) or 'no tool'})"
