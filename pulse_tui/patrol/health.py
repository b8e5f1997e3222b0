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


async def probe(services: Services, budget: Budget, patrols: Patrols, broken_packs: Mapping[str, str]) -> list[Check]:
    config, free = services.config, shutil.disk_usage(services.home.root).free
    config()
    size, resident = services.home.database.stat().st_size, services.presence.resident_runs()
    checks = [
        Check("configuration", "failed" if config.problem else "ok", str(config.problem or config.path)),
        Check("storage", "warning" if free < LOW_DISK else "ok", f"{file_size(size)} used, {file_size(free)} free"),
        _model(services),
        Check("resident", "ok" if resident else "warning", "running" if resident else "none: scheduled work waits"),
    ]
    for each in await budget.allowances():
        if each.used or not each.in_tokens:
            checks.append(Check(each.name, "warning" if each.share >= WARN_AT else "ok", str(each)))
    checks += [Check("rules", "warning", problem) for problem in await _stray_rules(services)]
    known, paused = await patrols.all(), await patrols.paused()
    active = count(sum(each.enabled for each in known), "patrol")
    checks.append(Check("patrols", "warning" if paused else "ok", f"{active} enabled{', but paused' * paused}"))
    for patrol in known:
        if patrol.enabled and (patrol.handover or patrol.failures):
            checks.append(Check(patrol.name, "warning", patrol.handover or f"failed {count(patrol.failures, 'time')}"))
    return checks + [Check(name, "failed", problem) for name, problem in {**patrols.problems, **broken_packs}.items()]


def _model(services: Services) -> Check:
    if not (names := services.models.names("chat")):
        return Check("model", "warning", "none is set up")
    try:
        endpoint_of(names[0].partition("/")[0], services.config(), services.secrets)
    except PulseError as error:
        return Check("model", "failed", str(error))
    return Check("model", "ok", ", ".join(names))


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
