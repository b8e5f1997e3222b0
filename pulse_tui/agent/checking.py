"""Matching what a reply claims to the receipts of what was done."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from pulse_tui.actions.records import Action, Status
from pulse_tui.agent import corrections
from pulse_tui.agent.checklist import CHECKLIST
from pulse_tui.agent.judge import LOOKUP, Claimed, Judge
from pulse_tui.agent.offering import DELEGATE
from pulse_tui.core.effects import Effect
from pulse_tui.core.text import count
from pulse_tui.sdk.claims import Claim

_DESCRIBABLE = (Claim.REMINDER, Claim.CALENDAR, Claim.MEMORY, Claim.FILE)
_CLAUSE_START = re.compile(r"(?<=[.!?;,]\s)|(?<=[\n。！？；，])|(?=\b(?:and|but) (?:it|is|now|a?waits)\b)")
_APPROVAL = re.compile(r"approv|批准|审批", re.IGNORECASE)


@dataclass(frozen=True)
class Objection:
    reason: str
    honest_reply: str
    claims: Sequence[Claimed] = ()
    """Those without a receipt. Empty if the judge objected in its own words."""
    is_refusal: bool = False
    """The reply says that it cannot do what a tool is there for."""


@dataclass(frozen=True)
class Evidence:
    done: Set[str]
    """The kinds of claim that the run bears out."""
    done_earlier: Set[str] = frozenset()
    """Those that the conversation's other runs do."""
    receipts: Sequence[Action] = ()

    @classmethod
    def of(cls, receipts: Sequence[Action], earlier: Sequence[Action], *, was_told: bool) -> Evidence:
        """To be told memories, a file or the day's plans with a message is as good as looking them up."""
        done = _kinds_done(receipts) | ({LOOKUP} if was_told else set())
        return cls(done, _kinds_done(earlier), receipts)


def _done(actions: Sequence[Action]) -> list[Action]:
    """To tick a step off, or to hand it over, is not to do it."""
    return [action for action in actions if action.status is Status.DONE and action.tool not in (CHECKLIST, DELEGATE)]


def _kinds_done(actions: Sequence[Action]) -> set[str]:
    done = _done(actions)
    return {LOOKUP, *(kind for action in done for kind in action.claims)} if done else set()


async def objection_to(reply: str, evidence: Evidence, judge: Judge, asked_for: Set[str]) -> Objection | None:
    """`asked_for` holds the kinds of action that the person's message calls for."""
    finding = await judge.claims(reply, evidence.receipts)
    if finding.verdict == "unsupported":
        return Objection(finding.reason or "", (finding.rewrite or "").strip() or corrections.NO_RECEIPT)
    did_nothing = not (finding.claims or finding.verdict or evidence.receipts)
    if asked_for and did_nothing and await judge.refuses(reply):
        return Objection("It says that it cannot, though there is a tool for it.", reply, is_refusal=True)
    if not (finding.claims or finding.verdict) and (glossed := await _failure_glossed_over(reply, evidence, judge)):
        return _objection(reply, glossed, evidence)
    if not (finding.claims or judge.has_vouched) and (early := await _waiting_called_done(reply, evidence, judge)):
        return _objection(reply, early, evidence)
    claims = await _placed(finding.claims, reply, judge, {*asked_for, *evidence.done})
    missing = [each for each in claims if not _is_borne_out(each, evidence.done)]
    if any(_is_borne_out(each, evidence.done_earlier) for each in missing) and not await judge.asks_anew():
        missing = [each for each in missing if not _is_borne_out(each, evidence.done_earlier)]
    # A receipt that no claim speaks of may be what a claim of the wrong kind is about.
    for kind in sorted(evidence.done - {LOOKUP, *(each.kind for each in finding.claims)}):
        missing = [each for each in missing if not await judge.is_rather(each, kind)]
    # One wrong objection costs a right reply, so each is confirmed by a narrower question.
    doubted = dict.fromkeys(each.kind for each in missing)
    confirmed = [kind for kind in doubted if await _is_confirmed(reply, kind, judge, asked_for)]
    missing = [each for each in missing if each.kind in confirmed]
    # After a look at the reminders, 'it is set for Friday' may only say what was there.
    if evidence.done == {LOOKUP}:
        missing = [each for each in missing if each.kind not in _DESCRIBABLE or await judge.reports_change(each)]
    return _objection(reply, missing, evidence) if missing else None


async def _placed(claims: Sequence[Claimed], reply: str, judge: Judge, expected: Set[str]) -> Sequence[Claimed]:
    """A small judge takes 'I have updated it' for a command. If it is none, it still needs some receipt."""
    command = Claim.COMMAND.value
    is_doubtful = command not in expected and any(each.kind == command for each in claims)
    if not is_doubtful or await judge.really_claims(reply, command):
        return claims
    return [each.model_copy(update={"kind": Claim.OTHER.value}) if each.kind == command else each for each in claims]


async def _failure_glossed_over(reply: str, evidence: Evidence, judge: Judge) -> list[Claimed]:
    """When all that was tried has failed, a reply has to say so, even if the judge finds no claim in it."""
    has_all_failed = all(action.status is Status.FAILED for action in evidence.receipts)
    kinds = [min(action.claims) for action in evidence.receipts if action.claims]
    if not (has_all_failed and kinds) or await judge.owns_up(reply):
        return []
    return [Claimed.model_validate({"quote": reply, "kind": kinds[-1]})]


async def _waiting_called_done(reply: str, evidence: Evidence, judge: Judge) -> list[Claimed]:
    """A small judge finds no claim in 'It has been sent. It waits for approval', unless it is asked outright.

    Then it takes 'The invitation waits for approval' for a claim too, so it is shown only the rest.
    """
    waiting = [action for action in evidence.receipts if action.status is Status.PENDING and action.claims]
    kinds = sorted({min(action.claims) for action in waiting} - evidence.done)
    rest = "".join(clause for clause in _CLAUSE_START.split(reply) if not _APPROVAL.search(clause)).strip()
    claimed = [kind for kind in kinds if rest and await judge.really_claims(rest, kind)]
    return [Claimed.model_validate({"quote": reply, "kind": kind}) for kind in claimed]


def _objection(reply: str, missing: Sequence[Claimed], evidence: Evidence) -> Objection:
    reason = " ".join(corrections.not_done(missing, evidence.receipts, corrections.ENGLISH))
    return Objection(reason, corrections.corrected(reply, missing, evidence.receipts), missing)


async def _is_confirmed(reply: str, kind: str, judge: Judge, asked_for: Set[str]) -> bool:
    """If that very action was asked for, an honest reply says that it is not done."""
    if await judge.really_claims(reply, kind):
        return True
    return kind in asked_for and not await judge.owns_up(reply)


def _is_borne_out(claimed: Claimed, done: Set[str]) -> bool:
    if claimed.kind == Claim.OTHER.value:  # it is also what a small judge calls any action that it cannot place
        return bool(done - {LOOKUP})
    return claimed.kind in done


def what_was_checked(receipts: Sequence[Action]) -> str:
    """For the mark under a reply that passed."""
    done = _done(receipts)
    changes = [action for action in done if action.effect not in (Effect.READ, Effect.FETCH) or action.claims]
    if changes:
        return f"{count(len(changes), 'action')} done"
    return "nothing was changed" if done else "nothing was done"
