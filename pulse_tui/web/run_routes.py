"""The routes for long work."""

from __future__ import annotations

from starlette.requests import Request

from pulse_tui.app.long_work import start_in_background
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.web.routes import BY
from pulse_tui.web.routing import Body, endpoint
from pulse_tui.web.server_state import server_state
from pulse_tui.web.work import PATIENCE_SECONDS


class Task(Body):
    text: str


async def _progress(pulse: Pulse, run: int) -> JsonObject:
    await pulse.agent.runs.notice_crashes()
    return (await pulse.agent.progress.of(await pulse.agent.runs.get(run))).as_json()


@endpoint("GET", "/runs")
async def in_background(pulse: Pulse, request: Request) -> list[JsonObject]:
    """List the unfinished runs in the background, each with its progress and its checklist."""
    await pulse.agent.runs.notice_crashes()
    return [each.as_json() for each in await pulse.agent.progress.in_background()]


@endpoint("POST", "/runs", Task)
async def start(pulse: Pulse, request: Request, body: Task) -> JsonObject:
    """Start a task in the background, in a new session. A notification tells of its end."""
    return await _progress(pulse, (await start_in_background(pulse, body.text)).id)


@endpoint("GET", "/runs/{id:int}")
async def one_run(pulse: Pulse, request: Request) -> JsonObject:
    """A run with its progress and its checklist."""
    return await _progress(pulse, request.path_params["id"])


@endpoint("POST", "/runs/{id:int}/background")
async def send_to_background(pulse: Pulse, request: Request) -> JsonObject:
    """Have a notification tell of the end of a run that is under way."""
    run = await pulse.agent.runs.get(request.path_params["id"])
    if not await pulse.agent.runs.send_to_background(run.parent or run.id):
        raise BadInput(
            f"Run {run.id} is {run.status}, so it cannot go to the background.",
            "Start a new one there with POST /runs.",
        )
    return await _progress(pulse, run.id)


@endpoint("POST", "/runs/{id:int}/stop")
async def stop(pulse: Pulse, request: Request) -> JsonObject:
    """Stop a run, and deny the approvals that it waits for."""
    return await _progress(pulse, (await pulse.agent.stop(request.path_params["id"], BY)).id)


@endpoint("POST", "/runs/{id:int}/continue")
async def resume(pulse: Pulse, request: Request) -> JsonObject:
    """Take up a run that failed, or was stopped or interrupted. It does not wait for a long one's end."""
    run = request.path_params["id"]
    await server_state(request).work.wait_for(pulse.agent.resume(run), PATIENCE_SECONDS)
    return await _progress(pulse, run)


@endpoint("POST", "/runs/{id:int}/dismiss")
async def dismiss(pulse: Pulse, request: Request) -> JsonObject:
    """Leave an interrupted run as it is."""
    await pulse.agent.dismiss(request.path_params["id"])
    return await _progress(pulse, request.path_params["id"])
