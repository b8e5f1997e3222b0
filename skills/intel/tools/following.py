"""Adding and removing topics and their sources."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from pulse_tui.sdk import (
    BadInput,
    Context,
    Effect,
    Intent,
    PulseError,
    Result,
    count,
    edit_yaml,
    one_line,
    read_yaml,
    replace_file,
    spoken,
)

from ..formats import parse_file
from ..sources import Source, shorthand, web_address
from ..topics import EXAMPLES, Timing, Topic, Topics, name_of
from . import PATROL, pack

Written = Mapping[str, object]
"""A source's keys, as they go into the file."""


@pack.tool(effect=Effect.STORE, title="Follow {topic}")
async def follow(
    ctx: Context,
    topic: str,
    about: Annotated[str, Field(description="What is wanted, and what is not.")] = "",
    sources: Annotated[
        tuple[str, ...], Field(description="A feed or site, 'trending: LANGUAGE' or 'search: WORDS'.")
    ] = (),
    schedule: Annotated[str, Field(description="08:00 unless given; or 'every 6h', or a cron line.")] = "",
    private: Annotated[bool, Field(description="The addresses resolve to a private network.")] = False,
) -> Result:
    """Start a topic that gets a digest on a schedule, or add sources to one. Not for one look: use intel_preview."""
    files, name = Topics(ctx.folder), _named(topic)
    written: list[Written] = [
        keys | {"private": True} if private and "url" in keys else dict(keys) for keys in map(shorthand, sources)
    ]
    changes = {key: value for key, value in {"about": about.strip(), "schedule": _checked(schedule)}.items() if value}
    if name not in files.files and not written:
        if (example := EXAMPLES / f"{name}.yaml").is_file():
            replace_file(files.file(name), example.read_bytes())
        elif ctx.can_search:
            written = [{"search": one_line(about or topic)}]
        else:
            raise BadInput(f"The topic {name} needs a source.", "Add --sources with a feed's or a site's address.")
    _write(files.file(name), topic, changes, written)
    return await _followed(ctx, name)


@follow.inspect
async def _following(ctx: Context, topic: str, sources: tuple[str, ...], schedule: str, private: bool) -> Intent:
    _named(topic)
    _checked(schedule)
    urls = (keys["url"] for keys in map(shorthand, sources) if "url" in keys)
    return ctx.intent_to_fetch(*urls, private=private, schedules=True)


@pack.tool(effect=Effect.STORE, name="import", title="Follow the feeds in {file}", outside_content=True)
async def import_opml(ctx: Context, file: Path, topic: str = "") -> Result:
    """Follow every feed in an OPML file, in one topic that is named after the file unless you name it."""
    title = topic or file.stem
    name, (feeds, skipped) = _named(title), _listed_in(file)
    added = _write(Topics(ctx.folder).file(name), title, {}, [{"url": url, "name": feeds[url]} for url in feeds])
    return await _followed(ctx, name, f"Added {count(added, 'feed')}.", *skipped)


@import_opml.inspect
async def _importing(ctx: Context, file: Path) -> Intent:
    # The person typed the file's name, but somebody else may have written the addresses in it.
    private = [url for url in _listed_in(file)[0] if ctx.is_private(url)]
    reason = "it lists addresses on this machine or a private network" if private else ""
    return Intent(schedules=True, must_ask=reason, preview="\n".join(f"+ {url}" for url in private))


@pack.tool(effect=Effect.STORE, title="Stop following {topic} {source}")
async def unfollow(ctx: Context, topic: str, source: str = "") -> Result:
    """Drop one source of a topic, by its address or name; or the whole topic, whose file is then set aside."""
    files = Topics(ctx.folder)
    name = files.find(topic)
    file = files.file(name)
    if not source:
        aside = file.rename(file.with_name(f"{file.name}.{ctx.now():%Y%m%d-%H%M%S}.off"))
        await ctx.patrols.states()
        return Result(None, f"Stopped following {name}. Its file is kept as {aside}.")
    sources, wanted = files.read(name).sources, source.strip().casefold()
    places = [at for at, each in enumerate(sources) if wanted in _names_of(each)]
    if not places:
        raise BadInput(f"{name} has no source '{source}'.", f"List them with: pulse intel sources {name}")
    if len(places) == len(sources):
        raise BadInput(f"That would leave {name} without a source.", "Unfollow the whole topic instead.")
    with edit_yaml(file) as keys:
        for at in reversed(places):
            del keys["sources"][at]
    return Result(None, f"Dropped {count(len(places), 'source')} from {name}.")


def _names_of(source: Source) -> set[str]:
    names = (source.address, source.address.partition("://")[2], source.label(), f"trending: {source.trending}")
    return {name.casefold() for name in names if name}


def _named(title: str) -> str:
    if not (name := name_of(title)):
        raise BadInput(f"'{title}' cannot name a topic.", "Use a word or two, like local-llm.")
    return name


def _checked(schedule: str) -> str:
    try:
        if schedule.strip():
            Timing.model_validate(schedule)
    except ValidationError as error:
        raise BadInput(error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".") + ".") from error
    return schedule.strip()


def _listed_in(file: Path) -> tuple[dict[str, str], list[str]]:
    """Each feed's name by its address, and a note for each that is left out."""
    try:
        listing = parse_file(file)
    except PulseError as error:
        raise BadInput(f"Cannot import {file.name}. {error.message}") from error
    if listing.kind != "opml":
        raise BadInput(f"{file.name} is a feed, not an OPML list.", "Follow its address with: pulse intel follow")
    feeds, skipped = {}, ["The file breaks off, so some feeds may be missing."] * listing.cut_short
    for entry in listing.entries:
        try:
            feeds[web_address(entry.url)] = one_line(entry.title, 60) if entry.title != entry.url else ""
        except BadInput as error:
            skipped.append(f"Skipped {one_line(entry.title, 40)}: {error.message}")
    if not feeds:
        raise BadInput(f"{file.name} lists no feeds.", " ".join(skipped[:3]))
    return feeds, skipped


def _write(file: Path, title: str, changes: Mapping[str, str], sources: Sequence[Written]) -> int:
    """Returns how many of the sources were new."""
    known = read_yaml(file, Topic).by_address if file.exists() else {}
    by_address = {Source.model_validate(each).address: each for each in sources}
    fresh = [_shortest(each) for address, each in by_address.items() if address not in known]
    if fresh or changes:
        with edit_yaml(file) as keys:
            keys.update(changes if known else {"title": one_line(title, 80), "schedule": "08:00", **changes})
            listed: Any = keys.setdefault("sources", [])
            if not isinstance(listed, list):
                keys["sources"] = listed = [listed]
            listed.extend(fresh)
    return len(fresh)


def _shortest(source: Written) -> object:
    keys = {key: value for key, value in source.items() if value}
    return keys["url"] if list(keys) == ["url"] else keys


async def _followed(ctx: Context, name: str, *notes: str) -> Result:
    files = Topics(ctx.folder)
    patrol = next((each for each in await ctx.patrols.states() if each.name == PATROL.format(name)), None)
    due = patrol.next_run if patrol else None
    when = f"next digest {spoken(due, ctx.now(), ctx.zone)}" if due else "its patrol is switched off"
    waits = ", if a dashboard or daemon is running" if due and not ctx.resident_runs else ""
    sources = len(files.read(name).by_address)
    note = " ".join([f"Following {name}: {count(sources, 'source')}, {when}{waits}.", *notes])
    return Result({"topic": name, "file": files.file(name), "sources": sources, "next": due, "note": note}, note)
