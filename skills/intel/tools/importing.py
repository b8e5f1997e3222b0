"""Following the feeds of an OPML list."""

from __future__ import annotations

from pathlib import Path

from pulse_tui.sdk import BadInput, Context, Effect, Intent, Pack, Result, count, one_line

from ..editing import write_topic
from ..formats import parse_file
from ..sources import web_address
from ..topics import Topics, new_name
from .following import followed

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, name="import", title="Follow the feeds in {file}", outside_content=True)
async def import_opml(ctx: Context, file: Path, topic: str = "") -> Result:
    """Follow every feed in an OPML file, in one topic that is named after the file unless you name it."""
    title = topic or file.stem
    name = new_name(title)
    feeds, skipped = _listed_in(file)
    added = write_topic(Topics(ctx.folder).file(name), title, {}, [{"url": url, "name": feeds[url]} for url in feeds])
    return await followed(ctx, name, f"Added {count(added, 'feed')}.", *skipped)


@import_opml.inspect
async def _importing(ctx: Context, file: Path) -> Intent:
    # The person typed the file's name, but somebody else may have written the addresses in it.
    private = [url for url in _listed_in(file)[0] if ctx.is_private(url)]
    reason = "it lists addresses on this machine or a private network" if private else ""
    return Intent(schedules=True, must_ask=reason, preview="\n".join(f"+ {url}" for url in private))


def _listed_in(file: Path) -> tuple[dict[str, str], list[str]]:
    """Each feed's name by its address, and a note for each that is left out."""
    try:
        listing = parse_file(file)
    except BadInput as error:
        raise BadInput(
            f"Cannot import {file.name}. {error.message}", "Export the list from your feed reader as OPML."
        ) from error
    if listing.kind != "opml":
        raise BadInput(f"{file.name} is a feed, not an OPML list.", "Follow its address with: pulse intel follow")
    feeds = {}
    skipped = ["The file breaks off, so some feeds may be missing."] if listing.cut_short else []
    for entry in listing.entries:
        try:
            feeds[web_address(entry.url)] = one_line(entry.title, 60) if entry.title != entry.url else ""
        except BadInput as error:
            skipped.append(f"Skipped {one_line(entry.title, 40)}: {error.message}")
    if not feeds:
        raise BadInput(f"{file.name} lists no feeds.", " ".join(skipped[:3]))
    return feeds, skipped
