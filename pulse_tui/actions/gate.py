"""The one way in which a tool runs: validate, decide, record, execute."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace

from pydantic_core import to_jsonable_python

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import attempt, redacted
from pulse_tui.actions.inspection import Inspected, inspect
from pulse_tui.actions.permissions import Permissions
from pulse_tui.actions.records import Action, ActionLog, Status
from pulse_tui.actions.services import Services
from pulse_tui.actions.steering import is_as_shown
from pulse_tui.actions.withdrawing import Withdrawals, revision_digests
from pulse_tui.conversations.records import Conversations
from pulse_tui.core.clock import start_of_day
from pulse_tui.core.effects import Caller, Decision, Effect
from pulse_tui.core.errors import BadInput, PulseError, describe
from pulse_tui.safety.addresses import same_page
from pulse_tui.safety.policy import Verdict, decide
from pulse_tui.safety.rules import Proposal
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.tool import Call, Result
from pulse_tui.store.notifications import Outbox

USE_TOOL = "use_tool"
MOST_DETOURS = 8
_STATUS = {Decision.ALLOW: Status.APPROVED, Decision.ASK: Status.PENDING, Decision.DENY: Status.DENIED}


class Gate:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self.log = ActionLog(services.db)

    def context(self, pack: Pack, caller: Caller) -> LiveContext:
        return LiveContext(self._services, self.submit, pack, caller)

    async def submit(self, call: Call, caller: Caller, dedupe: str | None = None, links: Sequence[str] = ()) -> Action:
        """Raises BadInput, and records nothing, for an unknown tool or arguments that do not fit it.

        `links` stood verbatim in what a tool has read so far, which its conversation does not know yet.
        """
        call = await self.unwrapped(call)
        seen = await self.inspect(call, caller)
        if same_page(seen.intent.url) in map(same_page, links):
            seen = replace(seen, intent=replace(seen.intent, url=""))  # nobody composed it
        async with self._db.transaction():
            if earlier := await self.log.select("WHERE dedupe = ? ORDER BY id DESC LIMIT 1", dedupe):
                return earlier[0]
            action = await self.record(call, caller, seen, dedupe)
            await Withdrawals(self._services).replace_revised(action, caller)
        return await self.execute(action) if action.status is Status.APPROVED else action

    def reading_context(self, pack: Pack, caller: Caller) -> LiveContext:
        """For code that runs because the person is looking at something, and so must start nothing."""

        async def refuse(call: Call, _caller: Caller, _dedupe: str | None, _links: Sequence[str]) -> Action:
            raise BadInput(f"{call.tool} cannot be called while something is only being shown.")

        return LiveContext(self._services, refuse, pack, caller)

    async def peek(self, call: Call, caller: Caller) -> object:
        """What a call that only reads returns, for the person's own screen. The rules hold, and nothing is recorded."""
        tool = await self._services.registry.tool(call.tool)
        context = self.reading_context(tool.pack, caller)
        seen = await inspect(tool, call.arguments, context)
        if seen.failure:
            raise BadInput(seen.failure)
        if seen.effect is not Effect.READ:
            raise BadInput(f"{call.tool} does more than read, so it is not run unasked.")
        verdict = await self._verdict(call, caller, seen)
        if verdict.decision is not Decision.ALLOW:
            raise BadInput(f"Not shown: {verdict.reason}.", "Change that under 'rules' in the configuration.")
        async with asyncio.timeout(tool.time_limit.total_seconds() if tool.time_limit else None):
            returned = await tool.function(context, **seen.values)
        value = returned.value if isinstance(returned, Result) else returned
        return redacted(to_jsonable_python(value, fallback=str, bytes_mode="base64"), self._services.secrets)

    async def inspect(self, call: Call, caller: Caller) -> Inspected:
        tool = await self._services.registry.tool(call.tool)
        await self._services.registry.folders.wake(tool.pack.name)
        seen = await inspect(tool, call.arguments, self.context(tool.pack, caller))
        return replace(seen, claims=tool.claims)

    async def record(self, call: Call, caller: Caller, seen: Inspected, dedupe: str | None, ask: str = "") -> Action:
        """Decide and store, in the caller's transaction, so that daily counts hold across processes.

        `ask` is a reason to ask even if the policy would allow it.
        """
        verdict = await self._verdict(call, caller, seen)
        intent = seen.intent
        if ask and verdict.decision is not Decision.DENY:
            verdict = Verdict(Decision.ASK, verdict.rule, "; ".join(filter(None, (ask, verdict.reason))))
        status = Status.FAILED if seen.failure and verdict.decision is not Decision.DENY else _STATUS[verdict.decision]
        arguments = json.dumps(call.arguments, sort_keys=True, ensure_ascii=False)
        now = self._db.clock.now()
        same = "WHERE status = 'pending' AND tool = ? AND arguments = ? AND fingerprint = ? AND expires_at > ?"
        if status is Status.PENDING and (
            twins := await self.log.select(same, call.tool, arguments, intent.fingerprint, now)
        ):
            await self.log.join(twins[0].id, caller)
            shared = twins[0].shared or twins[0].caller.conversation != caller.conversation
            await self._db.update("actions", twins[0].id, dedupe=twins[0].dedupe or dedupe, shared=shared)
            return twins[0]
        receipt = {Status.FAILED: seen.failure, Status.DENIED: f"Denied: {verdict.reason}."}.get(status, "")
        shown: dict[str, object] = {
            "title": intent.title,
            "destinations": intent.destinations,
            "preview": intent.preview,
            "fields": intent.fields,
            "arguments": arguments,
            "receipt": receipt,
        }
        action = await self.log.insert(
            caller,
            **(shown if status.is_open else redacted(shown, self._services.secrets)),
            tool=call.tool,
            effect=seen.effect,
            fingerprint=intent.fingerprint,
            revision_keys=revision_digests(call.tool, intent),
            dedupe=dedupe,
            bad_input=seen.bad_input,
            claims=None if seen.claims is None else sorted(seen.claims),
            status=status,
            rule=verdict.rule,
            reason=verdict.reason,
            owner=self._services.presence.me if status is Status.APPROVED else None,
            expires_at=now + self._services.config().approvals.expire_after if status.is_open else None,
        )
        if status is Status.PENDING and caller.patrol:
            await Outbox(self._db).add(action.outcome, "approvals", action=action.id)
        return action

    async def execute(self, action: Action, detours: int = 0) -> Action:
        """Run an approved action, if this process can and no other has claimed it."""
        presence = self._services.presence
        call = Call(action.tool, action.arguments)
        try:
            tool = await self._services.registry.tool(action.tool)
            if tool.needs_resident and not presence.is_resident:
                await self._db.write("UPDATE actions SET owner = NULL WHERE id = ? AND status = 'approved'", action.id)
                return await self.log.get(action.id)
            seen = await self.inspect(call, action.caller)
        except PulseError as error:
            return await self.log.move(action, Status.FAILED, receipt=describe(error)) or await self.log.get(action.id)
        if doubt := await self._doubt(action, seen):
            return await self._ask_again(action, call, seen, doubt)
        # Commit the claim first: a crash must never repeat a send.
        claimed = await self.log.move(action, Status.RUNNING, owner=presence.me, started_at=self._db.clock.now())
        context = self.context(tool.pack, action.caller)
        if action.effect is Effect.SEND:
            context.approved_recipients = action.destinations
        instead = claimed and await attempt(claimed, tool, seen, context)
        if not instead or detours == MOST_DETOURS:
            return await self.log.get(action.id)
        seen = await self.inspect(instead, action.caller)
        async with self._db.transaction():
            follower = await self.record(instead, action.caller, seen, action.dedupe)
            await self.log.hand_on(action, follower)
        return await self.execute(follower, detours + 1) if follower.status is Status.APPROVED else follower

    async def _doubt(self, action: Action, seen: Inspected) -> str:
        """Why what was approved is no longer what would run."""
        verdict = await self._verdict(Call(action.tool, action.arguments), action.caller, seen)
        if seen.failure or verdict.decision is Decision.DENY:
            return seen.failure or verdict.reason
        same_state = is_as_shown(action.fingerprint, seen.intent.fingerprint)
        if not (same_state and seen.intent.destinations == action.destinations and seen.effect is action.effect):
            return "what it acts on has changed since it was first shown"
        has_waited = action.owner != self._services.presence.me
        # Its own rule may ask by now, and so may its tool, only because their daily counts include this very action.
        has_lost_its_rule = verdict.decision is Decision.ASK and verdict.rule not in (action.rule, "guard")
        if has_waited and has_lost_its_rule and not action.decided_by:
            return "the rules that let it through have changed while it waited"
        return ""

    async def _ask_again(self, action: Action, call: Call, seen: Inspected, doubt: str) -> Action:
        async with self._db.transaction():
            if not await self.log.move(action, Status.EXPIRED, receipt=f"Not run: {doubt}"):
                return await self.log.settled(action.id)
            fresh = await self.record(call, action.caller, seen, action.dedupe, ask=doubt)
            await self.log.hand_on(action, fresh)
            return fresh

    async def _verdict(self, call: Call, caller: Caller, seen: Inspected) -> Verdict:
        config = self._services.config()
        url = seen.intent.url
        known = caller.typed or not url or await Conversations(self._db).has_link(caller.conversation, same_page(url))
        denials = await self.log.of_run(caller.run) if caller.run and seen.effect.risky else []
        denied = any(
            each.status is Status.DENIED and each.effect is seen.effect and not each.replaced_by for each in denials
        )
        rules = await Permissions(self._db).with_rules(config)
        today = start_of_day(self._db.clock.now(), config.zone)
        sql = "SELECT count(*) FROM actions WHERE rule = ? AND created_at >= ? AND reason = ''"
        used = {rule.name: await self._db.value(sql, rule.name, today) for rule in rules if rule.per_day}
        proposal = Proposal(call.tool, seen.effect, caller, seen.intent, not known, denied, call.approved_recipients)
        try:
            return decide(proposal, rules, used)
        except Exception as error:
            return Verdict(Decision.ASK, "guard", f"the rules could not be applied ({describe(error)})")

    async def unwrapped(self, call: Call) -> Call:
        """The rules and the log see the tool that `use_tool` names, and never the wrapper."""
        if call.tool != USE_TOOL:
            return call
        inner = (await self._services.registry.tool(USE_TOOL)).validated(call.arguments)
        if inner["name"] == USE_TOOL:
            raise BadInput("use_tool cannot call itself.")
        return Call(inner["name"], inner["arguments"])
