"""Things that the person can open: files, static pages and small apps."""

from __future__ import annotations

import asyncio
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Call,
    Context,
    Effect,
    Intent,
    NotFound,
    Pack,
    Page,
    PulseError,
    Result,
    Samples,
    Table,
    ViewAction,
)

from .contents import described

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")]
Kind = Literal["file", "page", "app"]
_NEEDS = {"page": "index.html", "app": "app.py"}

pack = Pack(tables=[Table("workspace_things", personal=["name"])])


@dataclass(frozen=True)
class Thing:
    name: str
    kind: Kind
    state: str
    address: str


def _folder(ctx: Context, name: str) -> Path:
    folder = ctx.workspace.resolve() / "apps" / name
    if folder.resolve() != folder:
        raise BadInput(f"{folder} is a link to somewhere else.", "Remove the link, or choose another name.")
    return folder


async def _kind(ctx: Context, name: str) -> Kind:
    kind: Kind | None = await ctx.db.value("SELECT kind FROM workspace_things WHERE name = ?", name)
    if kind is None:
        raise NotFound(f"There is no '{name}' in the workspace's list.", "Create it first.")
    return kind


@pack.tool(effect=Effect.STORE, silences=False, title="Create the {kind} {name}")
async def create(ctx: Context, name: Name, kind: Kind = "page") -> Result:
    """Make an empty folder for files, a static page or an app with a Python back end. Not for a single note."""
    (folder := _folder(ctx, name)).mkdir(parents=True, exist_ok=True)
    sql = "INSERT OR IGNORE INTO workspace_things VALUES (?, ?, ?) RETURNING name"
    if not await ctx.db.write(sql, name, kind, bool(ctx.outside)):
        raise BadInput(f"There is already a '{name}'.", "Write to that one, or choose another name.")
    return Result({"folder": folder}, f"Created {folder}")


@create.inspect
async def _creating(ctx: Context, name: str) -> Intent:
    return Intent(writes=(str(_folder(ctx, name)),))


@pack.tool(effect=Effect.STORE, silences=False, title="Write {file} in {name}", undo="submitted")
async def write(ctx: Context, name: Name, file: str, content: str) -> Result:
    """Write one of its files, keeping the old version. It starts nothing."""
    await _kind(ctx, name)
    if not (path := (_folder(ctx, name) / file).resolve()).is_relative_to(_folder(ctx, name)):
        raise BadInput(f"'{file}' is outside the folder of {name}.", "Give a name within it, such as index.html.")
    written = await ctx.submit(Call("write_file", {"path": str(path), "content": content}))
    if written.status == "pending":
        raise PulseError(f"Not written yet: it waits for approval {written.id}.", "Do not write it again.")
    if written.status != "done":
        raise PulseError(f"Not written ({written.status}): {written.summary}")
    return Result({"file": path}, written.summary)


@pack.tool(effect=Effect.EXECUTE, title="Install packages for {name}", time_limit="10m")
async def install(ctx: Context, name: Name, packages: Annotated[list[str], Field(min_length=1)]) -> str:
    """Install Python packages, wheels only, before an app starts. Not needed for the standard library."""
    return await ctx.hosting.install(name, packages)


@install.inspect
async def _installing(ctx: Context, name: str, packages: list[str]) -> Intent:
    if await _kind(ctx, name) != "app":
        raise BadInput(f"{name} has no back end.", "Only an app takes packages.")
    return Intent(destinations=tuple(packages), steered_by=())


@pack.tool(effect=Effect.EXECUTE, title="Start {name}", needs_resident=True)
async def start(ctx: Context, name: Name) -> Result:
    """Serve a page or app on this machine, or restart it, and wait until it answers. Not for plain files."""
    site = await ctx.hosting.start(name, _folder(ctx, name), back_end=await _kind(ctx, name) == "app")
    if site.state != "running":
        raise PulseError(
            f"{name} did not start. {site.problem or 'It was stopped.'}",
            "workspace_logs may say why.",
            for_person=f"This may say why: pulse workspace logs {name}",
        )
    await ctx.db.write("UPDATE workspace_things SET marked = 0 WHERE name = ?", name)
    return Result({"address": site.url}, f"{name} is at {site.url}")


@start.inspect
async def _starting(ctx: Context, name: str) -> Intent:
    needed = _NEEDS.get(await _kind(ctx, name))
    folder = _folder(ctx, name)
    if not needed:
        raise BadInput(f"{name} is only files.", f"They are in {folder}.")
    if not (folder / needed).is_file():
        raise BadInput(f"{name} has no {needed}.", "Write that file first.")
    preview, digest = await asyncio.to_thread(described, folder)
    return Intent(destinations=(name,), preview=preview, fingerprint=digest, steered_by=(str(folder),))


@pack.tool(effect=Effect.STORE, silences=True, title="Stop {name}")
async def stop(ctx: Context, name: Name) -> Result:
    """Stop serving it. Its files stay."""
    await _kind(ctx, name)
    await ctx.hosting.stop(name)
    return Result("Stopped.", f"Stopped {name}")


@pack.tool(effect=Effect.READ, name="list", title="List pages and apps")
async def list_things(ctx: Context) -> Result:
    """List what has been made, with its state and where to open it. Changes nothing."""
    has_marked = await ctx.db.one("SELECT 1 FROM workspace_things WHERE marked")
    return Result(await _things(ctx), outside="a folder's name" if has_marked else "")


async def _things(ctx: Context) -> list[Thing]:
    sites = {site.name: site for site in await ctx.hosting.sites()}
    things = []
    for row in await ctx.db.all("SELECT name, kind FROM workspace_things ORDER BY name"):
        name = row["name"]
        kind = row["kind"]
        site = sites.get(name)
        state = "stopped"
        address = str(ctx.workspace / "apps" / name)
        if kind == "file":
            state = ""
        elif site and site.url and not ctx.resident_runs:
            state = "waits for a resident"
        elif site:
            state = site.state
            address = site.url or address
        things.append(Thing(name, kind, state, address))
    return things


@pack.tool(effect=Effect.READ, title="Read the log of {name}", outside_content=True)
async def logs(ctx: Context, name: Name) -> str:
    """The end of what an app has printed. A page has no log."""
    await _kind(ctx, name)
    return ctx.hosting.log(name) or "Nothing is logged."


@pack.tool(effect=Effect.DESTROY, title="Delete {name} with all of its files")
async def delete(ctx: Context, name: Name) -> Result:
    """Stop it and delete its files for good. Not for pausing it: use workspace_stop."""
    await _kind(ctx, name)
    await ctx.hosting.remove(name)
    if (folder := _folder(ctx, name)).exists():
        await asyncio.to_thread(shutil.rmtree, folder)
    await ctx.db.write("DELETE FROM workspace_things WHERE name = ?", name)
    return Result("Deleted.", f"Deleted {name}")


@pack.sample
async def sample(samples: Samples) -> None:
    await samples.call(create("seed-list"))
    await samples.call(write("seed-list", "index.html", "<h1>Seeds to swap</h1><p>Runner beans and chard.</p>"))


async def _page(ctx: Context, row: dict[str, str]) -> Page:
    fields = {"Kind": row["kind"], "State": row["state"], "Address": row["address"]}
    return Page(row["name"], fields, sections={"Log": ctx.hosting.log(row["name"])})


@pack.view(
    "Apps",
    empty="Ask in Chat (F2) for a page or a small app.",
    page=_page,
    actions=(ViewAction(start, "s"), ViewAction(stop, "x")),
)
async def overview(ctx: Context) -> list[Thing]:
    return await _things(ctx)
