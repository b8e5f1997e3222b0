"""Whether Pulse can be left alone, judged without a model request."""

from __future__ import annotations

import shutil
from collections.abc import Mapping

from pulse_tui.actions.services import Services
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import count, file_size
from pulse_tui.llm.budget import WARN_AT, Budget
from pulse_tui.llm.endpoints import endpoint_of
from pulse_tui.patrol.records import Patrols
from pulse_tui.sdk.context import Check

LOW_DISK = 500_000_000
_EDIT = "Mend it with: pulse config edit"


async def probe(services: Services, budget: Budget, patrols: Patrols, broken_packs: Mapping[str, str]) -> list[Check]:
    config = services.config
    free = shutil.disk_usage(services.home.root).free
    config()
    space = f"{file_size(services.home.database.stat().st_size)} used, {file_size(free)} free"
    checks = [
        Check("configuration", "failed", str(config.problem), _EDIT)
        if config.problem
        else Check("configuration", "ok", str(config.path)),
        _warn_if(free < LOW_DISK, "storage", space, "Free some disk space."),
        _model(services),
        Check("resident", "ok", "running")
        if services.presence.resident_runs()
        else Check("resident", "warning", "none: scheduled work waits", "Open `pulse`, or run: pulse daemon install"),
    ]
    for each in await budget.allowances():
        if each.used or not each.in_tokens:
            checks.append(_warn_if(each.share >= WARN_AT, each.name, str(each), each.hint))
    checks += [Check("rules", "warning", problem, _EDIT) for problem in await _stray_rules(services)]
    checks += await _patrols(patrols)
    for name, problem in broken_packs.items():
        checks.append(Check(name, "failed", problem, f"Mend that, or run: pulse skills disable {name}"))
    return checks


def _warn_if(is_wrong: bool, name: str, detail: str, remedy: str) -> Check:
    return Check(name, "warning", detail, remedy) if is_wrong else Check(name, "ok", detail)


def _model(services: Services) -> Check:
    if not (names := services.models.names("chat")):
        return Check("model", "warning", "none is set up", "Choose one with /setup in the dashboard.")
    try:
        endpoint_of(names[0].partition("/")[0], services.config(), services.secrets)
    except PulseError as error:
        return Check("model", "failed", error.message, error.hint or _EDIT)
    return Check("model", "ok", ", ".join(names))


async def _patrols(patrols: Patrols) -> list[Check]:
    enabled = [each for each in await patrols.all() if each.enabled]
    paused = await patrols.paused()
    summary = f"{count(len(enabled), 'patrol')} enabled{', but paused' if paused else ''}"
    checks = [_warn_if(paused, "patrols", summary, "Run: pulse resume")]
    for each in enabled:
        if each.handover:
            checks.append(Check(each.name, "warning", each.handover, f"Then run: pulse patrols reset {each.name}"))
        elif each.failures:
            failed = f"failed {count(each.failures, 'time')}"
            checks.append(Check(each.name, "warning", failed, f"See why with: pulse patrols runs {each.name}"))
    return checks + [Check(name, "failed", problem, _EDIT) for name, problem in patrols.problems.items()]


async def _stray_rules(services: Services) -> list[str]:
    """A rule for a misspelt tool matches nothing. No MCP server is started to find out."""
    servers = tuple(
        f"{name}_" for name, (origin, _) in services.registry.own_descriptions().items() if origin == "server"
    )
    problems = []
    for name in {rule.tool for rule in services.config().rules if rule.tool and "*" not in rule.tool}:
        try:
            if not name.startswith(servers):
                await services.registry.tool(name)
        except PulseError as error:
            problems.append(str(error))
    return problems
