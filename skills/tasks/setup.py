"""Switching loose ends on without a mailbox, and the sample tasks."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from pulse_tui.sdk import BadInput, FormField, Mailbox, Pack, Samples, Setup, count

from .loose_ends import asking, offers
from .loose_ends.finding import LOOK_BACK
from .loose_ends.offers import Kind, Offer, State
from .settings import Ctx
from .tools.editing import add, done

_SAMPLE_LOOSE_ENDS = (
    (Kind.PROMISE, "Send Anna the allotment photos", "send you the photos"),
    (Kind.QUESTION, "Ask Ridge Roofing again about the gutter", "Could you come and look at it"),
)

part = Pack()


@part.setup(
    "Follow up loose ends",
    about="promises, and unanswered questions",
    intro="Your model reads what you write in chat and in sent mail, once. Pulse offers tasks, and adds none unasked.",
    fields=[FormField("Days to wait for an answer", "3")],
)
async def follow_up(setup: Setup, days: str) -> str:
    if not (days.isdecimal() and 1 <= int(days) <= 60):
        raise BadInput(f"'{days}' is not a number of days from 1 to 60.", "Write it like 3.")
    others = setup.context().settings.model_dump(mode="json", exclude_unset=True)
    with setup.trying((), others | {"unanswered_after": f"{int(days)}d"}):
        await setup.start("loose_ends")
    return f"Promises, and questions with no answer after {count(int(days), 'day')}, will be offered on Today."


@part.sample
async def sample(samples: Samples) -> None:
    await samples.call(add("File the tax form", due="today", priority="high", remind="off"))
    await samples.call(add("Return Tom's ladder", due="today", remind="off"))
    await samples.call(add("Book a table for Sunday", due="in 3 days", remind="off"))
    await samples.call(add("Get a quote for the shed roof", waiting_for="the roofer"))
    for item in ("Oat milk", "Bean seeds"):
        await samples.call(add(item, list="Shopping"))
    await samples.call(add("Renew the library card"))
    await samples.call(done("Renew the library card"))
    await _add_sample_loose_ends(samples.context())


async def _add_sample_loose_ends(ctx: Ctx) -> None:
    """The demo may have no model to find them, so they are looked up in the sample mail by their words."""
    now = ctx.now()
    in_chat = Offer(
        kind=Kind.PROMISE,
        text="Lend Tom the hedge trimmer",
        quote="I told Tom he can have the hedge trimmer at the weekend.",
        said_at=now - timedelta(days=1),
        state=State.OFFERED,
        offered_at=now,
    )
    mailbox = ctx.provider_of(Mailbox)
    for mail in await mailbox.sent(after=0, since=now - LOOK_BACK, limit=20) if mailbox else ():
        for kind, text, words in _SAMPLE_LOOSE_ENDS:
            if quote := asking.quotation(words, mail.words):
                offer = replace(in_chat, kind=kind, text=text, quote=quote, said_at=mail.time)
                await offers.add(ctx, replace(offer, party=mail.party, link=str(mail.ref)))
    await offers.add(ctx, in_chat)
