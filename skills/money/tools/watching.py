"""Having statements arrive by themselves: from a folder, or through SimpleFIN."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import urlsplit

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NotFound, Pack, PulseError, Result, count

from .. import arrivals, patrols, simplefin
from ..notifying import tell_news
from ..settings import SOURCE, Ctx
from ..store import FOLDERS
from .importing import result_of

part = Pack()


@part.tool(
    effect=Effect.STORE, silences=False, title="Import statements from {folder}", claims=Claim.OTHER, undo=FOLDERS
)
async def watch(ctx: Ctx, folder: Path) -> Result:
    """Import the bank statements in a folder, now and whenever a new one is saved there."""
    if not folder.is_dir():
        raise NotFound(f"{folder} is not a folder.", "Name the folder that statements are saved in.")
    if not await ctx.db.one("SELECT 1 FROM money_folders WHERE path = ?", str(folder)):
        await FOLDERS.insert(ctx, path=str(folder))
    await ctx.patrols.switch(patrols.WATCH, True)
    started = await patrols.start_once(ctx)
    arrived = await arrivals.from_folders(ctx)
    await tell_news(ctx)
    receipt = f"Watching {folder}, where {count(len(arrived), 'file')} had news."
    return Result({"folder": str(folder), "problems": arrived}, receipt, SOURCE if arrived else "", hint=started)


@watch.inspect
async def _watching(ctx: Ctx) -> Intent:
    return Intent() if ctx.typed else Intent(must_ask="its files would be read from now on", schedules=True)


@part.tool(effect=Effect.STORE, silences=True, title="Stop watching {folder}", claims=Claim.OTHER, undo=FOLDERS)
async def unwatch(ctx: Ctx, folder: str) -> Result:
    """Stop importing bank statements from a folder. What was imported stays."""
    watched = {Path(row["path"]): row["id"] for row in await ctx.db.all("SELECT id, path FROM money_folders")}
    if not (path := next((each for each in watched if each == ctx.locate(folder) or each.name == folder), None)):
        raise NotFound(f"{folder} is not watched.", f"Watched: {', '.join(map(str, watched)) or 'none'}.")
    await FOLDERS.delete(ctx, watched[path])
    return Result({"folder": str(path)}, f"{path} is no longer watched.")


@part.tool(effect=Effect.FETCH, title="Connect to SimpleFIN", outside_content=True, claims=Claim.OTHER)
async def connect(ctx: Ctx, token: str) -> Result:
    """Connect to the person's banks, for reading only, with a SimpleFIN setup token."""
    await simplefin.connect(ctx, token)
    await ctx.patrols.switch(patrols.BANK, True)
    try:
        return await result_of(ctx, [await simplefin.fetch(ctx)])
    except PulseError as error:
        failed = f"SimpleFIN is connected, but the first fetch failed. {error.message}"
        raise PulseError(failed, error.hint or "Try again with: pulse money sync") from error


@connect.inspect
async def _connecting(ctx: Ctx, token: str) -> Intent:
    host = urlsplit(simplefin.claim_address(ctx, token)).hostname or ""
    must_ask = "" if ctx.typed else "transactions would be fetched from that server from now on"
    return Intent(title=f"Connect to SimpleFIN at {host}", destinations=(host,), must_ask=must_ask, schedules=True)


@part.tool(effect=Effect.FETCH, title="Fetch new transactions", outside_content=True, claims=Claim.OTHER)
async def sync(ctx: Ctx) -> Result:
    """Fetch the newest bank transactions through SimpleFIN now. It also happens by itself."""
    if not simplefin.is_connected(ctx):
        raise BadInput(*simplefin.NOT_CONNECTED)
    return await result_of(ctx, [await simplefin.fetch(ctx)])


@part.tool(effect=Effect.DESTROY, title="Disconnect from SimpleFIN", claims=Claim.OTHER)
async def disconnect(ctx: Ctx) -> Result:
    """Stop fetching bank transactions through SimpleFIN, and drop its key. What was imported stays."""
    simplefin.disconnect(ctx)
    await ctx.patrols.switch(patrols.BANK, False)
    return Result({}, "SimpleFIN is disconnected.", hint="Revoke Pulse's access on its page too.")
