"""Naming the folders that are indexed, and seeing what is in the index."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, Intent, NotFound, Pack, Result, count

from .. import store
from ..indexing import catch_up
from ..patrols import PATROL
from ..settings import Ctx
from ..store import File, Folder

LONGEST_WAIT_SECONDS = 15
"""For a new folder, if a dashboard or daemon is there to index the rest."""
MOST_TOLD = 30
SOURCE = "your documents"

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, title="Index the folder {folder}", time_limit=None)
async def add(ctx: Ctx, folder: Annotated[Path, Field(description="Such as ~/Documents.")]) -> Result:
    """Index a folder of notes, letters or other documents, and keep it current. Only when the person asks for it."""
    _check(folder)
    async with ctx.db.transaction():
        known = await store.folders(ctx)
        if not any(folder.is_relative_to(each.path) for each in known):
            for inner in (each for each in known if each.path.is_relative_to(folder)):
                await store.remove_folder(ctx, inner)
            await ctx.db.insert("documents_folders", path=str(folder))
    await ctx.patrols.switch(PATROL, True)
    return await _caught_up(ctx, f"{folder} is in the index.")


@add.inspect
async def _adding(ctx: Ctx, folder: Path) -> Intent:
    if not ctx.typed:
        return Intent(must_ask="everything in the folder could then be read without asking", schedules=True)
    return Intent()


def _check(folder: Path) -> None:
    if not folder.is_dir():
        raise NotFound(f"{folder} is not a folder.", "Name one that exists, such as ~/Documents.")
    if folder == folder.parent:
        raise BadInput("The whole disk cannot be indexed.", "Name a folder of documents.")


@part.tool(effect=Effect.STORE, silences=False, title="Bring the index of documents up to date", time_limit=None)
async def sync(ctx: Ctx) -> Result:
    """Index what is new or changed in the person's folders now. It also happens by itself."""
    await require_folders(ctx)
    return await _caught_up(ctx, "")


async def _caught_up(ctx: Ctx, opening: str) -> Result:
    """With no resident to go on with it, all the work is done here."""
    alone = not ctx.resident_runs
    changes = await catch_up(ctx, seconds=math.inf if alone else LONGEST_WAIT_SECONDS, with_scans=alone)
    if changes.waiting and not alone:
        await ctx.patrols.trigger(PATROL)
    value = {"indexed": changes.read, "removed": changes.removed, "waiting": changes.waiting}
    problems = [*changes.missing, *changes.problems]
    receipt = f"{opening} {changes}".strip() or "Nothing has changed."
    return Result(value | {"problems": problems}, receipt, outside=SOURCE if problems else "")


@part.tool(effect=Effect.STORE, silences=True, title="Stop indexing {folder}")
async def remove(ctx: Ctx, folder: Annotated[str, Field(description="Its path or its name.")]) -> Result:
    """Take a folder out of the index of documents. Its files are not touched."""
    known = await store.folders(ctx)
    fitting = [each for each in known if each.path == ctx.locate(folder)]
    fitting = fitting or [each for each in known if each.path.name.casefold() == folder.strip("/").casefold()]
    if len(fitting) != 1:
        raise NotFound(
            f"'{folder}' does not name one indexed folder.",
            "Call documents_folders for their paths.",
            for_person="List them with: pulse documents folders",
        )
    await store.remove_folder(ctx, fitting[0])
    if len(known) == 1:
        await ctx.patrols.switch(PATROL, False)
    return Result({"folder": str(fitting[0].path)}, f"{fitting[0].path} is no longer indexed. Its files are untouched.")


@part.tool(effect=Effect.READ, title="List the indexed folders")
async def folders(ctx: Ctx) -> list[dict[str, object]]:
    """List the folders of documents that are indexed, with how many files were read and how many could not be."""
    return [await _folder_row(ctx, folder) for folder in await store.folders(ctx)]


async def _folder_row(ctx: Ctx, folder: Folder) -> dict[str, object]:
    sql = "SELECT count(*) FROM documents_files WHERE folder = ? AND (problem != '') = ?"
    left_out = [
        "the folder is not there" if not folder.path.is_dir() else "",
        count(folder.others, "file of another kind", "files of other kinds") if folder.others else "",
        f"{count(folder.forgotten, 'file')} named after a forgotten topic" if folder.forgotten else "",
    ]
    return {
        "folder": str(folder.path),
        "documents": await ctx.db.value(sql, folder.id, False),
        "unreadable": await ctx.db.value(sql, folder.id, True),
        "waiting": folder.waiting,
        "left_out": ", ".join(filter(None, left_out)),
    }


@part.tool(effect=Effect.READ, name="list", title="List documents", shows=("unreadable",))
async def list_files(
    ctx: Ctx,
    unreadable: Annotated[bool, Field(description="Only those that could not be read, with the reasons.")] = False,
    limit: Annotated[int, Field(ge=0, description="0 means all.")] = MOST_TOLD,
) -> Result:
    """List the indexed documents, the latest first. Not for finding something in them: use documents_search."""
    condition = "problem != ''" if unreadable else "true"
    total = await ctx.db.value(f"SELECT count(*) FROM documents_files WHERE {condition}")
    rows = [file_row(file) for file in await store.files(ctx, condition, limit=limit)]
    receipt = f"The latest {len(rows)} of {count(total, 'document')}." if len(rows) < total else ""
    return Result(rows, receipt, outside=SOURCE if rows else "")


def file_row(file: File) -> dict[str, object]:
    length = count(len(file.titles), file.unit) if len(file.titles) > 1 else ""
    remark = file.problem or " ".join(file.notes)
    return {"id": file.id, "file": file.name, "length": length, "modified": file.modified, "remark": remark}


async def require_folders(ctx: Ctx) -> None:
    if not await store.folders(ctx):
        raise BadInput(
            "No folder of documents is indexed yet.",
            "Ask which one, and call documents_add.",
            for_person="Add one with: pulse documents add FOLDER",
        )
