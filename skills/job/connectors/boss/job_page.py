"""A job's own page, where the click on its button is the greeting: the site sends the account's preset words."""

from __future__ import annotations

from typing import Literal

from ...store import Posting
from .visit import Declined, Visit, past_recall

MOST_NOTICES = 2


class LimitReached(Declined):
    pass


async def open_job(visit: Visit, posting: Posting) -> Literal["new", "known", "closed"]:
    async def state() -> Literal["new", "known", "closed"] | None:
        says = visit.facts.says
        button = await visit.text("greet")
        if says("closed", await visit.text("job_status")):
            return "closed"
        return "known" if says("known_contact", button) else "new" if says("new_contact", button) else None

    await visit.go(path := visit.facts.paths["job"].format(id=posting.key))
    found = await visit.until(state, f"no button to greet with ({visit.facts.selectors['greet']})")
    if path not in visit.page.url:
        raise await visit.changed(f"the job's address led to {visit.page.url}")
    return found


async def click_greet(visit: Visit, posting: Posting) -> None:
    """Nothing is typed afterwards, since that would be a second message."""
    with past_recall():
        await visit.find("greet").first.click()
        for _ in range(MOST_NOTICES + 1):
            heard = await visit.answer("greeting", visit.settings.send_wait)
            if heard.body.get("code") == 0:
                return
            if not heard.body:  # the page went on to the chat, and its answer was lost
                if await open_job(visit, posting) == "known":
                    return
                break
            dialog = ((heard.body.get("zpData") or {}).get("bizData") or {}).get("chatRemindDialog") or {}
            words = str(dialog.get("content") or heard.body.get("message") or "")
            if visit.facts.says("limit", words):
                raise LimitReached(
                    f"Not sent: the site's limit for today is reached ({words}).", for_person="Try again tomorrow."
                )
            if not visit.facts.says("notice", words):
                if dialog:
                    raise Declined(f"Not sent: the site says {words}")
                break
            await (await visit.element("greet_confirm")).click()
        raise await visit.changed("its answer to the greeting could not be understood", heard)
