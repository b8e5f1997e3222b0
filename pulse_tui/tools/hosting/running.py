"""One site while it runs: a loopback port of its own, in front of files or of a sandboxed back end."""

from __future__ import annotations

import asyncio
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import httpx2
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pulse_tui.core.errors import PulseError
from pulse_tui.core.listening import listening
from pulse_tui.safety.sandbox import Cell
from pulse_tui.tools.confinement import kill_group, start_confined

READY_SECONDS, LARGEST_BODY, LONGEST_LOG = 20, 20_000_000, 200_000
# A page that a model wrote must not carry off, through the person's browser, what the sandbox keeps in.
_POLICY = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; frame-ancestors 'self'"
_NOT_PASSED = ("connection", "content-length", "transfer-encoding", "content-encoding", "server", "date")


@asynccontextmanager
async def running(
    folder: Path, port: int, cell: Cell | None, log: Path
) -> AsyncIterator[tuple[int, asyncio.Future[object]]]:
    """Gives the port, and a future that is done if the back end exits."""
    async with AsyncExitStack() as stack:
        ended: asyncio.Future[object] = asyncio.Future()
        app: ASGIApp = StaticFiles(directory=folder, html=True)
        if cell:
            app = await stack.enter_async_context(_back_end(cell, log, ended.set_result))
        yield await stack.enter_async_context(listening(_guarded(app), "127.0.0.1", port, or_any=True)), ended


def _guarded(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"content-security-policy", _POLICY)]
            await send(message)

        headers, hidden = Headers(scope=scope), any(part.startswith(".") for part in scope["path"].split("/"))
        host = headers.get("host", "")
        is_own = host.rpartition(":")[0] in ("127.0.0.1", "localhost") and headers.get("origin") in (
            None,
            f"http://{host}",
        )
        try:
            if hidden or not is_own or scope["type"] != "http":
                raise HTTPException(404 if is_own else 403)
            await app(scope, receive, with_policy)
        except HTTPException as error:
            await PlainTextResponse(error.detail, error.status_code)(scope, receive, send)

    return guarded


@asynccontextmanager
async def _back_end(cell: Cell, log: Path, on_exit: Callable[[object], None]) -> AsyncIterator[ASGIApp]:
    runner, pipe = Path(__file__).with_name("inside.py").read_text("utf-8"), asyncio.subprocess.PIPE
    with tempfile.TemporaryDirectory() as private:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{private}/s")
            listener.listen()
            command = [
                str(Path(sys.executable).resolve()),
                "-I",
                "-S",
                "-B",
                "-u",
                "-c",
                runner,
                str(listener.fileno()),
                str(cell.readable[-1]),
            ]
            pipes = {"stdin": asyncio.subprocess.DEVNULL, "stdout": pipe, "stderr": asyncio.subprocess.STDOUT}
            process = await start_confined(cell, command, pass_fds=[listener.fileno()], **pipes)
        logging = asyncio.create_task(_keep_log(process, log))
        logging.add_done_callback(on_exit)
        transport = httpx2.AsyncHTTPTransport(uds=f"{private}/s")
        try:
            async with httpx2.AsyncClient(
                transport=transport, base_url="http://app", timeout=60, trust_env=False
            ) as client:
                try:
                    await client.get("/", timeout=READY_SECONDS)
                except httpx2.HTTPError as error:
                    await asyncio.wait([logging], timeout=1)
                    raise PulseError(
                        "It exited as it started." if logging.done() else f"It did not answer within {READY_SECONDS}s."
                    ) from error
                yield _proxy(client)
        finally:
            logging.cancel()
            await asyncio.gather(logging, return_exceptions=True)
            await kill_group(process)


async def _keep_log(process: asyncio.subprocess.Process, log: Path) -> None:
    assert process.stdout
    with log.open("wb", buffering=0) as file:
        while output := await process.stdout.read(65536):
            if file.tell() > LONGEST_LOG:
                file.seek(0)
                file.truncate()
            file.write(output)


def _proxy(client: httpx2.AsyncClient) -> ASGIApp:
    async def bounded(chunks: AsyncIterator[bytes], status: int) -> bytes:
        body = b""
        async for chunk in chunks:
            if len(body := body + chunk) > LARGEST_BODY:
                raise HTTPException(status, "The body is over 20 MB.")
        return body

    async def proxy(scope: Scope, receive: Receive, send: Send) -> None:
        asked = Request(scope, receive)
        target = client.base_url.copy_with(
            raw_path=scope["raw_path"] + b"?" * bool(scope["query_string"]) + scope["query_string"]
        )
        headers = [(name, value) for name, value in asked.headers.items() if name not in _NOT_PASSED]
        try:
            async with client.stream(
                asked.method, target, headers=headers, content=await bounded(asked.stream(), 413)
            ) as answer:
                response = Response(await bounded(answer.aiter_bytes(), 502), answer.status_code)
        except httpx2.HTTPError as error:
            raise HTTPException(502, "The app did not answer. Its log may say why.") from error
        client.cookies.clear()
        response.raw_headers += [
            (name, value) for name, value in answer.headers.raw if name.decode().lower() not in _NOT_PASSED
        ]
        await response(scope, receive, send)

    return proxy
