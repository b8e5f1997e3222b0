"""The `local` provider: a GGUF file, served by llama.cpp in a child process.

A child, because the server cannot be stopped from Python and a crash in it must not take Pulse along.
"""

from __future__ import annotations

import asyncio
import json
import os
import socket
import sys
import tempfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from pulse_tui.config.settings import LOCAL_WINDOW, Provider
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.core.text import file_size, one_line
from pulse_tui.formats.decoding import decode
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.request import ModelError
from pulse_tui.net.download import HubFile

CACHE_MIB = 1024
"""For prompts that a slot held earlier, such as another conversation's."""
CATALOGUE = {
    "qwen3-4b": HubFile("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf", 2_500_000_000),
}


def require_engine() -> None:
    if not find_spec("xllamacpp"):
        raise BadInput(
            "The built-in llama.cpp is not installed.", "Install Pulse with its 'local' extra, or use Ollama."
        )


def model_file(model: str) -> Path:
    """`model` is a name from the catalogue, or the path of a GGUF file."""
    if known := CATALOGUE.get(model):
        if not known.path.exists():
            hint = f"Fetch it ({file_size(known.size)}) with: pulse config model local/{model}"
            raise BadInput(f"The model {model} has not been downloaded.", hint)
        return known.path
    path = Path(model).expanduser()
    if not path.is_file():
        raise NotFound(f"There is no model file at {path}.", did_you_mean(model, CATALOGUE))
    return path


class LocalServers:
    def __init__(self) -> None:
        self._running: dict[tuple[str, str], tuple[asyncio.subprocess.Process, Endpoint]] = {}

    async def serve(self, endpoint: Endpoint, model: str, settings: Provider | None) -> Endpoint:
        key = (endpoint.provider, model)
        if key not in self._running or self._running[key][0].returncode is not None:
            self._running[key] = await _start(endpoint, model_file(model), settings or Provider.model_construct())
        return self._running[key][1]

    async def close(self) -> None:
        for process, _ in self._running.values():
            await _stop(process)


async def _start(endpoint: Endpoint, path: Path, settings: Provider) -> tuple[asyncio.subprocess.Process, Endpoint]:
    require_engine()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    key = os.urandom(16).hex()
    options = {
        "path": str(path),
        "port": port,
        "key": key,
        "context": settings.context or LOCAL_WINDOW,
        "threads": settings.threads,
        "cache_mib": CACHE_MIB,
    }
    if settings.chat_template:
        options["template"] = decode(Path(settings.chat_template).expanduser().read_bytes())
    with tempfile.TemporaryFile() as log:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "pulse_tui.llm.local_server", stdin=pipe, stdout=pipe, stderr=log
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(options).encode() + b"\n")
            if (await process.stdout.readline()).strip() != b"ready":
                log.seek(0)
                lines = log.read().decode(errors="replace").splitlines() or ["it gave no reason"]
                cause = next((line for line in lines if "error" in line.lower()), lines[-1])
                raise ModelError(
                    f"llama.cpp could not load {path}: {one_line(cause)}", "Check that it is a whole GGUF file."
                )
        except BaseException:
            await _stop(process)
            raise
    return process, replace(endpoint, base_url=f"http://127.0.0.1:{port}/v1", key=key)


async def _stop(process: asyncio.subprocess.Process) -> None:
    if process.returncode is None:
        process.kill()
    await process.communicate()
