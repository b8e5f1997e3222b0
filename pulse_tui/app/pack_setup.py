"""Running the setup forms that packs declare, and trying settings out."""

from __future__ import annotations

import os
import shlex
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.records import Status
from pulse_tui.actions.registry import Skill
from pulse_tui.config import config_file
from pulse_tui.config.home import replace_file
from pulse_tui.config.secrets import STORED
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.origin import DESK
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.context import Receipt
from pulse_tui.sdk.setup import SetupForm
from pulse_tui.sdk.tool import Call

_PERSON = Caller(DESK, typed=True)


class PackSetup:
    """The SDK's Setup, made of the real parts."""

    def __init__(self, pulse: Pulse, skill: Skill) -> None:
        self._pulse = pulse
        self._skill = skill

    def context(self) -> LiveContext:
        return self._pulse.gate.context(self._skill.pack, _PERSON)

    def path_in(self, text: str) -> Path:
        names = [text.strip(), text.strip().strip("'\"")]
        with suppress(ValueError):  # a bare path may hold one quotation mark
            names.append(" ".join(shlex.split(text)))
        paths = [Path(os.path.abspath(os.path.expanduser(name))) for name in names]
        return next(filter(os.path.exists, paths), paths[1])

    async def call(self, call: Call) -> Receipt:
        action = await self._pulse.gate.submit(call, _PERSON)
        if action.status is not Status.DONE and not action.status.is_open:
            raise BadInput(action.receipt)
        summary = f"It waits for your approval: {action.reason}" if action.status is Status.PENDING else action.outcome
        return Receipt(action.id, action.tool, action.status, action.result, summary)

    def trying(
        self, key: Sequence[str], settings: Mapping[str, object], secrets: Mapping[str, str] | None = None
    ) -> AbstractContextManager[None]:
        return on_trial(self._pulse, ("packs", self._skill.pack.name, *key), settings, secrets or {})

    async def start(self, patrol: str) -> None:
        await self._pulse.patrols.switch(await self._declared(patrol), True)

    async def run(self, patrol: str) -> None:
        await self._pulse.scheduler.run_now(await self._declared(patrol))

    async def _declared(self, patrol: str) -> str:
        name = f"{self._skill.name}.{patrol}"
        await self._pulse.declare_patrol(name)
        return name


async def setup_forms(pulse: Pulse) -> list[tuple[SetupForm, Callable[..., Awaitable[str]]]]:
    """Of dormant packs too. Each comes with the function that takes its fields' texts."""
    skills, _ = await pulse.packs.load_all()
    return [(form, partial(form.function, PackSetup(pulse, skill))) for skill in skills for form in skill.pack.forms]


@contextmanager
def on_trial(
    pulse: Pulse, key: tuple[str, ...], settings: Mapping[str, object], secrets: Mapping[str, str]
) -> Iterator[None]:
    """Write a section of the configuration, with its secrets by name only. Put all back if the block fails."""
    file = pulse.config.path
    store = pulse.secrets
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
