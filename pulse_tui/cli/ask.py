"""pulse ask"""

from __future__ import annotations

import asyncio
import select
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from pulse_tui.agent.agent import Answer
from pulse_tui.agent.reporting import answer_json
from pulse_tui.agent.runs import Run, RunStatus
from pulse_tui.app.clipboard import pasted_picture
from pulse_tui.app.long_work import when_it_starts
from pulse_tui.cli.actions import print_next_step
from pulse_tui.cli.answers import print_answer
from pulse_tui.cli.commands import WAITING, Json, with_pulse
from pulse_tui.cli.output import note, print_either, print_json
from pulse_tui.conversations.transcript import Part
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import visible
from pulse_tui.documents.reader import LARGEST_DOCUMENT, document_bytes
from pulse_tui.kernel.pulse import Pulse

Folders = Annotated[list[Path] | None, typer.Option("--dir", metavar="FOLDER", help="Let tools use this folder.")]
GoOn = Annotated[bool, typer.Option("--continue", "-c", help="Continue the last conversation.")]
Which = Annotated[int | None, typer.Option(metavar="ID", help="Continue this conversation.")]


@with_pulse
async def ask(
    pulse: Pulse,
    text: Annotated[list[str] | None, typer.Argument(help="What to ask. @path attaches a file.")] = None,
    go_on: GoOn = False,
    conversation: Which = None,
    folders: Folders = None,
    background: Annotated[bool, typer.Option("--background", help="Leave it to the dashboard or daemon.")] = False,
    paste: Annotated[bool, typer.Option("--paste", help="Attach the picture on the clipboard.")] = False,
    voice: Annotated[Path | None, typer.Option(metavar="FILE", help="A recording of what to ask.")] = None,
    as_json: Json = False,
) -> int:
    """Ask one thing, and print the reply once it is checked. Piped input is attached."""
    if bool(text) == bool(voice):
        raise BadInput("Give either the text of what to ask, or --voice with a recording of it.")
    conversation = await chosen_conversation(pulse, go_on, conversation)
    pulse.agent.report = note
    message = " ".join(text or ())
    attached = await _piped(pulse)
    if paste:
        attached.append(await pasted_picture())
    if voice:
        heard = await pulse.agent.hear(voice.name, document_bytes(voice))
        message = heard.text
        attached.append(heard.part)
    run = await pulse.agent.say(message, conversation, attached, folders or (), background=background)
    if background:
        started = (await pulse.agent.progress.of(run)).as_json()
        print_either(started, await when_it_starts(pulse, run), pulse.config().zone, as_json=as_json)
        return 0
    async with _drafts(pulse, run, shown=sys.stdout.isatty() and sys.stderr.isatty() and not as_json):
        answer = await pulse.agent.finish(run.id)
    return conclude(pulse, answer, as_json)


async def chosen_conversation(pulse: Pulse, go_on: bool, conversation: int | None) -> int | None:
    if conversation is None and go_on:
        return next((each.id for each in await pulse.conversations.latest(1)), None)
    return None if conversation is None else (await pulse.conversations.get(conversation)).id


def conclude(pulse: Pulse, answer: Answer, as_json: bool) -> int:
    if as_json:
        print_json(answer_json(answer), pulse.config().zone)
    else:
        print_answer(answer)
        for action in answer.receipts:
            print_next_step(action)
    if answer.error:
        raise answer.error
    return WAITING if answer.run.status is RunStatus.WAITING else 0


async def _piped(pulse: Pulse) -> list[Part]:
    if sys.stdin is None or sys.stdin.isatty():
        return []
    with suppress(OSError, ValueError):
        if not select.select([sys.stdin], [], [], 3)[0]:
            note("Waiting for piped input. If none is coming, add: < /dev/null")
    data = sys.stdin.buffer.read(LARGEST_DOCUMENT + 1)
    return [await pulse.agent.attachment("piped input", data)] if data.strip() else []


@asynccontextmanager
async def _drafts(pulse: Pulse, run: Run, *, shown: bool) -> AsyncIterator[None]:
    """Show the reply dimly as it arrives, under the progress of long work. Both are wiped at the end."""
    if not shown:
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    draft = Text("…", style="dim")
    progress = Text(style="dim")
    started = time.monotonic()

    def shown_now() -> Text:
        return Text.assemble(progress, draft, (f" {time.monotonic() - started:.0f} s", "dim"))

    def add(conversation: int, piece: str | None) -> None:
        if piece is not None and conversation == run.conversation:
            draft.plain = (draft.plain.removesuffix("…") + visible(piece))[-600:] + "…"

    async def follow() -> None:
        async for _ in pulse.events.follow(await pulse.events.last_id()):
            now = await pulse.agent.progress.of(await pulse.agent.runs.get(run.id))
            lines = [*(now.checklist.lines if now.checklist else ()), now.detail]
            progress.plain = "".join(f"{visible(line)}\n" for line in lines if line)

    pulse.agent.watchers.add(add)
    following = asyncio.create_task(follow())
    try:
        with Live(console=Console(stderr=True), transient=True, get_renderable=shown_now):
            yield
    finally:
        await cancel_all([following])
