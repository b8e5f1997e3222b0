"""Inviting people, answering their invitations, and finding a time with them."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Contacts,
    Effect,
    Intent,
    Mailbox,
    NotFound,
    Pack,
    Result,
    one_line,
    parse_duration,
)

from .. import meetings, naming, store
from ..changing import Change, carry_out, shown, told, when_in_words
from ..connectors.graph import GraphServer
from ..days import parse_days, parse_end, parse_start
from ..entry import ACCEPTED, ANSWERS, DECLINED, LONGEST_LINE, TENTATIVE, UNANSWERED, Attendee, Entry
from ..naming import EventName
from ..reminders import in_words
from ..series import Series
from ..settings import Ctx
from ..store import EVENTS, Occurrence
from ..syncing import COMMANDS, SYNC, calendar_of, chosen_calendar, is_scheduled_by_server
from .editing import CalendarName, End, about, editable, new_entry, twin_of
from .planning import Slot, free_slots

Who = Annotated[str, Field(description="Addresses, or contacts as the person named them: Anna, my sister.")]
MOST_OFFERED = 5
_CLAIMS = (Claim.CALENDAR, Claim.MESSAGE)

part = Pack()


@part.tool(effect=Effect.SEND, title="Invite {who} to {event}", claims=_CLAIMS, undo=EVENTS, shows=("when",))
async def invite(
    ctx: Ctx,
    who: Who,
    event: Annotated[str, Field(description="The meeting's title, or the id of an event that is there.")],
    when: Annotated[str, Field(description="For a new meeting: its day and time in the person's own words.")] = "",
    end: End = "",
    location: str = "",
    notes: str = "",
    calendar: CalendarName = "",
) -> Result:
    """Invite people to a new meeting, or to an event that is there, once the person approves."""
    change, invited = await _invitation(ctx, who, event, when, end, location, notes, calendar)
    verb = f"Invited {', '.join(invited)} to"
    if meetings.concerned(change.before, change.after):
        result = await carry_out(ctx, change, verb, just_written=change.before is None)
    else:
        result = await _invite_again(ctx, change, invited, verb)
    row = int(result.value["id"].partition("@")[0])
    waits_for_server = row in await SYNC.unsettled_rows(ctx) and await is_scheduled_by_server(ctx, change.after)
    return replace(result, without_effect=waits_for_server or await SYNC.is_in_conflict(ctx, row))


async def _invite_again(ctx: Ctx, change: Change, invited: list[str], verb: str) -> Result:
    await meetings.mail_invitation(ctx, change.after, invited)
    return await told(ctx, Occurrence(change.after, change.entry), verb, ["It was mailed again."])


@invite.inspect
async def _inviting(
    ctx: Ctx, who: str, event: str, when: str, end: str, location: str, notes: str, calendar: str
) -> Intent:
    change, invited = await _invitation(ctx, who, event, when, end, location, notes, calendar)
    entry = change.entry
    intent = Intent(
        title=f"Invite {', '.join(invited)} to {entry.title}, {when_in_words(ctx, entry)}",
        revision_keys=(f"invitation {sorted(invited)} {entry.summary.casefold()}",),
        must_ask=await _doubt_about(ctx, invited),
    )
    return await shown(ctx, change, intent, also_to=tuple(invited))


async def _doubt_about(ctx: Ctx, addresses: list[str]) -> str:
    contacts = ctx.provider_of(Contacts)
    for address in addresses:
        if contacts and any(each.outside for each in await contacts.find(address)):
            return f"the contact for {address} was saved or changed after outside content was read"
    return ""


async def _invitation(
    ctx: Ctx, who: str, name: str, when: str, end: str, location: str, notes: str, calendar: str
) -> tuple[Change, list[str]]:
    invited = await meetings.addresses_of(ctx, who)
    event = await _meeting_meant(ctx, name, when, end, calendar)
    series = event.series
    if series.cancelled:
        raise BadInput(f"Event {series.id} is cancelled.", "Restore it first.")
    if series.main.organizer and not series.is_own_meeting:
        raise BadInput(
            f"Only its organiser can invite to event {series.id}.",
            "Write to them with mail_send.",
            for_person="Write to them with: pulse mail send",
        )
    me = series.me or await _address_for(ctx, series)
    if not (invited := [each for each in invited if each != me]):
        raise BadInput("That is the person's own address.", "Whom do they want to invite?")

    def with_guests(entry: Entry) -> Entry:
        present = entry.attendees or (Attendee(me, answer=ACCEPTED),)
        new = (Attendee(each) for each in invited if not entry.answer_of(each))
        return replace(entry, organizer=me, attendees=(*present, *new))

    # An event that another pack made from a mail becomes the person's own meeting, and its words stay marked.
    own = replace(series, me=me, source="", marked=series.is_outside or bool(ctx.outside and (location or notes)))
    own = own.holding([with_guests(each) for each in series.entries])
    entry = replace(own.main, location=one_line(location, LONGEST_LINE) or own.main.location)
    entry = replace(entry, notes=notes.strip() or entry.notes)
    if not series.id:
        return Change(None, own.with_entry(entry), entry), invited
    change = Change.of_occurrence(ctx, Occurrence(series, series.main), entry, own)
    if not meetings.concerned(series, change.after) and await is_scheduled_by_server(ctx, series):
        raise BadInput(
            f"{', '.join(invited)} is invited to event {series.id} already.",
            "To remind them, use mail_send.",
            for_person="To remind them, use: pulse mail send",
        )
    return change, invited


async def _meeting_meant(ctx: Ctx, name: str, when: str, end: str, calendar: str) -> Occurrence:
    """One that is new has no id yet."""
    if not when.strip():
        try:
            return await editable(ctx, name)
        except NotFound as error:
            raise NotFound(error.message, "For a new meeting, give when it is.") from error
    entry = new_entry(ctx, name, when, end)
    if twin := await twin_of(ctx, entry):
        return await editable(ctx, twin.id)
    await COMMANDS.prepare(ctx)
    home = await chosen_calendar(ctx, calendar)
    return Occurrence(Series((entry,), marked=bool(ctx.outside), calendar=home.id if home else 0), entry)


async def _address_for(ctx: Ctx, series: Series) -> str:
    """The one from which the person invites to it."""
    calendar = await calendar_of(ctx, series)
    if calendar and await is_scheduled_by_server(ctx, series):
        return calendar.addresses[0]
    if senders := await meetings.senders(ctx):
        return senders[0]
    raise BadInput(meetings.NO_WAY, meetings.ADD_ONE)


@part.tool(effect=Effect.SEND, title="Accept {id}", claims=_CLAIMS, shows=(), shown_as={"id": "event"})
async def accept(ctx: Ctx, id: EventName, maybe: bool = False) -> Result:
    """Say yes to an invitation that is in the calendar, once the person approves."""
    return await _answer(ctx, id, TENTATIVE if maybe else ACCEPTED)


@accept.inspect
async def _accepting(ctx: Ctx, id: str, maybe: bool) -> Intent:
    return await _answering(ctx, id, "Say maybe to" if maybe else "Accept", TENTATIVE if maybe else ACCEPTED)


@part.tool(effect=Effect.SEND, title="Decline {id}", claims=_CLAIMS, shown_as={"id": "event"})
async def decline(ctx: Ctx, id: EventName) -> Result:
    """Say no to an invitation that is in the calendar, once the person approves."""
    return await _answer(ctx, id, DECLINED)


@decline.inspect
async def _declining(ctx: Ctx, id: str) -> Intent:
    return await _answering(ctx, id, "Decline", DECLINED)


async def _invitation_named(ctx: Ctx, id: str) -> tuple[Occurrence, bool]:
    """With the person's address filled in, and whether the server takes their answer to the organiser."""
    event = await naming.find(ctx, id)
    series = event.series
    if not event.entry.organizer or series.is_own_meeting or series.subscription:
        raise BadInput(
            f"Event {event.id} is no invitation.",
            "Use calendar_move or calendar_cancel.",
            for_person="Use `pulse calendar move` or `pulse calendar cancel`.",
        )
    if series.cancelled or event.entry.cancelled:
        raise BadInput(f"Event {event.id} is cancelled.", "It needs no answer.")
    by_server = bool(series.own_answer(event.entry)) and await is_scheduled_by_server(ctx, series)
    senders = await meetings.senders(ctx)
    if not (by_server or senders):
        raise BadInput(meetings.NO_WAY, meetings.ADD_ONE)
    # Somebody who was invited through a list is not among the attendees.
    me = series.me or meetings.me_in(series.entries, await meetings.own_addresses(ctx)) or senders[0]
    return Occurrence(replace(series, me=me), event.entry), by_server


async def _answer_planned(ctx: Ctx, id: str, answer: str) -> tuple[Change, bool]:
    """A series that has had no answer yet is answered whole."""
    event, by_server = await _invitation_named(ctx, id)
    series = event.series
    me = series.me
    if event.entry.replaces is None or series.main.answer_of(me) in ("", UNANSWERED):
        after = series.holding([each.with_answer(me, answer) for each in series.entries])
        entry = after.main
    else:
        entry = event.entry.with_answer(me, answer)
        after = series.with_entry(entry)
    if by_server and after == series:
        raise BadInput(f"That is the person's answer to event {event.id} already.", "Nothing needs to be sent.")
    # A server that schedules would answer a second time, and files the person's invitations by itself anyway.
    home = None if series.calendar or answer == DECLINED else await chosen_calendar(ctx, "")
    if home and not home.schedules:
        after = replace(after, calendar=home.id)
    return Change(series, after, entry), by_server


async def _answering(ctx: Ctx, id: str, verb: str, answer: str) -> Intent:
    change, _ = await _answer_planned(ctx, id, answer)
    event = Occurrence(change.after, change.entry)
    fields = (("Answer", ANSWERS[answer]),)
    intent = replace(about(ctx, verb, event), fields=fields, revision_keys=(f"answer {event.id}",))
    return await shown(ctx, change, intent, also_to=(change.entry.organizer,))


async def _answer(ctx: Ctx, id: str, answer: str) -> Result:
    change, by_server = await _answer_planned(ctx, id, answer)
    organizer = change.entry.organizer
    if not by_server:
        await meetings.mail_answer(ctx, change.after.me, change.entry)
        change, _ = await _answer_planned(ctx, change.after.id_of(change.entry), answer)  # a sync may have run
    series = await store.save(ctx, change.after)
    problem = await SYNC.deliver(ctx, series.id)
    reached = f"Mailed {organizer}."
    if by_server:
        reached = f"So {organizer} cannot know yet." if problem else f"The server tells {organizer}."
    verb = "Said maybe to" if answer == TENTATIVE else ANSWERS[answer].capitalize()
    result = await told(ctx, Occurrence(series, change.entry), verb, [problem, reached])
    return replace(result, without_effect=by_server and bool(problem))


@part.tool(effect=Effect.SEND, title="Propose {when} for {id}", claims=_CLAIMS, shows=(), shown_as={"id": "event"})
async def propose(
    ctx: Ctx,
    id: EventName,
    when: Annotated[str, Field(description="The new day and time in the person's own words.")],
    end: End = "",
    note: str = "",
) -> Result:
    """Ask an invitation's organiser for another time, once the person approves. The event stays until they agree."""
    event, proposed, graph = await _proposal(ctx, id, when, end)
    if graph:
        await graph.propose(await SYNC.href_of(ctx, event.series.id), event.entry, proposed, note)
    else:
        await meetings.mail_answer(ctx, event.series.me, proposed, note, is_proposal=True)
    times = proposed.times(ctx.now(), ctx.zone)
    said = f"Proposed {times} to {proposed.organizer} for {proposed.title}. It stays where it is until they agree."
    return Result({"id": event.id, "note": said}, said, outside=store.outside_among([event]))


@propose.inspect
async def _proposing(ctx: Ctx, id: str, when: str, end: str, note: str) -> Intent:
    event, proposed, _ = await _proposal(ctx, id, when, end)
    fields = {
        "To": proposed.organizer,
        "Event": proposed.title,
        "Now": when_in_words(ctx, event.entry),
        "Proposed": when_in_words(ctx, proposed),
        "Note": note,
    }
    return replace(
        about(ctx, "Propose another time for", event),
        destinations=(proposed.organizer,),
        fields=tuple((name, text) for name, text in fields.items() if text),
        fingerprint=str(fields),
    )


async def _proposal(ctx: Ctx, id: str, when: str, end: str) -> tuple[Occurrence, Entry, GraphServer | None]:
    """CalDAV has no way to propose a time, so it goes by mail."""
    event, by_server = await _invitation_named(ctx, id)
    calendar = await calendar_of(ctx, event.series)
    account = ctx.accounts.get(calendar.account) if calendar and by_server else None
    graph = GraphServer(ctx, account, account.graph) if account and account.graph else None
    if not (graph or await meetings.senders(ctx)):
        raise BadInput("Another time is proposed by mail, and Pulse has no mailbox.", meetings.ADD_ONE)
    start, _ = parse_start(ctx, when, moving=event.entry.start)
    proposed = replace(event.entry, start=start, end=parse_end(ctx, start, end, event.entry.length))
    return event, proposed.with_answer(event.series.me, TENTATIVE), graph


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Draft a mail to {who} with free times",
    claims=(Claim.FILE, Claim.OTHER),
    undo="submitted",
    shows=("duration", "days"),
)
async def find_time(
    ctx: Ctx,
    who: Who,
    duration: Annotated[str, Field(description="Such as 30m or 1h.")] = "",
    days: Annotated[str, Field(description="Such as next week or Friday.")] = "",
    subject: str = "",
) -> Result:
    """Find a time to meet somebody: drafts a mail that offers them the person's free slots. It sends nothing."""
    mailbox = ctx.provider_of(Mailbox)
    if not (mailbox and await mailbox.senders()):
        raise BadInput(
            "Pulse has no mailbox to draft in.",
            f"calendar_free lists free time. {meetings.ADD_ONE}",
            for_person=f"`pulse calendar free` lists free time. {meetings.ADD_ONE}",
        )
    to = await meetings.addresses_of(ctx, who)
    length = parse_duration(duration) if duration.strip() else ctx.settings.length
    slots = _spread(await free_slots(ctx, *parse_days(ctx, days), length, ctx.settings.hours))
    if not slots:
        raise BadInput(f"The person has no {in_words(length)} free then.", "Try other days, or a shorter time.")
    offered = [f"{each.start:%A} {each.start.day} {each.start:%B, %H:%M}–{each.end:%H:%M}" for each in slots]
    question = f"Could we find {in_words(length)} to meet? I am free at these times ({slots[0].start:%Z}):"
    body = "\n\n".join(["Hello,", question, "\n".join(f"- {each}" for each in offered), "Which suits you best?"])
    draft = await mailbox.draft(to, subject.strip() or "A time to meet", body)
    note = f"Kept draft {draft} to {', '.join(to)}, which offers {'; '.join(offered)}. It is not sent."
    value = {"note": note, "draft": draft, "slots": offered}
    return Result(value, note, hint=f"To send it: pulse mail send-draft {draft}")


def _spread(slots: list[Slot]) -> list[Slot]:
    """The longest of each day first, so that the offer covers several days."""
    longest: dict[date, Slot] = {}
    for slot in sorted(slots, key=lambda each: -each.minutes):
        longest.setdefault(slot.start.date(), slot)
    of_each_day = [longest[day] for day in sorted(longest)]
    chosen = [*of_each_day, *(each for each in slots if each not in of_each_day)][:MOST_OFFERED]
    return sorted(chosen, key=lambda each: each.start)
