"""What a new person sets up. Each step is tried for real, and one that fails leaves the settings as they were."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pulse_tui.app.pack_setup import on_trial
from pulse_tui.config import config_file
from pulse_tui.config.settings import Budget, Config, Provider, Search
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import count
from pulse_tui.formats.yaml_file import Appended
from pulse_tui.importers.importer import Importer
from pulse_tui.kernel.patrols import FOLLOWING
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.facts import Draft
from pulse_tui.net.download import Progress
from pulse_tui.net.web_search import WebSearch
from pulse_tui.patrol import service
from pulse_tui.sandbox.confinement import why_no_sandbox

Model = TypeVar("Model", bound=BaseModel)
OWN_SERVER = "server"
"""The provider's name for a server that the person gives by its address."""
TRIAL_QUERY = "encyclopedia"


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
        with on_trial(self._pulse, ("providers", provider), settings, {"api_key": key}):
            return await self.use_model(f"{provider}/{model}")

    async def use_search(self, provider: str, *, address: str = "", key: str = "") -> str:
        pulse = self._pulse
        settings = pulse.config().search.model_dump(mode="json", include={"engines", "region"}, exclude_defaults=True)
        settings["provider"] = provider
        if address:
            settings["base_url"] = address
        _checked(Search, settings)
        with on_trial(pulse, ("search",), settings, {"api_key": key}):
            found = await WebSearch(pulse.config().search, pulse.http, pulse.secrets, pulse.clock).find(TRIAL_QUERY)
            if not found.pages:
                raise PulseError(f"{found.service} found nothing for '{TRIAL_QUERY}'.", "Try again, or choose another.")
        return f"{found.service} answered. Pulse can now search the web."

    async def introduce(self, name: str, town: str) -> str:
        """Each is saved as a fact, where it is new. An empty one changes nothing."""
        memory = self._pulse.memory
        stated = {
            f"Is called {name}": (name, await memory.profile.name_fact()),
            f"Lives in {town}": (town, await memory.profile.town_fact()),
        }
        for text, (typed, known) in stated.items():
            if not typed or (known and known.value == typed):
                continue
            if known and known.is_all_of_it:
                await memory.edit(known.fact, text)
            else:
                await memory.facts.save(Draft(text, "typed in the first steps"))
        return ", ".join(filter(None, (name, town)))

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
            raise BadInput(f"Nothing was imported. {tally.problems[0]}", "Choose another folder, or skip this step.")
        if keep_up:
            await pulse.declare_patrols()
            await pulse.patrols.switch(FOLLOWING.name, True)
        skipped = f"; skipped {tally.skipped:,}" if tally.skipped else ""
        return f"Imported {count(tally.added, 'turn')}{skipped}."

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
            raise PulseError(
                f"{unit.file} was written, but did not start: {problem}", "Mend that, then run: pulse daemon install"
            )
        return "The daemon takes over when this window closes."


def _checked(model: type[Model], values: JsonObject) -> Model:
    """The complaint alone: the person never saw the file or the key that it would otherwise name."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise BadInput(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
