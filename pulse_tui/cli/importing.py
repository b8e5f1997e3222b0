"""pulse import"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Yes, with_pulse
from pulse_tui.cli.output import confirm, note, print_json, say
from pulse_tui.cli.progress import progress_bar
from pulse_tui.config.home import require_person
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import count
from pulse_tui.importers.importer import Importer, files_in, usual_places
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.search import MOST_AWAITED


@with_pulse
async def import_files(
    pulse: Pulse,
    paths: Annotated[list[Path] | None, typer.Argument(help="Files or folders. Default: offer what is found.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would be added, and store nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Read Claude Code and Codex sessions, ChatGPT and Claude.ai exports, or Pulse's own format."""
    require_person("import memories")
    chosen = [path.expanduser().resolve() for path in paths or _offered(given=yes or dry_run)]
    importer = Importer(pulse.db, pulse.secrets.redactor(), pulse.config().zone, dry_run=dry_run)
    with progress_bar("Reading", downloading=False) as progress:
        tally = await importer.read(chosen, progress)
    for problem in tally.problems:
        note(f"Skipped {problem}")
    if tally.added and not dry_run:
        await _embed(pulse)
    if as_json:
        return print_json(vars(tally) | {"skipped": tally.skipped, "dry_run": dry_run}, pulse.config().zone)
    skipped = {"known": tally.known, "forgotten": tally.forgotten, "unreadable": tally.unreadable}
    reasons = ", ".join(f"{number:,} {word}" for word, number in skipped.items() if number)
    added = f"{'Would add' if dry_run else 'Added'} {tally.added:,}"
    return say(f"{added}; skipped {reasons}." if reasons else f"{added}.")


def _offered(*, given: bool) -> list[Path]:
    found = {place: len(files) for place in usual_places() if (files := files_in(place))}
    if not found:
        raise BadInput("No Claude Code or Codex sessions were found.", "Name a file or folder: pulse import PATH")
    for place, number in found.items():
        note(f"Found {count(number, 'file')} in {place}")
    confirm("Import them? They stay on this machine.", given=given)
    return list(found)


async def _embed(pulse: Pulse) -> None:
    vectors = pulse.memory.search.vectors
    if await vectors.behind(MOST_AWAITED + 1) > MOST_AWAITED:
        return note("Searchable by keyword now. A running Pulse, or `pulse memory index`, adds search by meaning.")
    try:
        with (
            progress_bar("the embedder") as pulse.embedder.on_download,
            progress_bar("Embedding", in_bytes=False) as progress,
        ):
            return await vectors.catch_up(progress=progress)
    except PulseError as error:
        return note(f"Searchable by keyword only, for now. {error.message}")
