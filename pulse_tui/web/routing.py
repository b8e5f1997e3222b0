"""A route is declared once, for Starlette and for the OpenAPI document."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.websockets import WebSocket

from pulse_tui import __version__
from pulse_tui.core.errors import BadInput, NotFound, PulseError, explain
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import file_size
from pulse_tui.formats.cells import json_text
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.net.listening import LARGEST_MESSAGE
from pulse_tui.store.driver import StoreError
from pulse_tui.web.guard import OPEN

_LARGEST_ID = 2**63 - 1
Id = Annotated[int, Field(ge=0, le=_LARGEST_ID)]
Handler = Callable[..., Awaitable[Any]]
INERT = {"content-security-policy": "sandbox", "x-content-type-options": "nosniff"}
"""The headers of bytes that Pulse did not write. Whatever they hold must not run in the origin that can approve."""


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    handler: Handler
    body: type[Body] | None


ENDPOINTS: list[Endpoint] = []


def endpoint(method: str, path: str, body: type[Body] | None = None) -> Callable[[Handler], Handler]:
    """The handler takes the Pulse, the request and, if it has one, the validated body."""

    def declare(handler: Handler) -> Handler:
        ENDPOINTS.append(Endpoint(method, path, handler, body))
        return handler

    return declare


def parsed(shape: type[Body], data: bytes | str) -> Any:
    try:
        return shape.model_validate_json(data or "{}")
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}" for fault in error.errors())
        raise BadInput(f"{'; '.join(faults)}.") from error


async def read_body(request: Request, largest: int = LARGEST_MESSAGE, what: str = "The body") -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > largest:
            raise HTTPException(413, f"{what} is over {file_size(largest)}, which is the limit.")
    return bytes(data)


async def accept(socket: WebSocket) -> None:
    """A browser gives its token as a subprotocol beside 'pulse', and closes the socket unless one of them is named."""
    await socket.accept("pulse" if "pulse" in socket.scope["subprotocols"] else None)


def is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 18  # SQLite's integers have 64 bits


def number_in_query(request: Request, name: str, default: int) -> int:
    given = request.query_params.get(name)
    if given and not is_number(given):
        raise BadInput(f"{name} must be a whole number.")
    return int(given) if given else default


def _status(error: Exception) -> int:
    if isinstance(error, NotFound):
        return 404
    if isinstance(error, BadInput):
        return 400
    if isinstance(error, StoreError):
        return 503
    return 409 if isinstance(error, PulseError) else 500


async def no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    cause = f"There is no route {request.method} {request.url.path}. /openapi.json lists them."
    return JSONResponse({"error": cause}, error.status_code, error.headers)


def route_for(pulse: Pulse, declared: Endpoint) -> Route:
    async def respond(request: Request) -> Response:
        headers = {"cache-control": "no-store"}
        try:
            if any(isinstance(each, int) and each > _LARGEST_ID for each in request.path_params.values()):
                raise NotFound(f"There is no route {request.method} {request.url.path}: that number is too large.")
            body = [parsed(declared.body, await read_body(request))] if declared.body else []
            value = await declared.handler(pulse, request, *body)
            status = 200
        except HTTPException as error:
            value = {"error": error.detail}
            status = error.status_code
            headers |= error.headers or {}
        except Exception as error:
            value = {"error": pulse.secrets.redact(explain(error))}
            status = _status(error)
        if isinstance(value, Response):
            return value
        return Response(json_text(value, pulse.config().zone), status, headers, "application/json")

    return Route(declared.path, respond, methods=[declared.method])


def openapi() -> JsonObject:
    paths: dict[str, JsonObject] = {}
    for each in ENDPOINTS:
        names = re.findall(r"\{(\w+)(:int)?\}", each.path)
        operation: JsonObject = {
            "summary": " ".join((each.handler.__doc__ or "").split()),
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": {"type": "integer" if whole else "string"}}
                for name, whole in names
            ],
            "responses": {
                "200": {"description": "Done."},
                "default": {"description": 'An object whose "error" is the cause.'},
            },
            "security": [] if each.path in OPEN else [{"token": []}],
        }
        if each.body:
            operation["requestBody"] = {"content": {"application/json": {"schema": each.body.model_json_schema()}}}
        paths.setdefault(each.path.replace(":int", ""), {})[each.method.lower()] = operation
    text = "Besides these, /ws/{id} and /live are WebSockets, and /mcp is MCP over streamable HTTP."
    return {
        "openapi": "3.1.0",
        "info": {"title": "Pulse", "version": __version__, "description": text},
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }
