"""A Chat Completions server on loopback that says what a test tells it to."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeAlias

from pulse_tui.core.messages import JsonObject


@dataclass(frozen=True)
class Say:
    text: str = ""
    calls: Sequence[tuple[str, JsonObject | str]] = ()
    """Each tool's name with its arguments, or with text that stands in their place."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    finish: str | None = "stop"
    """None ends the stream early."""
    hold: threading.Event | None = None
    """The reply stops after its text until this is set."""
    pace: float = 0
    """Seconds between the pieces of the stream."""

    @classmethod
    def call(cls, tool: str, /, **arguments: object) -> Say:
        return cls(calls=[(tool, arguments)])


Line: TypeAlias = Say | str | JsonObject | Callable[[JsonObject], "Say | str | JsonObject"]
"""A dict is sent as JSON text. A function is given the request."""


class ScriptedModel:
    """Each route is a model of the same name with its own script, whose last line repeats."""

    def __init__(self) -> None:
        self.requests: list[JsonObject] = []
        self._scripts: dict[str, list[Line]] = {"chat": ["Hello."], "judge": [{"verdict": "ok"}]}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Bound", (_Handler,), {"model": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *lines: Line, route: str = "chat") -> None:
        """`ctx.extract` asks the route 'cheap'."""
        self._scripts[route] = list(lines)

    def sent(self, route: str = "chat") -> list[JsonObject]:
        return [request for request in self.requests if request["model"] == route]

    @property
    def config(self) -> JsonObject:
        """The configuration that points every route here."""
        return {
            "providers": {"test": {"kind": "openai-compatible", "base_url": self.url, "api_key": "none"}},
            "models": {route: f"test/{route}" for route in ("chat", "cheap", "judge", "extract")},
        }

    def answer(self, request: JsonObject) -> Say:
        self.requests.append(request)
        script = self._scripts.get(request["model"]) or ["{}"]
        line = script.pop(0) if script[1:] else script[0]
        said = line(request) if callable(line) else line
        return said if isinstance(said, Say) else Say(said if isinstance(said, str) else json.dumps(said))

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    model: ScriptedModel

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        body = self.rfile.read(length)
        if len(body) < length:  # the client died while it was sending
            return
        said = self.model.answer(json.loads(body))
        kind = "text/event-stream" if said.status == 200 else "application/json"
        with suppress(ConnectionError):
            self.send_response(said.status)
            for name, value in {"content-type": kind, **said.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            if said.status != 200 or not self.path.endswith("completions"):
                error = {"error": {"message": said.text or "scripted failure"}}
                self.wfile.write((said.text if said.status == 200 else json.dumps(error)).encode())
                return
            for chunk in _chunks(said, len(body) // 4):
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
                time.sleep(said.pace)


def _chunks(said: Say, prompt_tokens: int) -> Iterator[JsonObject]:
    def delta(finish: str | None = None, **content: object) -> JsonObject:
        return {"choices": [{"index": 0, "delta": content, "finish_reason": finish}]}

    yield from (delta(content=said.text[at : at + 40]) for at in range(0, len(said.text), 40))
    if said.hold:
        said.hold.wait(60)
    for index, (name, arguments) in enumerate(said.calls):
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        yield delta(tool_calls=[{"index": index, "id": f"call_{os.urandom(4).hex()}", "function": function}])
    if said.finish:
        yield delta("tool_calls" if said.calls and said.finish == "stop" else said.finish)
        yield {"choices": [], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": len(said.text) // 4 + 1}}
