"""Memory, as a model reaches it. Nothing here can confirm on the person's behalf."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.conversations.transcript import PartKind, Transcript
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import CHAT, SHELL
from pulse_tui.core.text import excerpt
from pulse_tui.memory.facts import Category, Draft, Fact, Layer, Scope, Standing
from pulse_tui.memory.search import Hit
from pulse_tui.memory.soul import Change
from pulse_tui.memory.summaries import delete_facts
from pulse_tui.memory.topics import Topic, topic_of
from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NumberOrWords, Pack, Result
from pulse_tui.timing.periods import parse_period, window
from pulse_tui.tools.withholding import Withheld

core = Pack()
pack = Pack()
skill = Skill.built_in(
    "memory",
    pack,
    "Get a memory's id from memory_search. Edit what has changed, archive what no longer matters, and forget only "
    "what the person wants erased for good.",
)
_CHANGE = {
    "applied": "Applied",
    "queued": "Not applied yet: it waits for the person",
    "refused": "Not applied: only the person may change this",
}


class _Facts:
    name = "facts"

    async def state(self, ctx: LiveContext, key: int) -> str | None:
        try:
            fact = await ctx.services.memory.facts.get(key)
        except NotFound:
            return None
        return f"{fact.status} {fact.layer} {fact.confirmations} {fact.replaced_by}"

    async def put_back(self, ctx: LiveContext, key: int, state: str | None) -> None:
        """A new fact goes, and those that it replaced hold again. An archived one holds again."""
        facts = ctx.services.memory.facts
        if state is not None:
            await facts.reopen(key)
            return
        for replaced in await facts.replaced_by(await facts.get(key)):
            await facts.reopen(replaced.id)
        await delete_facts(ctx.db, [key])
        await ctx.db.emit(EventKind.MEMORY_CLOSED, fact=key)


_FACTS = _Facts()


def _speaks_for_the_person(ctx: LiveContext) -> bool:
    if ctx.caller.outside:
        return False
    if (client := ctx.caller.mcp_client) is not None:
        return ctx.config.client(client).trusted
    return ctx.caller.origin in (CHAT, SHELL)


@core.tool(effect=Effect.READ, title="Search memory for {query}", time_limit="10m", shows=())
async def memory_search(
    ctx: LiveContext, query: str, since: str = "", until: str = "", as_of: str = "", neighbours: bool = False
) -> Result:
    """Search what the person has told you before. Not for files, mail or the web."""
    now = ctx.now()
    own = await Transcript(ctx.db).of_run(ctx.caller.run or 0)
    moment = parse_period(as_of, now, ctx.zone).end if as_of else None
    wanted = 10 if ctx.caller.mcp_client is None else 40  # some may be withheld
    found = await ctx.services.memory.search.find(
        query, wanted, within=window(now, ctx.zone, since, until), as_of=moment
    )
    hits = [hit for hit in found.hits if hit.kind != "turn" or hit.id not in [entry.id for entry in own]]
    withheld = await Withheld.of(ctx)
    hits = (await withheld.passed(hits, query))[:8]
    marked = any(hit.outside for hit in hits)
    rows = []
    for hit in hits:
        row = _shown(ctx, hit)
        if neighbours and hit.kind == "turn":
            around = [each for each in await Transcript(ctx.db).around(hit.id) if not withheld.turn(each)]
            row["around"] = [f"{each.speaker or each.role}: {excerpt(each.text, 300)}" for each in around]
            marked = marked or await Transcript(ctx.db).any_outside([each.id for each in around])
        rows.append(row)
    return Result(
        {"hits": rows} | ({"notice": found.notice} if found.notice else {}), outside="memory" if marked else ""
    )


def _shown(ctx: LiveContext, hit: Hit) -> JsonObject:
    return {
        "memory" if hit.kind == "fact" else "turn": hit.id,
        "date": f"{hit.time.astimezone(ctx.zone):%F}",
        "source": hit.source,
        "text": excerpt(hit.text, 700),
    }


@core.tool(
    effect=Effect.STORE, silences=False, title="Remember: {text}", claims=Claim.MEMORY, undo=_FACTS, shows=("kind",)
)
async def memory_save(
    ctx: LiveContext,
    text: Annotated[str, Field(description="What the person said about themselves.")],
    kind: Literal["told", "inferred", "correction"] = "told",
    category: Category = "other",
    private: bool = False,
) -> Result:
    """Save one lasting fact about the person, with its units. kind: told (they said it), inferred (your guess), or
    correction (a rule for how you should behave). Not for tasks: use remind."""
    memory = ctx.services.memory
    caller = ctx.caller
    asked = next((each for each in await Transcript(ctx.db).of_run(caller.run or 0) if each.role == "user"), None)
    turn = asked.id if asked else None
    if asked and any(part.kind == PartKind.TIME and part.text == f"[Pulse] {text.strip()}" for part in asked.context):
        raise BadInput(
            "That is Pulse's own line about the time.", f"Save what the person said: {excerpt(asked.text, 200)}"
        )
    doubtful = not _speaks_for_the_person(ctx)
    if kind == "correction":
        return await _corrected(ctx, text, doubtful)
    source = str(caller.origin)
    if caller.outside and caller.run:
        source += f", after reading {', '.join(caller.outside[-3:])}"
    draft = Draft(text, source, category=category, message=turn, outside=bool(caller.outside), private=private)
    is_plain = draft.namespace != "reflective" or (category == "identity" and topic_of(text) is Topic.NAME)
    confirmed = kind == "told" and not doubtful and is_plain
    newest = await memory.facts.last_id()
    return await _saved(ctx, await memory.remember(draft, caller, confirmed=confirmed), newest)


async def _corrected(ctx: LiveContext, text: str, doubtful: bool) -> Result:
    """The rule becomes a preference, and the reply that prompted it is rated bad."""
    memory = ctx.services.memory
    caller = ctx.caller
    rule = ctx.services.secrets.redact(text)
    if caller.conversation and not doubtful:
        reply = await memory.feedback.last_reply(caller.conversation, caller.run)
        if reply:
            await memory.feedback.record(reply, good=False, note=rule)
    reason = f"A correction in {caller.origin}."
    return _changed(await memory.soul.propose("preference", "preferences", rule, reason, doubtful=doubtful))


async def _saved(ctx: LiveContext, fact: Fact | None, newest_before: int) -> Result:
    if fact and fact.id > newest_before:  # saying a known fact again changes nothing that could be taken back
        ctx.created(_FACTS, fact.id)
    if fact is None or fact.status not in (Standing.ACTIVE, Standing.INBOX):
        refusal = "Not saved: the person has put this away before."
        return Result(refusal, "Not saved: it was put away before", without_effect=True)
    if fact.status is Standing.INBOX:
        note = "Not saved yet: it waits in the inbox until the person keeps it."
        return Result(
            {"id": fact.id, "status": fact.status, "note": note},
            f"Suggested: {fact.text}",
            hint=f"(ctrl+t or `pulse memory keep {fact.id}` keeps it)",
            without_effect=True,
        )
    replaced = await ctx.services.memory.facts.replaced_by(fact)
    withheld = await Withheld.of(ctx)
    shown = [each.text for each in replaced if not (each.outside or each.private) and not await withheld.fact(each)]
    extra = {"replaces": shown} if shown and fact.confirmations == 1 else {}
    hint = "(private: it is sent only when you ask for it)" if fact.private else ""
    return Result({"id": fact.id, "status": "saved", **extra}, f"Saved: {fact.text}", hint=hint)


def _changed(change: Change) -> Result:
    said = _CHANGE.get(change.status, "Not applied: the person turned this down before")
    return Result(
        {"change": change.id, "status": said},
        f"{said}: {change.after or change.before}",
        hint="(see Memory (F3) or `pulse soul`)" if change.status == "queued" else "",
        without_effect=change.status != "applied",
    )


@pack.tool(effect=Effect.READ, title="Read memory {id}")
async def record(ctx: LiveContext, id: int) -> Result:
    """One memory with its source, strength and earlier versions. Not for finding one: use memory_search."""
    found = await ctx.services.memory.provenance(id)
    withheld = await Withheld.of(ctx)
    await _require_shared(withheld, found.fact)
    found = replace(found, history=[each for each in found.history if not await withheld.fact(each)])
    said_outside = await Transcript(ctx.db).any_outside([found.fact.message or 0])
    marked = said_outside or any(each.outside for each in (found.fact, *found.history))
    return Result(found, outside="memory" if marked else "")


@pack.tool(effect=Effect.STORE, silences=True, title="Change memory {id} to: {text}", claims=Claim.MEMORY, undo=_FACTS)
async def edit(ctx: LiveContext, id: int, text: str) -> Result:
    """Replace a memory's text, keeping the old one as history. Not for a new fact: use memory_save."""
    memory = ctx.services.memory
    old = await _active(ctx, id)
    text = ctx.services.secrets.redact(text)
    if old.layer is Layer.CORE:
        return _changed(
            await memory.soul.propose(_kind_of(old), old.holder, text, f"Asked for in {ctx.caller.origin}.", id)
        )
    newest = await memory.facts.last_id()
    return await _saved(ctx, await memory.facts.edit(id, text, f"edited in {ctx.caller.origin}"), newest)


@pack.tool(effect=Effect.STORE, silences=True, title="Archive memory {id}", claims=Claim.MEMORY, undo=_FACTS)
async def archive(ctx: LiveContext, id: int) -> Result:
    """Stop using a memory, keeping it in the history. Not for erasing: use memory_forget."""
    memory = ctx.services.memory
    old = await _active(ctx, id)
    if old.layer is Layer.CORE:
        return _changed(
            await memory.soul.propose(_kind_of(old), old.holder, "", f"Asked for in {ctx.caller.origin}.", id)
        )
    await ctx.changing(_FACTS, id)
    return Result("Archived.", f"Archived: {(await memory.facts.archive(id)).text}")


@edit.inspect
@archive.inspect
async def _changing(ctx: LiveContext, id: int) -> Intent:
    old = await _active(ctx, id)
    own_word = old.namespace == "reflective" or old.outside or not _speaks_for_the_person(ctx)
    return Intent(
        preview=f"-{old.text}",
        revision_keys=(str(id),),
        must_ask="this change needs your own confirmation" if own_word else "",
    )


async def _require_shared(withheld: Withheld, fact: Fact) -> None:
    if await withheld.fact(fact):
        raise BadInput(f"Memory {fact.id} is not shared with this client.", "Ask the person instead.")


async def _active(ctx: LiveContext, fact: int) -> Fact:
    found = await ctx.services.memory.facts.get(fact)
    await _require_shared(await Withheld.of(ctx), found)
    if found.status is not Standing.ACTIVE:
        raise BadInput(f"Memory {fact} is not in use ({found.status}).", "Only the person can bring it back.")
    return found


class _Marks:
    name = "marks"

    async def state(self, ctx: LiveContext, key: int) -> list[bool] | None:
        found = await ctx.services.memory.facts.select("WHERE id = ?", key)
        return [found[0].pinned, found[0].private] if found else None

    async def put_back(self, ctx: LiveContext, key: int, state: list[bool]) -> None:
        pinned, private = state
        await ctx.services.memory.facts.set_private(key, private)
        await ctx.services.memory.facts.set_pinned(key, pinned)


_MARKS = _Marks()


@pack.tool(effect=Effect.STORE, silences=True, title="Pin the memory {fact}", claims=Claim.MEMORY, undo=_MARKS)
async def pin(ctx: LiveContext, fact: NumberOrWords) -> Result:
    """Keep a saved memory in every prompt. Not for a new fact: use memory_save."""
    pinned = await ctx.services.memory.profile.pin(await _to_mark(ctx, fact))
    return Result({"id": pinned.id}, f"Pinned: {pinned.text}")


@pack.tool(effect=Effect.STORE, silences=True, title="Unpin the memory {fact}", claims=Claim.MEMORY, undo=_MARKS)
async def unpin(ctx: LiveContext, fact: NumberOrWords) -> Result:
    """Take the pin off a memory. It stays saved."""
    unpinned = await ctx.services.memory.facts.set_pinned(await _to_mark(ctx, fact), False)
    return Result({"id": unpinned.id}, f"Unpinned memory {unpinned.id}.")


@pack.tool(effect=Effect.STORE, silences=True, title="Make the memory {fact} private", claims=Claim.MEMORY, undo=_MARKS)
async def private(ctx: LiveContext, fact: NumberOrWords) -> Result:
    """Keep a saved memory out of prompts unless the person asks for it. Not for erasing it."""
    marked = await ctx.services.memory.facts.set_private(await _to_mark(ctx, fact), True)
    return Result({"id": marked.id}, f"Memory {marked.id} is now private: it is sent only when asked for.")


@pin.inspect
@unpin.inspect
@private.inspect
async def _marking(ctx: LiveContext) -> Intent:
    return Intent(must_ask="" if _speaks_for_the_person(ctx) else "this change needs your own confirmation")


async def _to_mark(ctx: LiveContext, fact: int | str) -> int:
    if isinstance(fact, str):
        own = await ctx.services.memory.facts.with_status(Standing.ACTIVE)
        texts = {each.id: each.text for each in own if not each.outside}
        fitting = ctx.named(fact, texts, generic="memory fact user person 记忆")
        if not fitting:
            raise NotFound(
                f"No saved memory has the words '{fact}'.",
                "Find it with memory_search, or save it first.",
                for_person="Find it with `pulse memory search`, or save it first.",
            )
        if len(fitting) > 1:
            raise BadInput(f"'{fact}' fits memories {', '.join(map(str, fitting[:8]))}.", "Give the id of one.")
        fact = fitting[0]
    await ctx.changing(_MARKS, (await _active(ctx, fact)).id)
    return fact


def _kind_of(fact: Fact) -> Literal["belief", "preference"]:
    return "belief" if fact.holder == "soul" else "preference"


@pack.tool(effect=Effect.DESTROY, title="Forget for good", time_limit=None, claims=Claim.MEMORY, shows=("id", "topic"))
async def forget(ctx: LiveContext, id: int | None = None, conversation: int | None = None, topic: str = "") -> Result:
    """Erase one memory, one conversation, or everything that mentions a topic, for good. Not for what has only
    changed: use memory_edit."""
    forgetting = ctx.services.forgetting
    plan = await forgetting.plan(_unless_a_topic(ctx, id, topic), conversation, topic)
    erased = (await forgetting.erase(plan)).without_names(plan.shows)
    return Result(str(erased), " ".join(str(erased).split()), "file names" if erased.files or erased.unsearched else "")


def _unless_a_topic(ctx: LiveContext, id: int | None, topic: str) -> int | None:
    """A small model gives the topic and also one memory of it. The approval shows all that would go."""
    return None if topic and ctx.by_model else id


@forget.inspect
async def _forgetting(ctx: LiveContext, id: int | None, conversation: int | None, topic: str) -> Intent:
    if conversation is not None and conversation == ctx.caller.conversation:
        raise BadInput(
            "A conversation cannot erase itself.",
            f"The person can run: pulse memory forget --conversation {conversation}",
        )
    plan = await ctx.services.forgetting.plan(_unless_a_topic(ctx, id, topic), conversation, topic)
    return Intent(
        preview=plan.preview,
        fingerprint=str([*(fact.id for fact in plan.facts), len(plan.pack_rows)]),
        must_ask="it erases for good",
    )


@pack.tool(effect=Effect.STORE, silences=False, title="Note: {text}", claims=())
async def note(ctx: LiveContext, text: str, scope: Literal["turn", "run", "conversation"] = "run") -> list[str]:
    """Keep a working note that survives compaction, and get all such notes back. Not for facts about the person."""
    caller = ctx.caller
    memory = ctx.services.memory
    if not caller.conversation:
        raise BadInput("Working notes belong to a conversation.", "To keep a fact, run: pulse memory add TEXT")
    holder = str(caller.conversation if scope == "conversation" else caller.run)
    await memory.facts.save(
        Draft(text[:500], caller.origin, Layer.OPERATIONAL, Scope(scope), holder, outside=bool(caller.outside))
    )
    return [each.text for each in await memory.summaries.notes(caller.conversation)]
