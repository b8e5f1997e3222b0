"""Earlier versions of the files that Pulse has overwritten, and long results that were cut short."""

from __future__ import annotations

import hashlib
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.records import ActionLog
from pulse_tui.actions.registry import Skill
from pulse_tui.actions.results import LONGEST_SHOWN, as_text
from pulse_tui.core.errors import BadInput
from pulse_tui.core.home import replace_file
from pulse_tui.core.text import file_size
from pulse_tui.sdk import Claim, Effect, Pack, Result
from pulse_tui.store.driver import moment

LARGEST = 5_000_000
MOST_VERSIONS = 20

pack = Pack()
skill = Skill("files", "Restore an overwritten file; read on in a long result.", "", pack)


def read_bytes(path: Path) -> bytes:
    if not path.is_file():  # reading a pipe or a device would never end
        raise BadInput(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if (size := path.stat().st_size) > LARGEST:
        raise BadInput(f"{path} is {file_size(size)}, and the limit is {file_size(LARGEST)}.")
    return path.read_bytes()


async def is_own(ctx: LiveContext, path: Path, data: bytes) -> bool:
    """Whether Pulse wrote exactly this, without having read outside content first."""
    sql = "SELECT 1 FROM written_files WHERE path = ? AND digest = ? AND NOT marked"
    return bool(await ctx.db.one(sql, str(path), hashlib.sha256(data).hexdigest()))


async def write_keeping_old(ctx: LiveContext, path: Path, data: bytes, *, marked: bool) -> None:
    if path.exists() and path.stat().st_size <= LARGEST and (old := path.read_bytes()) != data:
        await ctx.db.insert("file_versions", path=str(path), time=ctx.now(), content=old)
        oldest = "SELECT id FROM file_versions WHERE path = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        await ctx.db.write(f"DELETE FROM file_versions WHERE id IN ({oldest})", str(path), MOST_VERSIONS)
    replace_file(path, data)
    digest = hashlib.sha256(data).hexdigest()
    await ctx.db.write("INSERT OR REPLACE INTO written_files VALUES (?, ?, ?)", str(path), digest, marked)


@pack.tool(effect=Effect.READ, title="List the versions of {path}")
async def versions(ctx: LiveContext, path: Path) -> list[dict[str, object]]:
    """List what a file held before Pulse overwrote it, newest first. Changes nothing."""
    sql = "SELECT id AS version, time, length(content) AS bytes FROM file_versions WHERE path = ? ORDER BY id DESC"
    return [row | {"time": moment(row["time"]).astimezone(ctx.zone)} for row in await ctx.db.all(sql, str(path))]


@pack.tool(effect=Effect.STORE, title="Restore {path}", claims=Claim.FILE)
async def restore(ctx: LiveContext, path: Path, version: int | None = None) -> Result:
    """Put back an earlier version of a file, by default the latest. Only for files that Pulse overwrote."""
    sql = "SELECT content FROM file_versions WHERE path = ? AND id = coalesce(?, id) ORDER BY id DESC LIMIT 1"
    if (content := await ctx.db.value(sql, str(path), version)) is None:
        raise BadInput(f"Pulse has kept no such version of {path}.")
    await write_keeping_old(ctx, path, content, marked=True)
    return Result("Restored.", f"Restored {ctx.guard.shown(path)}")


@pack.tool(effect=Effect.READ, title="Read the result of action {action}")
async def read_result(ctx: LiveContext, action: int, offset: int = 0) -> Result:
    """Read an earlier action's whole result, a page at a time. Do this rather than running the action again."""
    earlier = await ActionLog(ctx.db).get(action)
    text, end = as_text(earlier.result), max(offset, 0) + LONGEST_SHOWN - 100
    more = f"\n[goes on at offset {end}]" if end < len(text) else ""
    return Result(text[max(offset, 0) : end] + more, outside=earlier.source)
