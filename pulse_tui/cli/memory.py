"""pulse memory"""

from __future__ import annotations

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal, TextIO

import typer

from pulse_tui.cli.commands import WAITING, Json, Limit, Yes, group, with_pulse
from pulse_tui.cli.output import agrees, confirm, note, print_either, print_fields, print_json, print_rows, say
from pulse_tui.cli.progress import progress_bar
from pulse_tui.config.home import require_person
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.importers.native import as_markdown, exported
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.describing import record_fields
from pulse_tui.memory.facts import Category, Draft, Fact, Standing
from pulse_tui.privacy.cleaning_backups import Cleaned
from pulse_tui.store.copies import note_elsewhere
from pulse_tui.timing.periods import parse_period, window

Date = Annotated[str, typer.Option(metavar="DATE", help="Such as 2027-01-31, 'March 2027', yesterday or 7d.")]
_ANY_TEXT = {"ignore_unknown_options": True}
_CATEGORIES = "Optional. Facts of the last five, which are about your character, are kept from MCP clients."

app = group("Search, correct, export and erase what Pulse remembers.")


def _row(pulse: Pulse, fact: Fact) -> JsonObject:
    return vars(fact) | {"namespace": fact.namespace, "strength": round(fact.strength(pulse.clock.now()), 2)}


def _print(pulse: Pulse, fact: Fact, verb: str, as_json: bool) -> None:
    print_either(_row(pulse, fact), f"{verb} memory {fact.id}: {fact.text}", pulse.config().zone, as_json=as_json)
    if fact.private and verb == "Saved":
        note(f"It is private: sent only when you ask. To change that: pulse memory private {fact.id} --off")
    if fact.conflicts_with:
        note(f"It may contradict memory {fact.conflicts_with}. Both are kept; archive one if so.")


@app.command("list")
@with_pulse
async def list_facts(
    pulse: Pulse, limit: Limit = 50, status: Standing = Standing.ACTIVE, as_json: Json = False
) -> None:
    """List facts, the newest first."""
    rows = [_row(pulse, fact) for fact in await pulse.memory.facts.with_status(status, limit)]
    conflicts = ["conflicts_with"] if any(row["conflicts_with"] for row in rows) else []
    columns = ("id", "layer", "strength", *conflicts, "text")
    print_rows(
        rows, columns, pulse.config().zone, as_json=as_json, empty='There are none. Try: pulse memory add "I like tea"'
    )


@app.command()
@with_pulse
async def add(
    pulse: Pulse,
    text: list[str],
    category: Annotated[Category, typer.Option(help=_CATEGORIES)] = "other",
    private: Annotated[bool, typer.Option("--private", help="Send it to a model only when you ask for it.")] = False,
    as_json: Json = False,
) -> None:
    """Store a fact. One that contradicts an older fact replaces it."""
    draft = Draft(" ".join(text), "typed in the shell", category=category, private=private)
    fact = await pulse.memory.remember(draft, confirmed=True)
    if fact is None:
        raise BadInput(
            "This was forgotten before, so it was not saved.", "To store it again, run this in a shell of your own."
        )
    _print(pulse, fact, "Saved" if fact.status is Standing.ACTIVE else "Suggested", as_json)
    if fact.confirmations == 1:
        for old in await pulse.memory.facts.replaced_by(fact):
            note(f"It replaces memory {old.id}: {old.text}")


@app.command(context_settings=_ANY_TEXT)
@with_pulse
async def search(
    pulse: Pulse,
    query: Annotated[list[str] | None, typer.Argument()] = None,
    limit: Limit = 10,
    since: Date = "",
    until: Date = "",
    as_of: Annotated[str, typer.Option(metavar="DATE", help="Search memory as it stood then.")] = "",
    batch: Annotated[bool, typer.Option("--batch", help="Read one query a line; print one JSON list a line.")] = False,
    as_json: Json = False,
) -> None:
    """Search facts and turns, the best first."""
    if batch == (query is not None):
        raise BadInput("Give a query, or --batch with queries on standard input.")
    now = pulse.clock.now()
    zone = pulse.config().zone
    notices = set[str]()
    within = window(now, zone, since, until)
    moment = parse_period(as_of, now, zone).end if as_of else None
    queries = (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer) if batch else [" ".join(query or ())]
    for text in queries:
        with progress_bar("the embedder") as pulse.embedder.on_download:
            found = await pulse.memory.search.find(text, limit, within=within, as_of=moment)
        if found.notice and found.notice not in notices:
            notices.add(found.notice)
            note(found.notice)
        print_rows(
            found.hits,
            ("kind", "id", "time", "source", "text"),
            zone,
            as_json=as_json or batch,
            empty="Nothing was found.",
        )


@app.command()
@with_pulse
async def show(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Show a memory with its source, strength and history."""
    record = await pulse.memory.provenance(id)
    zone = pulse.config().zone
    whole = _row(pulse, record.fact) | {
        "said": record.said,
        "conversation": record.conversation,
        "history": record.history,
    }
    if as_json:
        print_json(whole, zone)
    else:
        print_fields(record_fields(record, zone))


@app.command()
@with_pulse
async def edit(pulse: Pulse, id: int, text: list[str], as_json: Json = False) -> None:
    """Replace a fact, keeping the old one as history. Editing a suggestion keeps it."""
    _print(pulse, await pulse.memory.edit(id, " ".join(text)), "Saved", as_json)


@app.command()
@with_pulse
async def pin(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Keep a fact in every prompt, however many there are."""
    _print(pulse, await pulse.memory.pin(id, True), "Pinned", as_json)


@app.command()
@with_pulse
async def unpin(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Let a fact make room for others again."""
    _print(pulse, await pulse.memory.pin(id, False), "Unpinned", as_json)


@app.command()
@with_pulse
async def private(
    pulse: Pulse,
    id: int,
    off: Annotated[bool, typer.Option("--off", help="Let it be sent like any other fact.")] = False,
    as_json: Json = False,
) -> None:
    """Send a fact to a model only when you ask for it."""
    _print(pulse, await pulse.memory.make_private(id, not off), "Opened" if off else "Made private", as_json)


@app.command()
@with_pulse
async def profile(pulse: Pulse, as_json: Json = False) -> None:
    """Show what every prompt says about you."""
    lines = await pulse.memory.profile.lines()
    texts = [line.removeprefix("- ") for line in lines]
    print_either(texts, "\n".join(lines) or "Nothing yet.", pulse.config().zone, as_json=as_json)


@app.command()
@with_pulse
async def archive(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Stop using a fact. `keep` brings it back."""
    fact = await pulse.memory.put_away(id)
    _print(pulse, fact, "Rejected" if fact.status is Standing.REJECTED else "Archived", as_json)
    if fact.status is Standing.CLOSED:
        note("It was in core memory. To undo this, see: pulse soul log")


@app.command()
@with_pulse
async def inbox(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List the suggestions that wait for keep, edit or reject."""
    rows = [_row(pulse, fact) for fact in await pulse.memory.facts.with_status(Standing.INBOX, limit)]
    print_rows(
        rows, ("id", "category", "source", "text"), pulse.config().zone, as_json=as_json, empty="The inbox is empty."
    )


@app.command()
@with_pulse
async def keep(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Accept a suggestion."""
    _print(pulse, await pulse.memory.keep(id), "Kept", as_json)


@app.command()
@with_pulse
async def reject(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Turn a suggestion down. It does not come back."""
    require_person("reject a memory")
    _print(pulse, await pulse.memory.facts.reject(id), "Rejected", as_json)


@app.command()
@with_pulse
async def changes(pulse: Pulse, since: Date = "30d", as_json: Json = False) -> None:
    """Show what stayed, what is new, what changed and what was closed."""
    zone = pulse.config().zone
    facts = pulse.memory.facts
    groups = await facts.changed_since(parse_period(since, pulse.clock.now(), zone).start)
    rows: dict[str, list[JsonObject]] = {name: [] for name in groups}
    lines = []
    for name, members in groups.items():
        for fact in members:
            now = (await facts.get(fact.replaced_by)).text if fact.replaced_by else None
            rows[name].append(_row(pulse, fact) | {"now": now})
            lines.append({"change": name, "id": fact.id, "text": f"{fact.text} → {now}" if now else fact.text})
    if as_json:
        print_json(rows, zone)
    else:
        print_rows(lines, ("change", "id", "text"), zone, empty="Nothing is remembered yet.")


@app.command()
@with_pulse
async def forget(
    pulse: Pulse,
    id: Annotated[int | None, typer.Argument(help="A fact; all of its versions go.")] = None,
    conversation: Annotated[int | None, typer.Option(metavar="ID")] = None,
    topic: Annotated[str, typer.Option(help="Everything that holds all of these words.")] = "",
    clean_backups: Annotated[bool, typer.Option("--clean-backups", help="Erase it from the backups too.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Erase a fact, a conversation or a topic for good, after a preview."""
    require_person("erase memories")
    plan = await pulse.forgetting.plan(id, conversation, topic)
    if not yes:
        print_either({"preview": plan.preview}, plan.preview, pulse.config().zone, as_json=as_json)
        if not sys.stdin.isatty():
            note("Nothing was erased. Add --yes to approve.")
            return WAITING
    confirm("Erase this for good?", given=yes)
    erased = await pulse.forgetting.erase(plan)
    cleaned = Cleaned()
    if clean_backups and erased.backups:
        cleaned = await pulse.forgetting.clean_backups(plan, erased)
        erased.backups = [each for each in erased.backups if each not in cleaned.cleaned]
    told = f"{erased}\n{cleaned}" if cleaned.cleaned or cleaned.failed else str(erased)
    print_either(vars(erased) | vars(cleaned), told, pulse.config().zone, as_json=as_json)
    if erased.backups and not (yes or clean_backups) and agrees("Erase it from those backups too?"):
        cleaned = await pulse.forgetting.clean_backups(plan, erased)
        note(str(cleaned))
    return 1 if cleaned.failed or (erased.unfinished and not erased.in_log) else 0


@app.command()
@with_pulse
async def export(
    pulse: Pulse,
    file: Annotated[Path | None, typer.Argument(help="Default: standard output.")] = None,
    form: Annotated[
        Literal["jsonl", "markdown"] | None, typer.Option("--format", help="Default: by the file's ending.")
    ] = None,
    turns: Annotated[bool, typer.Option(help="Include conversations.")] = True,
) -> None:
    """Write memory as JSON Lines or Markdown, which `pulse import` reads back."""
    if file and file.exists():
        raise BadInput(f"{file} exists already.", "Choose another name, or remove it.")
    if file:
        note_elsewhere(pulse.home, file, "export")
    records = exported(pulse.db, pulse.config().zone, turns=turns)
    markdown = form == "markdown" or (not form and file and file.suffix.lower() in (".md", ".markdown"))
    lines = as_markdown(records) if markdown else (json.dumps(each, ensure_ascii=False) async for each in records)
    with _created(file) if file else nullcontext(sys.stdout) as target:
        async for line in lines:
            if markdown and target.isatty():
                say(line)
            else:
                print(line, file=target)
    if file:
        note(f"Wrote {file}.")


def _created(file: Path) -> TextIO:
    try:
        file.touch(mode=0o600)
        return file.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.", "Name a file in a folder that exists.") from error


@app.command()
@with_pulse
async def index(pulse: Pulse) -> None:
    """Embed everything that has no vector yet. A running Pulse does this by itself."""
    with (
        progress_bar("the embedder") as pulse.embedder.on_download,
        progress_bar("Embedding", in_bytes=False) as progress,
    ):
        await pulse.memory.search.vectors.catch_up(progress=progress)
    say(
        "Everything is searchable by meaning."
        if pulse.embedder.model
        else "memory.embedder is none, so there is nothing to do."
    )
