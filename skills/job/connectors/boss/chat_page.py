"""The chat page: its list, one thread, and sending in it."""

from __future__ import annotations

import itertools
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pulse_tui.sdk import PulseError

from ...threads import Message, Seen
from .visit import Visit, past_recall

if TYPE_CHECKING:
    from patchright.async_api import Locator

MOST_SCROLLS = 10
SCROLL_WAIT = timedelta(seconds=2)
_ROWS = """(rows, names) => rows.map(row => names.map(name => row.querySelector(name)?.textContent.trim() ?? null))"""


@dataclass(frozen=True)
class Row:
    name: str
    company: str
    is_unread: bool


@dataclass(frozen=True)
class Item:
    """One entry of a thread, as messages.js reads it."""

    id: str
    side: Literal["me", "them", "site", "promotion"]
    text: str
    title: str
    has_buttons: bool
    whole: str

    @property
    def may_be_ours(self) -> bool:
        """The site may report in its own name what we did."""
        return self.side in ("me", "site")


class ChatPage:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._facts = visit.facts
        self._root = visit.find("thread")
        self._reader = Path(__file__).with_name("messages.js").read_text(encoding="utf-8")

    async def unread(self) -> list[tuple[str, str]]:
        """Load the list. One that is still loading is never taken for an empty one."""
        visit = self._visit

        async def longer(than: int) -> bool:
            return await visit.find("row").count() > than or bool(await visit.find("list_end").count())

        await visit.go(self._facts.paths["chat"])
        await visit.until(partial(longer, 0), f"no list of chats ({self._facts.selectors['row']})")
        for _ in range(MOST_SCROLLS):
            if await visit.find("list_end").count():
                break
            shown = await visit.find("row").count()
            await visit.find("row").last.evaluate("row => row.scrollIntoView()")
            if not await visit.within(partial(longer, shown), SCROLL_WAIT):
                break
        rows = await self._rows()
        if not rows and await visit.page.locator(self._facts.selectors["row_name"]).filter(visible=True).count():
            raise await visit.changed(f"no rows in the list of chats ({self._facts.selectors['row']})")
        if rows and not any(row.name and row.company for row in rows):
            raise await visit.changed("the chats have no names or companies")
        return [(row.name, row.company) for row in rows if row.name and row.is_unread]

    async def each(self, name: str, company: str) -> AsyncIterator[Seen]:
        """Open every thread with this name and company. Rows have no id, and two people may share both."""
        visit = self._visit
        for done in itertools.count():
            namesakes = [at for at, row in enumerate(await self._rows()) if (row.name, row.company) == (name, company)]
            if done >= len(namesakes):
                return
            before = await self._ids()
            visit.forget()
            await visit.find("row").nth(namesakes[done]).click()
            heard = await visit.answer("history")
            if not (recruiter := heard.query.get("bossId")):
                raise await visit.changed("a thread has no bossId", heard)
            await visit.until(partial(self._ready, name, company, before), f"the thread with {name} did not open")
            yield await self.read(recruiter[0])

    async def read(self, recruiter: str) -> Seen:
        visit = self._visit
        messages = []
        request = ""
        items = await self._items()
        if any(item.text for item in items) and all(item.side == "site" for item in items):
            raise await visit.changed(f"no message has a sender ({self._facts.selectors['theirs']})")
        for item in items:
            if item.side not in ("me", "them") or self._facts.says("placeholder", item.text or item.whole):
                continue
            text = item.title or item.text or item.whole or "[a picture or a recording]"
            messages.append(Message(item.id, item.side == "me", bool(item.title or not item.text), text))
            if item.side == "me":
                request = ""
            elif item.has_buttons:
                request = text
        if await (bar := visit.find("bar")).count():
            request = await visit.text("bar_text", bar) or "[a request with no words]"
        name, company, position = [await visit.text(each, self._root) for each in ("name", "company", "position")]
        return Seen(recruiter, name, company, position, tuple(messages), request)

    async def type(self, text: str) -> Locator:
        """Returns the button that sends it. The text is inserted whole, since a typed line break would send."""
        composer = await self._visit.element("composer")
        await composer.fill(text)
        if (await composer.inner_text()).split() != text.split():
            raise await self._visit.changed("the box for messages did not take the text")
        return await self._visit.element("send")

    async def answer_button(self, *, accept: bool) -> Locator:
        visit = self._visit
        verb = "agree" if accept else "refuse"
        if await (bar := visit.find("bar")).count():
            return await visit.element(f"bar_{verb}", bar)
        button = visit.find("request_button").filter(has_text=re.compile(self._facts.words[verb]))
        await visit.until(button.count, f"the card has no button to {verb} with")
        return button.last

    async def resume_button(self) -> Locator:
        button = self._visit.find("toolbar").filter(has_text=re.compile(self._facts.words["send_resume"]))
        await self._visit.until(button.count, "no button to send the résumé with")
        return button.first

    async def send_text(self, button: Locator, text: str) -> None:
        async def arrived(new: list[Item]) -> bool:
            return any(each.side == "me" and each.text.split() == text.split() for each in new)

        await self._send(button, arrived)

    async def send_answer(self, button: Locator) -> None:
        async def arrived(new: list[Item]) -> bool:
            return any(each.may_be_ours for each in new) and not await self._visit.find("bar").count()

        await self._send(button, arrived)

    async def send_resume(self, button: Locator) -> None:
        # The dialog for a telephone number looks the same, so its words are read before anything is confirmed.
        dialog = self._visit.find("dialog").filter(
            has_text=re.compile(self._facts.words["resume"]), has_not_text=re.compile(self._facts.words["contact"])
        )
        confirm = self._visit.find("dialog_confirm", dialog)
        confirmed = False

        async def arrived(new: list[Item]) -> bool:
            nonlocal confirmed
            if not confirmed and await confirm.count():
                confirmed = True
                await confirm.first.click()
            return any(each.may_be_ours and self._facts.says("resume", each.whole) for each in new)

        await self._send(button, arrived)

    async def _send(self, button: Locator, arrived: Callable[[list[Item]], Awaitable[bool]]) -> None:
        before = await self._ids()

        async def shown() -> bool:
            return await arrived([each for each in await self._items() if each.id not in before])

        with past_recall():
            await button.click()
            if not await self._visit.within(shown, self._visit.settings.send_wait):
                raise PulseError("It has not appeared in the thread.")

    async def _rows(self) -> list[Row]:
        names = [self._facts.selectors[name] for name in ("row_name", "row_company", "row_unread")]
        found = await self._visit.find("row").evaluate_all(_ROWS, names)
        return [Row(name or "", company or "", badge is not None) for name, company, badge in found]

    async def _items(self) -> list[Item]:
        found = await self._visit.find("message", self._root).evaluate_all(self._reader, self._facts.selectors)
        return [Item(**each) for each in found]

    async def _ids(self) -> set[str]:
        return {each.id for each in await self._items()}

    async def _ready(self, name: str, company: str, before: set[str]) -> bool:
        """The header changes before the messages do."""
        header = [await self._visit.text(each, self._root) for each in ("name", "company")]
        if header != [name, company] or await self._visit.find("loading").count():
            return False
        shown = await self._ids()
        return bool(shown) and shown.isdisjoint(before)
