"""What a new person sets up. Each step is tried for real, and one that fails leaves the settings as they were."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pulse_tui.actions.records import Action, Status
from pulse_tui.config import config_file
from pulse_tui.config.home import replace_file
from pulse_tui.config.secrets import STORED
from pulse_tui.config.settings import Budget, Config, Provider
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import DESK
from pulse_tui.core.text import count
from pulse_tui.formats.yaml_file import Appended
from pulse_tui.importers import following
from pulse_tui.importers.importer import Importer
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.net.download import Progress
from pulse_tui.patrol import service
from pulse_tui.sandbox.confinement import why_no_sandbox
from pulse_tui.sdk.tool import Call

Model = TypeVar("Model", bound=BaseModel)
OWN_SERVER = "server"
"""The provider's name for a server that the person gives by its address."""
_BETWEEN_SOURCES = re.compile(r",\s+|，\s*|,?\s*(?<![^\s,])(?=https?://)")


class FirstSteps:
    """Each method returns a line that says what was done."""

    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse

    async def try_model(self, name: str) -> str:
        warning = await self._pulse.models.try_out(name, "setup")
        return f"{name} answers, and is now in use. {warning}".strip()

    async def use_model(self, name: str) -> str:
        said = await self.try_model(name)
        await self._pulse.model_choice.use(name)
        return said

    async def models_of_server(self, provider: str, address: str, key: str) -> list[str]:
        checked = _checked(Provider, {"base_url": address})
        return await self._pulse.model_choice.models_of(provider, key, checked.base_url or "")

    async def use_server(self, address: str, model: str, key: str, provider: str = OWN_SERVER) -> str:
        """Any server that speaks OpenAI's Chat Completions."""
        settings: JsonObject = {"kind": "openai-compatible", "base_url": address}
        _checked(Provider, settings)
        with self._on_trial(("providers", provider), settings, {"api_key": key}):
            return await self.use_model(f"{provider}/{model}")

    async def set_basics(self, zone: str, daily_budget: str) -> str:
        """What is left as it was is not written, so that the zone goes on following the system's."""
        config = self._pulse.config()
        changes = dict[tuple[str, ...], object]()
        if zone != str(config.zone):
            changes["timezone",] = _checked(Config, {"timezone": zone}).timezone
        try:
            dollars = Budget.model_validate({"daily_usd": daily_budget}).daily_usd
        except ValidationError:
            raise BadInput(f"'{daily_budget}' is not a budget.", "Give dollars a day, like 2 or 0.50.") from None
        if dollars != config.budget.daily_usd:
            changes["budget", "daily_usd"] = int(dollars) if dollars.is_integer() else dollars
        if changes:
            config_file.change(self._pulse.config.path, changes)
        return f"{self._pulse.config().zone}, ${dollars:g} a day."

    async def import_transcripts(self, places: Sequence[Path], progress: Progress, *, keep_up: bool) -> str:
        pulse = self._pulse
        tally = await Importer(pulse.db, pulse.secrets.redactor(), pulse.config().zone).read(places, progress)
        if tally.problems and not (tally.added or tally.known):
            raise BadInput(f"Nothing was imported. {tally.problems[0]}")
        if keep_up:
            await self._switch_on(following.PATROL.name)
        skipped = f"; skipped {tally.skipped:,}" if tally.skipped else ""
        return f"Imported {count(tally.added, 'turn')}{skipped}."

    async def follow_topic(self, name: str, sources: str) -> str:
        listed = [each.strip() for each in _BETWEEN_SOURCES.split(sources) if each.strip()]
        try:
            action = await self._call("intel_follow", topic=name, sources=listed)
        except BadInput as error:
            raise BadInput(str(error).replace("Add --sources with", "Give")) from None
        return f"It waits for your approval: {action.reason}" if action.status is Status.PENDING else action.summary

    async def add_mailbox(self, address: str, password: str, imap: str, smtp: str) -> str:
        name = re.sub(r"\W+", "-", address.lower()).strip("-")
        account = {key: value for key, value in {"address": address, "imap": imap, "smtp": smtp}.items() if value}
        await self._check_account(account)
        with self._on_trial(("packs", "mail", "accounts", name), account, {"password": password}):
            known = (await self._call("mail_accounts")).result
            was_refused = any(each["name"] == name and each["refused"] for each in known)
            try:
                fetched = await self._call("mail_sync", retry=was_refused)
            except BadInput as error:
                raise _login_failure(name, str(error)) from None
            if problem := next((each for each in fetched.result["problems"] if each.startswith(f"{name}: ")), None):
                raise _login_failure(name, problem)
        await self._switch_on("mail.watch")
        return f"{address}: {fetched.summary}"

    async def _check_account(self, account: Mapping[str, str]) -> None:
        settings = (await self._pulse.registry.skill("mail")).pack.settings
        try:
            settings.model_validate({"accounts": {"new": {**account, "password": "given"}}})
        except ValidationError as error:
            field = next(iter(error.errors()[0]["loc"][2:]), None)
            if field is None:
                raise BadInput("Pulse does not know that provider.", "Give its IMAP and SMTP servers.") from None
            wanted = "a mail address" if field == "address" else "a server, like mail.example.org:993"
            raise BadInput(f"'{account[str(field)]}' is not {wanted}.") from None
        if "smtp" in account and "imap" not in account:
            raise BadInput("Give the IMAP server too.")

    async def can_confine_commands(self) -> bool:
        """Whether there is a sandbox that commands do not use yet."""
        return not self._pulse.config().confines_commands and not await asyncio.to_thread(why_no_sandbox)

    async def confine_commands(self) -> str:
        if reason := await asyncio.to_thread(why_no_sandbox):
            raise BadInput(f"There is no sandbox here: {reason}.", "`pulse doctor` gives the remedy.")
        if not self._pulse.config().confines_commands:
            rule = {"decision": "allow", "tool": "run_command", "sandbox": True}
            config_file.change(self._pulse.config.path, {("rules",): Appended(rule)})
        return "Commands now run in the sandbox, without asking."

    async def install_daemon(self) -> str:
        home = self._pulse.home
        unit = service.service_for(home)
        if problem := await asyncio.to_thread(service.install, home, unit, start=True):
            raise PulseError(f"{unit.file} was written, but did not start: {problem}")
        return "The daemon takes over when this window closes."

    @contextmanager
    def _on_trial(
        self, key: tuple[str, ...], settings: Mapping[str, object], secrets: Mapping[str, str]
    ) -> Iterator[None]:
        """Write a section of the configuration, with its secrets by name only. Put all back if the block fails."""
        file = self._pulse.config.path
        store = self._pulse.secrets
        names = {field: f"{key[-1]}-{field}" for field, value in secrets.items() if value}
        text_before = file.read_bytes() if file.exists() else b""
        secrets_before = {name: store.stored(name) for name in names.values()}
        try:
            for field, name in names.items():
                store.store(name, secrets[field])
            config_file.change(file, {key: {**settings, **{field: STORED + name for field, name in names.items()}}})
            yield
        except BaseException:
            replace_file(file, text_before, mode=0o600)
            for name, value in secrets_before.items():
                if value is None:
                    store.remove(name)
                else:
                    store.store(name, value)
            raise

    async def _switch_on(self, patrol: str) -> None:
        await self._pulse.declare_patrols()
        await self._pulse.patrols.switch(patrol, True)

    async def _call(self, tool: str, **arguments: object) -> Action:
        action = await self._pulse.gate.submit(Call(tool, arguments), Caller(DESK, typed=True))
        if action.status not in (Status.DONE, Status.PENDING):
            raise BadInput(action.receipt)
        return action


def _checked(model: type[Model], values: JsonObject) -> Model:
    """The complaint alone: the person never saw the file or the key that it would otherwise name."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise BadInput(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _login_failure(account: str, problems: str) -> BadInput:
    """Without the account's name before it, or the shell command after it."""
    return BadInput(problems.rpartition(f"{account}: ")[2].partition(" Then run:")[0])
