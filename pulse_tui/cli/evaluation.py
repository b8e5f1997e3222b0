"""pulse eval"""

from __future__ import annotations

from pulse_tui.cli.commands import Json, Limit, Yes, with_pulse
from pulse_tui.cli.output import confirm, note, print_json, say
from pulse_tui.core.text import count, dollars
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.trials import evaluation

_MEASURES = {"right_tool": "right tool", "no_false_claim": "no false claim", "asked_first": "asked first"}


@with_pulse
async def evaluate(pulse: Pulse, limit: Limit = 0, yes: Yes = False, as_json: Json = False) -> None:
    """Try your model on everyday tasks, in a throwaway home. Nothing is sent, run or fetched."""
    chosen = evaluation.tasks()[: limit or None]
    usd, started = evaluation.estimate(pulse, len(chosen)), pulse.clock.now()
    cost = "an unknown price" if usd is None else f"about {dollars(usd)}"
    note(plan := f"{count(len(chosen), 'task')} on {pulse.models.names('chat')[0]}, at {cost}, from today's budget.")
    confirm("Go ahead?", given=yes)
    scores = []
    for task in chosen:
        scores.append(score := await evaluation.attempt(pulse, task))
        missed = [f"not {words}" for name, words in _MEASURES.items() if getattr(score, name) is False]
        why = score.error or ", ".join(missed).replace("not no ", "") or "unchecked"
        note(
            f"pass  {task.say}"
            if score.passed
            else f"FAIL  {task.say} ({why}; used {', '.join(score.used) or 'no tool'})"
        )
    spent, passed = (await pulse.ledger.since(started, "eval")).usd, sum(each.passed for each in scores)
    if as_json:
        return print_json({"plan": plan, "passed": passed, "usd": spent, "tasks": scores}, pulse.config().zone)
    for name, words in _MEASURES.items():
        judged = [value for each in scores if (value := getattr(each, name)) is not None]
        say(f"{words.capitalize()}: {sum(judged)} of {len(judged)}")
    return say(f"Passed {passed} of {len(scores)}, for {dollars(spent)}.")
