"""Making, approving, pausing and removing routines."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

from pulse_tui.sdk import BadInput, Claim, Context, Effect, Intent, Pack, PulseError, Result, count, spoken

from .. import files, store
from ..describing import fields_of
from ..files import EXAMPLES, FILES, Approval, Saved
from ..recording import routine_from
from ..routine import schedule_of, walk
from ..standing import patrol_of

Example = Literal["game-sign-in", "library-renewal"]

part = Pack()


def approvable(ctx: Context, name: str) -> Saved:
    saved = files.named(ctx, name)
    if saved.routine.is_example:
        raise BadInput("That routine still names an example site.", f"Put your own site and steps in {saved.file}.")
    return saved


@part.tool(effect=Effect.SEND, claims=(Claim.REMINDER, Claim.OTHER))
async def approve(ctx: Context, name: str) -> Result:
    """Switch a routine on, once the person has seen and approved every step. Not for running it now."""
    saved = approvable(ctx, name)
    if saved.digest not in ctx.approved_recipients:
        raise PulseError("The file changed after it was shown, so it is not approved.", "Ask for approval again.")
    words = saved.routine.schedule
    earlier = saved.approval
    schedule = earlier.schedule if earlier and earlier.words == words else schedule_of(words, ctx.now(), ctx.zone)
    next_due = schedule.next_after(ctx.now(), ctx.zone) if schedule else None
    files.keep_approval(saved.file, Approval(saved.digest, words, schedule))
    await store.start_afresh(ctx, saved.name, next_due)
    if not next_due:
        return Result({"name": saved.name, "next_run": None}, f"Approved {saved.name}. It runs when you ask.")
    await ctx.patrols.switch(patrol_of(saved.name), True)
    receipt = f"Approved {saved.name}. It next runs {spoken(next_due, ctx.now(), ctx.zone)}."
    hint = "" if ctx.resident_runs else "That needs the dashboard or `pulse daemon` to be running."
    return Result({"name": saved.name, "next_run": next_due}, receipt, hint=hint)


@approve.inspect
async def _approving(ctx: Context, name: str) -> Intent:
    saved = approvable(ctx, name)
    schedule_of(saved.routine.schedule, ctx.now(), ctx.zone)
    return Intent(
        title=f"Let the routine {saved.name} act on {saved.routine.host}",
        destinations=(saved.routine.host, saved.digest),
        fields=fields_of(saved),
        fingerprint=saved.digest,
        revision_keys=(saved.name,),
        must_ask="it will click and type on this site as you, without asking again",
    )


@part.tool(
    effect=Effect.STORE,
    silences=False,
    undo=FILES,
    title="Write the routine {name} from the chore just done",
    claims=(Claim.FILE, Claim.OTHER),
    shows=("schedule",),
    outside_content=True,
)
async def record(ctx: Context, name: str, schedule: str = "", expect: str = "", read: str = "") -> Result:
    """Turn the chore that was just done with the browser tools into a routine. `schedule` is like 'every day at 8'."""
    file = files.file_for(ctx, name)
    if not (chore := await ctx.browser.last_chore(ctx)):
        raise BadInput(
            "No chore has just been done in the browser.",
            "Do it once first, starting with browser_open.",
            for_person="Have Pulse do it once in a chat first.",
        )
    await files.write(ctx, file, routine_from(chore, name, schedule, expect, read))
    saved = files.load(file)
    steps = count(len(list(walk(saved.routine.steps))), "step")
    asked = await ctx.submit(approve(saved.name))
    waits = "It does not run until it is approved." if asked.status == "pending" else asked.summary
    return Result({"name": saved.name, "file": file}, f"Wrote the routine {saved.name}, with {steps}. {waits}")


@record.inspect
async def _replacing(ctx: Context, name: str) -> Intent:
    return Intent(silences=files.file_for(ctx, name).exists())


@part.tool(effect=Effect.STORE, silences=False, undo=FILES, title="Copy the example {example}", claims=Claim.FILE)
async def new(ctx: Context, example: Example, name: str = "") -> Result:
    """Copy an example routine for the person to edit. Not for a chore that was just done: use routines_record."""
    file = files.file_for(ctx, name or example)
    if file.exists():
        raise BadInput("There is a routine of that name already.", "Give another name.")
    await files.write(ctx, file, (EXAMPLES / f"{example}.yaml").read_bytes())
    receipt = f"Copied the example to {file}. It does not run until you have edited and approved it."
    return Result({"name": file.stem, "file": file}, receipt, hint=f"Then run: pulse routines approve {file.stem}")


@part.tool(
    effect=Effect.STORE,
    name="import",
    silences=False,
    undo=FILES,
    title="Take in the routine {file}",
    claims=Claim.FILE,
    shows=(),
    outside_content=True,
)
async def import_file(ctx: Context, file: Path, name: str = "") -> Result:
    """Check a routine's YAML file and add it. It then needs routines_approve."""
    if not file.is_file():
        raise BadInput(f"There is no file {file}.", "Check its name and its folder.")
    files.load(file)
    own = files.file_for(ctx, name or _name_in(file))
    await files.write(ctx, own, file.read_bytes())
    receipt = f"Added the routine {own.stem}. It does not run until it is approved."
    return Result({"name": own.stem, "file": own}, receipt, hint=f"Run: pulse routines approve {own.stem}")


@import_file.inspect
async def _importing(ctx: Context, file: Path, name: str) -> Intent:
    return Intent(silences=files.file_for(ctx, name or _name_in(file)).exists())


def _name_in(file: Path) -> str:
    return re.sub(r"(\.(ya?ml|txt))+$", "", file.name, flags=re.IGNORECASE)


@part.tool(
    effect=Effect.STORE,
    silences=True,
    undo=FILES,
    title="Pause the routine {name}",
    claims=(Claim.REMINDER, Claim.OTHER),
)
async def pause(ctx: Context, name: str) -> Result:
    """Stop a routine from running, and keep it. routines_approve starts it again."""
    file = files.file_named(ctx, name)
    if not files.approval_of(file):
        return Result(None, "That routine is not approved, so it was not running.", without_effect=True)
    await ctx.changing(FILES, file.name)
    files.withdraw_approval(file)
    return Result({"name": file.stem}, f"Paused {file.stem}. Approving it starts it again.")


@part.tool(
    effect=Effect.STORE,
    silences=True,
    undo=FILES,
    title="Remove the routine {name}",
    claims=(Claim.REMINDER, Claim.FILE, Claim.OTHER),
)
async def remove(ctx: Context, name: str) -> Result:
    """Delete a routine. What it has read is kept. Not for a break: use routines_pause."""
    file = files.file_named(ctx, name)
    await ctx.changing(FILES, file.name)
    files.withdraw_approval(file)
    file.unlink()
    return Result({"name": file.stem}, f"Removed the routine {file.stem}. Its runs and values are kept.")
