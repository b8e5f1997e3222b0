"""Running a shell line in the workspace, in the sandbox if a rule lets such commands run unasked."""

from __future__ import annotations

import asyncio
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from typing import IO

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import Failed
from pulse_tui.config.settings import Limits
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import file_size, one_line
from pulse_tui.formats.decoding import bytes_to_text
from pulse_tui.sandbox import supervisor
from pulse_tui.sandbox.command_line import Confinement
from pulse_tui.sandbox.confinement import child_environment, in_sandbox, secrets_in, why_no_sandbox
from pulse_tui.sandbox.snapshots import Snapshots, why_no_snapshot
from pulse_tui.sdk import Claim, Effect, Intent, Pack, Result
from pulse_tui.timing.durations import exact

_SANDBOXED = "in the sandbox, which has no network and only the workspace; unconfined=true leaves it"

pack = Pack()


class _Commands:
    """What a sandboxed command did to the workspace, by its snapshot."""

    name = "snapshots"

    async def state(self, ctx: LiveContext, key: int) -> str | None:
        return await Snapshots(ctx.db, ctx.workspace).traces_of(key)

    async def put_back(self, ctx: LiveContext, key: int, state: None) -> None:
        await Snapshots(ctx.db, ctx.workspace).restore(key)


_COMMANDS = _Commands()


@pack.tool(
    effect=Effect.EXECUTE,
    title="Run {command}",
    time_limit=None,
    claims=(Claim.COMMAND, Claim.FILE, Claim.OTHER),
    undo=_COMMANDS,
)
async def run_command(ctx: LiveContext, command: str, unconfined: bool = False) -> Result:
    """Run a shell line in the workspace, with no input. Set unconfined if it needs the network or other folders.
    Not for what another tool can do."""
    limits = ctx.config.limits
    snapshots = Snapshots(ctx.db, ctx.workspace)
    confined = await _is_confined(ctx, unconfined)
    snapshot = None
    # Where there can be none, the person was asked, and told that it cannot be undone.
    if confined and not await asyncio.to_thread(why_no_snapshot, ctx.workspace):
        snapshot = await snapshots.take(ctx.services.secrets.redact(one_line(command)))
        ctx.created(_COMMANDS, snapshot)
    with tempfile.TemporaryFile() as capture:
        try:
            ending = await _run_supervised(ctx, command, confined, capture)
        finally:
            if snapshot:
                with suppress(OSError):  # the snapshot stays
                    await snapshots.settle(snapshot)
        capture.seek(0)
        data = capture.read(limits.command_output_bytes)
    is_cut = len(data) == limits.command_output_bytes  # half a character at the end would mislead the detector
    output = bytes_to_text(data, "utf-8" if is_cut else None).text
    source = "a command's output" if output else ""
    if problem := _problem(ending, limits):
        told = f"{problem}, {_SANDBOXED}" if confined else problem
        raise Failed(Result(f"{output}\n[{told}]".lstrip(), f"{one_line(command, 120)}: {problem}", source))
    return Result(output, f"Ran in the sandbox: {command}" if confined else f"Ran {command}", source)


@run_command.inspect
async def _running(ctx: LiveContext, command: str, unconfined: bool) -> Intent:
    if not command.strip() or "\0" in command:
        raise BadInput("The command is empty or holds a null character.")
    intent = Intent(destinations=(command.strip(),), revision_keys=(command.strip(),))
    if not ctx.config.confines_commands:
        return intent
    if unconfined:
        return replace(intent, preview="It runs as you, outside the sandbox.")
    if lacking := await asyncio.to_thread(why_no_sandbox):
        return replace(intent, preview=f"It runs as you: there is no sandbox here ({lacking}).")
    if reason := await asyncio.to_thread(why_no_snapshot, ctx.workspace):
        return replace(intent, fingerprint="no snapshot", must_ask=f"{reason}, so it cannot be undone")
    return replace(intent, fingerprint="sandbox", sandboxed=True)


async def _is_confined(ctx: LiveContext, unconfined: bool) -> bool:
    return ctx.config.confines_commands and not unconfined and not await asyncio.to_thread(why_no_sandbox)


async def _run_supervised(ctx: LiveContext, command: str, confined: bool, capture: IO[bytes]) -> str:
    """Returns the supervisor's word on how the command ended."""
    limits = ctx.config.limits
    words = ["shell", command]
    environment = child_environment()
    if confined:
        root = ctx.workspace.resolve()
        hidden = [ctx.services.home.root, *await asyncio.to_thread(secrets_in, root, ctx.guard)]
        confinement = Confinement(root, limits.sandbox_memory_bytes, hidden=hidden)
        words = ["program", *in_sandbox(confinement, ["/bin/sh", "-c", command])]
        environment = confinement.environment
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-S", supervisor.__file__),
        *(str(limits.command_time.total_seconds()), str(limits.command_output_bytes), *words),
        cwd=ctx.workspace,
        env=environment,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=capture,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    try:
        return (await process.stdout.read()).decode().strip()
    finally:
        process.stdin.close()
        await process.wait()


def _problem(ending: str, limits: Limits) -> str:
    if ending == supervisor.TIME_LIMIT:
        return f"stopped at the time limit of {exact(limits.command_time)}"
    if ending == supervisor.OUTPUT_LIMIT:
        return f"stopped at the output limit of {file_size(limits.command_output_bytes)}"
    if ending in (supervisor.UNWANTED, ""):
        return "stopped before it finished"
    return "" if ending == "0" else f"exit code {ending}"
