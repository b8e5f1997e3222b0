"""pulse doctor"""

from __future__ import annotations

import asyncio
from datetime import UTC
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json
from pulse_tui.cli.output import print_json, say
from pulse_tui.config.home import Home
from pulse_tui.diagnostics.doctor import examine
from pulse_tui.sdk.context import Check


def doctor(
    online: Annotated[bool, typer.Option("--online/--offline", help="Try each model and account.")] = True,
    as_json: Json = False,
) -> None:
    """Check the installation, and say how to mend each fault."""

    async def report() -> list[Check]:
        findings = []
        async for each in examine(Home.locate(), online=online):
            findings.append(each)
            if not as_json:
                say(f"{each.status:8} {each.name}: {each.detail}\n{'':8} {each.remedy}".rstrip())
        return findings

    findings = asyncio.run(report())
    if as_json:
        print_json(findings, UTC)
    raise typer.Exit(any(each.status == "failed" for each in findings))
