"""Where postings come from."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from typing import Protocol

from pulse_tui.sdk import BadInput

from ..profile import Profile
from ..settings import Ctx
from ..store import Listing


class Source(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def searches(self) -> bool:
        """Whether it takes keywords. One that does not gives all that it has."""

    def find(self, keywords: list[str], wanted: Callable[[Listing], bool]) -> AsyncIterator[list[Listing]]:
        """Listings in batches. Where a description costs a request, only the `wanted` ones get theirs."""


def configured(ctx: Ctx, profile: Profile) -> list[Source]:
    from .boards import KINDS, Board
    from .boss.search import Search

    settings = ctx.settings
    sources: list[Source] = [Board(ctx, kind, name) for kind in KINDS for name in getattr(settings, kind)]
    if settings.boss.enabled:
        sources += [Search(ctx, city) for city in settings.boss.cities or profile.places or ["全国"]]
    if not sources:
        hint = "Name boards under packs.job.greenhouse, lever or ashby, or set packs.job.boss.enabled."
        raise BadInput("No source of jobs is set up.", hint)
    return sources
