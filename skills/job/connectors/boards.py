"""Companies' public boards on Greenhouse, Lever and Ashby, which need no login."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pulse_tui.sdk import HttpError, NotFound, PulseError, describe, replace_file

from ..formats.boards import Json, from_ashby, from_greenhouse, from_lever
from ..settings import Ctx
from ..store import Listing

KINDS = ("greenhouse", "lever", "lever_eu", "ashby")
LARGEST_ANSWER = 60_000_000
MOST_ON_LEVER = 5000
_PAGE = 100


@dataclass
class Board:
    ctx: Ctx
    kind: str
    board: str
    searches = False
    _last_answer = b""

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.board}"

    async def find(self, keywords: list[str], wanted: Callable[[Listing], bool]) -> AsyncIterator[list[Listing]]:
        read = {"greenhouse": self._greenhouse, "ashby": self._ashby}.get(self.kind, self._lever)
        try:
            found = await read(quote(self.board, safe=""))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            file = self.ctx.folder / "snapshots" / re.sub(r"\W", "-", self.name)
            replace_file(file, self._last_answer)
            raise PulseError(f"Its answer has changed ({describe(error)}).", f"It is saved in {file}.") from error
        yield found

    async def _greenhouse(self, board: str) -> list[Listing]:
        answer = await self._get(f"/v1/boards/{board}/jobs?content=true&pay_transparency=true")
        return [from_greenhouse(job, self.name, self.board) for job in _listed(answer["jobs"])]

    async def _lever(self, board: str) -> list[Listing]:
        found: list[Listing] = []
        while len(found) <= MOST_ON_LEVER:
            jobs = _listed(await self._get(f"/v0/postings/{board}?mode=json&skip={len(found)}&limit={_PAGE}"))
            found += [from_lever(job, self.name, self.board) for job in jobs]
            if len(jobs) < _PAGE:
                return found
        raise PulseError(f"It lists more than {MOST_ON_LEVER:,} postings.", "Take it off the list under packs.job.")

    async def _ashby(self, board: str) -> list[Listing]:
        answer = await self._get(f"/posting-api/job-board/{board}?includeCompensation=true")
        shown = [job for job in _listed(answer["jobs"]) if job.get("isListed") is not False]
        return [from_ashby(job, self.name, self.board) for job in shown]

    async def _get(self, path: str) -> Any:
        url = getattr(self.ctx.settings.apis, self.kind) + path
        try:
            answer = await self.ctx.http.get(url, max_bytes=LARGEST_ANSWER)
        except HttpError as error:
            if error.status == 404:
                hint = "Use the name in the address of the company's job page."
                raise NotFound(f"There is no board '{self.board}'.", hint) from error
            raise
        self._last_answer = answer.content
        return json.loads(answer.text)


def _listed(jobs: object) -> list[Json]:
    if not isinstance(jobs, list):
        raise TypeError("the jobs are not a list")
    return jobs
