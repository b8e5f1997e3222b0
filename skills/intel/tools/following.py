"""Adding and removing topics and their sources."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from pulse_tui.sdk import (
    BadInput,
    Context,
    Effect,
    Intent,
    Pack,
    Result,
    bytes_to_text,
    count,
    one_line,
    replace_file,
    spoken,
)

from ..editing import Written, drop_sources, write_topic
from ..sources import Source, shorthand
from ..topics import EXAMPLES, PATROL, Timing, Topics, new_name

part = Pack()


class _TopicFiles:
    name = "topic files"

    async def state(self, ctx: Context, key: str) -> str | None:
        return bytes_to_text(Path(key).read_bytes()).text if Path(key).exists() else None

    async def put_back(self, ctx: Context, key: str, state: str | None) -> None:
        if state is None:
            Path(key).unlink()
        else:
            replace_file(Path(key), state.encode())


_TOPIC_FILES = _TopicFiles()


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Follow {topic}",
    shows=("about", "sources", "schedule"),
    undo=_TOPIC_FILES,
)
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
    files = Topics(ctx.folder)
    name = new_name(topic)
    written: list[Written] = [
        keys | {"private": True} if private and "url" in keys else dict(keys) for keys in map(shorthand, sources)
    ]
    changes = {key: value for key, value in {"about": about.strip(), "schedule": _checked(schedule)}.items() if value}
    await ctx.changing(_TOPIC_FILES, str(files.file(name)))
    if name not in files.files and not written:
        if (example := EXAMPLES / f"{name}.yaml").is_file():
            replace_file(files.file(name), example.read_bytes())
        elif ctx.can_search:
            written = [{"search": one_line(about or topic)}]
        else:
            raise BadInput(f"The topic {name} needs a source.", "Give a feed's or a site's address among its sources.")
    write_topic(files.file(name), topic, changes, written)
    return await followed(ctx, name)


@follow.inspect
async def _following(ctx: Context, topic: str, sources: tuple[str, ...], schedule: str, private: bool) -> Intent:
    new_name(topic)
    _checked(schedule)
    urls = (keys["url"] for keys in map(shorthand, sources) if "url" in keys)
    return ctx.intent_to_fetch(*urls, private=private, schedules=True)


@part.tool(effect=Effect.STORE, silences=True, title="Stop following {topic} {source}", undo=_TOPIC_FILES)
async def unfollow(ctx: Context, topic: str, source: str = "") -> Result:
    """Drop one source of a topic, by its address or name; or the whole topic, whose file is then set aside."""
    files = Topics(ctx.folder)
    name = files.find(topic)
    file = files.file(name)
    await ctx.changing(_TOPIC_FILES, str(file))
    if not source:
        aside = file.rename(file.with_name(f"{file.name}.{ctx.now():%Y%m%d-%H%M%S}.off"))
        await ctx.patrols.state(PATROL.format(name))  # which reads the folder again, and drops the topic's patrol
        return Result({"topic": name, "file": aside}, f"Stopped following {name}. Its file is kept as {aside}.")
    sources = files.read(name).sources
    wanted = source.strip().casefold()
    places = [at for at, each in enumerate(sources) if wanted in _names_of(each)]
    if not places:
        raise BadInput(f"{name} has no source '{source}'.", f"List them with: pulse intel sources {name}")
    if len(places) == len(sources):
        raise BadInput(f"That would leave {name} without a source.", "Unfollow the whole topic instead.")
    drop_sources(file, places)
    return Result({"topic": name, "dropped": len(places)}, f"Dropped {count(len(places), 'source')} from {name}.")


def _names_of(source: Source) -> set[str]:
    names = (source.address, source.address.partition("://")[2], source.label(), f"trending: {source.trending}")
    return {name.casefold() for name in names if name}


def _checked(schedule: str) -> str:
    try:
        if schedule.strip():
            Timing.model_validate(schedule)
    except ValidationError as error:
        raise BadInput(error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".") + ".") from error
    return schedule.strip()


async def followed(ctx: Context, name: str, *notes: str) -> Result:
    files = Topics(ctx.folder)
    patrol = await ctx.patrols.state(PATROL.format(name))
    due = patrol.next_run if patrol else None
    when = f"next digest {spoken(due, ctx.now(), ctx.zone)}" if due else "its patrol is switched off"
    waits = ", if a dashboard or daemon is running" if due and not ctx.resident_runs else ""
    sources = len(files.read(name).by_address)
    note = " ".join([f"Following {name}: {count(sources, 'source')}, {when}{waits}.", *notes])
    return Result({"topic": name, "file": files.file(name), "sources": sources, "next": due, "note": note}, note)
