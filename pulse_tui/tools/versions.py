"""Earlier versions of the files that Pulse has overwritten, and long results that were cut short."""

from __future__ import annotations

import difflib
import hashlib
import os
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.file_marks import Provenance
from pulse_tui.actions.records import ActionLog
from pulse_tui.actions.registry import Skill
from pulse_tui.actions.results import LONGEST_SHOWN, as_text
from pulse_tui.config.home import replace_file
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import excerpt, file_size
from pulse_tui.formats.decoding import decode
from pulse_tui.sdk import Claim, Effect, Intent, Pack, Result
from pulse_tui.store.driver import moment
from pulse_tui.tools import sending

LARGEST = 5_000_000
MOST_VERSIONS = 20

pack = Pack()
pack.include(sending.part)
skill = Skill.built_in("files", pack)


class _Files:
    """A file's earlier content is among its versions, so its state is only a digest."""

    name = "files"

    async def state(self, ctx: LiveContext, key: str) -> str | None:
        path = Path(key)
        if not os.path.lexists(path):
            return None
        if path.resolve() != path or not path.is_file() or path.stat().st_size > LARGEST:
            return "not a file that Pulse keeps"
        return hashlib.sha256(path.read_bytes()).hexdigest()

    async def put_back(self, ctx: LiveContext, key: str, state: str | None) -> None:
        path = Path(key)
        if state is None:
            await _keep_version(ctx, path, read_bytes(path))
            path.unlink()
            return
        for row in await ctx.db.all(
            "SELECT content, provenance FROM file_versions WHERE path = ? ORDER BY id DESC", key
        ):
            if hashlib.sha256(row["content"]).hexdigest() == state:
                await write_keeping_old(ctx, path, row["content"], Provenance(row["provenance"]))
                return
        raise PulseError(
            f"The earlier version of {path} is no longer kept.", "See those that are with: pulse files versions PATH"
        )


FILES = _Files()


def read_bytes(path: Path) -> bytes:
    if not path.is_file():  # reading a pipe or a device would never end
        raise BadInput(
            f"{path} is not a file." if path.exists() else f"{path} does not exist.",
            for_person="Check its name and its folder.",
        )
    if (size := path.stat().st_size) > LARGEST:
        raise BadInput(
            f"{path} is {file_size(size)}, and the limit is {file_size(LARGEST)}.", for_person="Choose a smaller file."
        )
    return path.read_bytes()


async def is_own(ctx: LiveContext, path: Path, data: bytes) -> bool:
    """Whether Pulse wrote exactly this, without having read outside content first."""
    return await ctx.file_marks.provenance(path, data) is Provenance.OWN


async def write_keeping_old(ctx: LiveContext, path: Path, data: bytes, provenance: Provenance) -> None:
    """`provenance` is that of the content as it would be without outside content. The gate marks what that shaped."""
    await ctx.changing(FILES, str(path))
    if path.exists() and path.stat().st_size <= LARGEST and (old := path.read_bytes()) != data:
        await _keep_version(ctx, path, old)
    if provenance is Provenance.MARKED:  # before the file is there, and any other only after it
        await ctx.file_marks.record(path, data, provenance)
    replace_file(path, data)
    if provenance is not Provenance.MARKED and not ctx.caller.outside:
        await ctx.file_marks.record(path, data, provenance)


async def _keep_version(ctx: LiveContext, path: Path, content: bytes) -> None:
    """Marked versions are counted apart, so that no number of planted writes pushes out the person's own text."""
    provenance = await ctx.file_marks.provenance(path, content)
    await ctx.db.insert("file_versions", path=str(path), time=ctx.now(), content=content, provenance=provenance)
    oldest = """SELECT id FROM file_versions WHERE path = ? AND (provenance = 'marked') = ?
                ORDER BY id DESC LIMIT -1 OFFSET ?"""
    is_marked = provenance is Provenance.MARKED
    await ctx.db.write(f"DELETE FROM file_versions WHERE id IN ({oldest})", str(path), is_marked, MOST_VERSIONS)


def difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), "before", "after", lineterm="")
    return excerpt("\n".join(lines), 100_000)


@pack.tool(effect=Effect.READ, title="List the versions of {path}")
async def versions(ctx: LiveContext, path: Path) -> list[dict[str, object]]:
    """List what a file held before Pulse overwrote it, newest first. Changes nothing."""
    sql = "SELECT id AS version, time, length(content) AS bytes FROM file_versions WHERE path = ? ORDER BY id DESC"
    return [row | {"time": moment(row["time"]).astimezone(ctx.zone)} for row in await ctx.db.all(sql, str(path))]


@pack.tool(effect=Effect.STORE, silences=False, title="Restore {path}", claims=Claim.FILE, undo=FILES)
async def restore(ctx: LiveContext, path: Path, version: int | None = None) -> Result:
    """Put back an earlier version of a file, by default the latest. Only for files that Pulse overwrote."""
    content, provenance = await _version(ctx, path, version)
    await write_keeping_old(ctx, path, content, provenance)
    return Result("Restored.", f"Restored {ctx.guard.shown(path)}")


@restore.inspect
async def _restoring(ctx: LiveContext, path: Path, version: int | None) -> Intent:
    content, _ = await _version(ctx, path, version)
    if path.is_file() and path.stat().st_size > LARGEST:
        return Intent(effect=Effect.DESTROY, preview="The present version is too large to keep.")
    present = path.read_bytes() if path.is_file() else b""
    return Intent(preview=difference(decode(present) or "", decode(content) or ""))


async def _version(ctx: LiveContext, path: Path, version: int | None) -> tuple[bytes, Provenance]:
    sql = """SELECT content, provenance FROM file_versions WHERE path = ? AND id = coalesce(?, id)
             ORDER BY id DESC LIMIT 1"""
    if (row := await ctx.db.one(sql, str(path), version)) is None:
        raise BadInput(
            f"Pulse has kept no such version of {path}.", "See those that it has with: pulse files versions PATH"
        )
    return row["content"], Provenance(row["provenance"])


@pack.tool(effect=Effect.READ, title="Read the result of action {action}")
async def read_result(ctx: LiveContext, action: int, offset: int = 0) -> Result:
    """Read an earlier action's whole result, a page at a time. Do this rather than running the action again."""
    earlier = await ActionLog(ctx.db).get(action)
    text = as_text(earlier.result)
    end = max(offset, 0) + LONGEST_SHOWN - 100
    more = f"\n[goes on at offset {end}]" if end < len(text) else ""
    # A result may repeat the arguments, which outside content may have shaped.
    source = earlier.source or next(iter(earlier.caller.outside), "")
    return Result(text[max(offset, 0) : end] + more, outside=source)
