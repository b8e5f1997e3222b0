"""Running a routine. Each account's run is an action of its own, with its own receipt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pulse_tui.sdk import BadInput, Call, Claim, Context, Effect, Intent, Pack, PulseError, Result, did_you_mean

from .. import store
from ..describing import steps_in_words
from ..files import Saved
from ..routine import Routine
from ..running import already_ran, run_account
from ..store import LONGEST_RUN
from .editing import approvable, approve

part = Pack()


def _accounts(routine: Routine, account: str) -> list[str]:
    """The one that is named, or else all."""
    if not account:
        return routine.account_names
    if found := [name for name in routine.accounts if name.casefold() == account.strip().casefold()]:
        return found
    raise BadInput(f"The routine has no account '{account}'.", did_you_mean(account, routine.accounts) or "Name none.")


def _inputs(routine: Routine, values: Sequence[str]) -> dict[str, str]:
    """From NAME=VALUE. A routine that asks for one thing takes the value alone."""
    given = {}
    for each in values:
        name, has_name, value = each.partition("=")
        if name.strip() in routine.inputs and has_name:
            given[name.strip()] = value.strip()
        elif len(routine.inputs) == 1 and not has_name:
            given[routine.inputs[0]] = each.strip()
        else:
            raise BadInput(f"The routine does not ask for '{name}'.", did_you_mean(name, routine.inputs))
    if lacking := [name for name in routine.inputs if not given.get(name)]:
        raise BadInput(f"The routine needs '{lacking[0]}'.", f"Give it in `values`, as {lacking[0]}=VALUE.")
    return given


def _approved(ctx: Context, name: str, account: str) -> tuple[Saved, str]:
    saved = approvable(ctx, name)
    if not saved.is_approved:
        raise BadInput(
            "That routine is not approved as it now stands.",
            "Call routines_approve.",
            for_person="Approve it with: pulse routines approve",
        )
    first, *others = _accounts(saved.routine, account)
    if others:
        raise BadInput(
            "That routine has several accounts.",
            "Name one, or call routines_run.",
            for_person="Name one, or run them all with: pulse routines run",
        )
    return saved, first


def as_approved(call: Call, saved: Saved) -> Call:
    """The person approved these very steps on this site. A step that reaches a person still asks, as does any rule."""
    return replace(call, approved_recipients=(saved.routine.host,))


@part.tool(effect=Effect.SEND, claims=Claim.OTHER, outside_content=True, shows=(), time_limit=f"{LONGEST_RUN.seconds}s")
async def replay(ctx: Context, name: str, account: str = "", values: Sequence[str] = (), again: bool = False) -> Result:
    """One account's part of a run. Use routines_run instead."""
    saved, account = _approved(ctx, name, account)
    return await run_account(ctx, saved, account, _inputs(saved.routine, values), again=again)


@replay.inspect
async def _replaying(ctx: Context, name: str, account: str, values: Sequence[str], again: bool) -> Intent:
    saved, account = _approved(ctx, name, account)
    routine = saved.routine
    steps = steps_in_words(routine, routine.accounts.get(account, {}) | _inputs(routine, values))
    fields = {
        "Site": routine.host,
        "Account": account,
        "Steps": "\n".join(steps),
        "Again": "even if it has run in this period" if again else "",
    }
    return Intent(
        title=f"Run the routine {saved.label(account)} on {routine.host}",
        destinations=(routine.host,),
        fields=tuple((label, value) for label, value in fields.items() if value),
        fingerprint=saved.digest,
        must_ask="one of its steps reaches a person" if routine.reaches_person else "",
    )


@part.tool(effect=Effect.FETCH, title="Run the routine {name}", claims=Claim.OTHER, shows=("values",), time_limit="2h")
async def run(ctx: Context, name: str, account: str = "", values: Sequence[str] = (), again: bool = False) -> Result:
    """Do a saved routine's chore on its site now, at most once in each period. `values` is for one that asks."""
    saved = approvable(ctx, name)
    if not saved.is_approved:
        asked = await ctx.submit(approve(saved.name))
        why = "it has to be approved first" if asked.status == "pending" else asked.summary.rstrip(".")
        told = f"The routine was not run: {why}."
        return Result([{"account": account, "status": asked.status, "receipt": told}], told, without_effect=True)
    if ctx.by_model and not saved.routine.inputs:  # a small model fills in every parameter that it is shown
        values = ()
    _inputs(saved.routine, values)
    # The approval covers the file. It does not cover what a model adds to it, or what a page may have asked for.
    is_covered = ctx.typed or not (ctx.outside or values or again)
    rows = []
    for each in _accounts(saved.routine, account):
        if not again and (earlier := await store.run_that_counts(ctx, saved.name, each)):
            rows.append({"account": each, "status": "skipped", "receipt": already_ran(ctx, earlier)})
            continue
        call = replay(saved.name, each, list(values), again)
        receipt = await ctx.submit(as_approved(call, saved) if is_covered else call)
        said = f"{saved.label(each)} waits for approval." if receipt.status == "pending" else receipt.summary
        status = "skipped" if receipt.status == "done" and receipt.result is None else receipt.status
        rows.append({"account": each, "status": status, "receipt": said})
    statuses = {row["status"] for row in rows}
    told = " ".join(row["receipt"] for row in rows)
    if statuses - {"done", "skipped", "pending"}:
        raise PulseError(told)
    return Result(rows, told, without_effect="done" not in statuses)
