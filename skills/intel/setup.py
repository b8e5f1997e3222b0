"""The pack's form in the first steps, and its sample data."""

from __future__ import annotations

import re

from pulse_tui.sdk import FormField, Pack, Samples, Setup

from .tools.following import follow

_BETWEEN_SOURCES = re.compile(r",\s+|，\s*|,?\s*(?<![^\s,])(?=https?://)")

part = Pack()


@part.setup(
    "Follow a topic",
    about="a daily digest of news",
    intro="You get a digest each morning. The topics python and local-llm come with their own sources.",
    fields=[
        FormField("Topic", example="python"),
        FormField("Sources", example="sites or feeds, with commas", optional=True),
    ],
)
async def follow_topic(setup: Setup, name: str, sources: str) -> str:
    listed = [each.strip() for each in _BETWEEN_SOURCES.split(sources) if each.strip()]
    return (await setup.call(follow(name, sources=listed))).summary


@part.sample
async def sample(samples: Samples) -> None:
    await samples.call(follow("gardening", sources=[f"{samples.url}/feed.xml"]))
    await samples.run("digest.gardening")
