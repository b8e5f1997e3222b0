"""Who takes part in an event, and mailing them where no server does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from pulse_tui.sdk import BadInput, Contacts, Mailbox, one_line

from .entry import ANSWERS, Attendee, Entry, local
from .formats import imip
from .formats.patching import says_the_same, with_cancellations_as_gaps
from .series import Series
from .settings import Ctx

NO_WAY = "Pulse has no way to tell them: it has no mailbox, and no calendar server that sends invitations."
ADD_ONE = "Add an account with: pulse accounts add"
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*")


async def senders(ctx: Ctx) -> list[str]:
    mailbox = ctx.provider_of(Mailbox)
    return await mailbox.senders() if mailbox else []


async def own_addresses(ctx: Ctx) -> list[str]:
    """The usual one first."""
    of_accounts = [account.address for account in ctx.accounts.values()]
    addresses = (*await senders(ctx), *of_accounts, *ctx.settings.addresses)
    return list(dict.fromkeys(each.lower() for each in addresses if each))


def me_in(entries: Iterable[Entry], own: Sequence[str]) -> str:
    """The address by which they know the person. Empty if none is theirs."""
    people = [address for each in entries for address in (each.organizer, *(one.address for one in each.attendees))]
    return next((address for address in people if address in own), "")


async def addresses_of(ctx: Ctx, who: str) -> list[str]:
    """`who` are addresses, names or relations, with commas or 'and' between them."""
    found = []
    for listed in filter(None, map(str.strip, re.split(r"[,;，；]", who))):
        for piece in re.split(r" (?:and|&) ", listed) if "@" in listed else [listed]:
            words = re.sub(r"^[^<>@]*<(.*)>$", r"\1", piece.strip()).removeprefix("@")
            found += [words] if "@" in words else await Contacts.addresses_of(ctx, words)
    if wrong := next((each for each in found if not _ADDRESS.fullmatch(each)), None):
        raise BadInput(f"'{one_line(wrong, 80)}' is not a mail address.", "Separate several with commas.")
    if not found:
        raise BadInput("Nobody is named.", "Give a contact's name, or a mail address.")
    return list(dict.fromkeys(each.lower() for each in found))


def in_words(attendees: Iterable[Attendee], me: str, *, with_names: bool = True) -> list[str]:
    """A name may be its bearer's words, even in the person's own event."""

    def who(attendee: Attendee) -> str:
        if attendee.address == me:
            return "you"
        return f"{attendee.name} <{attendee.address}>" if attendee.name and with_names else attendee.address

    return [f"{who(each)} ({ANSWERS[each.answer]})" for each in attendees]


def guests(series: Series | None) -> list[str]:
    """Of a meeting that the person organises, and that stands."""
    if series is None or series.cancelled or not series.is_own_meeting:
        return []
    invited = (each.address for entry in series.entries for each in entry.attendees)
    return [address for address in dict.fromkeys(invited) if address != series.me and "@" in address]


def concerned(before: Series | None, after: Series | None) -> list[str]:
    """Those who must hear of a change to the person's own meeting."""
    is_same = before and after and len(before.entries) == len(after.entries) and not _news(before, after)
    return [] if is_same else list(dict.fromkeys([*guests(after), *guests(before)]))


def _news(before: Series | None, after: Series) -> list[Entry]:
    """That somebody has answered is no news to the others."""

    def unanswered(entry: Entry) -> Entry:
        return replace(entry, attendees=tuple(Attendee(each.address) for each in entry.attendees))

    old = [unanswered(each) for each in before.entries] if before else []
    return [entry for entry in after.entries if not any(says_the_same(unanswered(entry), each) for each in old)]


async def mail_change(ctx: Ctx, before: Series | None, after: Series | None) -> None:
    """An invitation or an update to those who are on it, and a cancellation to those who no longer are."""
    invited = guests(after)
    if before and (dropped := [each for each in guests(before) if each not in invited]):
        sequence = max(each.sequence for each in before.entries) + 1
        await _mail(ctx, before, dropped, "CANCEL", [replace(before.main, cancelled=True, sequence=sequence)])
    if not (after and invited):
        return
    news = _news(before, after)
    if before and len(news) == 1 and news[0].replaces is not None and guests(before) == invited:
        await _mail(ctx, after, invited, "CANCEL" if news[0].cancelled else "REQUEST", news, is_update=True)
    else:
        await mail_invitation(ctx, after, invited, is_update=set(guests(before)) >= set(invited))


async def mail_invitation(ctx: Ctx, series: Series, to: list[str], *, is_update: bool = False) -> None:
    await _mail(ctx, series, to, "REQUEST", with_cancellations_as_gaps(series).entries, is_update=is_update)


async def _mail(
    ctx: Ctx, series: Series, to: list[str], method: str, entries: Sequence[Entry], *, is_update: bool = False
) -> None:
    heading = "Cancelled" if method == "CANCEL" else "Changed" if is_update else "Invitation"
    stamped = [replace(each, stamp=stamp(ctx)) for each in entries]
    await _send(ctx, series.me, to, heading, entries[0], imip.message(method, stamped), entries[0].notes)


async def mail_answer(ctx: Ctx, me: str, entry: Entry, note: str = "", *, is_proposal: bool = False) -> None:
    heading = "New time proposed" if is_proposal else ANSWERS[entry.answer_of(me)].capitalize()
    calendar = imip.answer_message("COUNTER" if is_proposal else "REPLY", replace(entry, stamp=stamp(ctx)), me)
    await _send(ctx, me, [entry.organizer], heading, entry, calendar, note)


async def _send(ctx: Ctx, me: str, to: list[str], heading: str, entry: Entry, calendar: str, note: str) -> None:
    if not (mailbox := ctx.provider_of(Mailbox)):
        raise BadInput(NO_WAY, ADD_ONE)
    zone = "" if entry.all_day else f" ({local(entry.start, ctx.zone):%Z})"
    when = entry.times(ctx.now(), ctx.zone) + zone + (", repeating" if entry.rule else "")
    lines = [f"{heading}: {entry.title}", f"When: {when}", entry.location and f"Where: {entry.location}"]
    body = "\n\n".join(filter(None, ["\n".join(filter(None, lines)), note]))
    await mailbox.send_calendar(me, to, f"{heading}: {entry.title}", body, calendar)


def stamp(ctx: Ctx) -> datetime:
    return ctx.now().astimezone(UTC).replace(microsecond=0)
