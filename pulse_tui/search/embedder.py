"""Turning text into vectors, here or at a provider."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Sequence
from importlib.util import find_spec

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import well_formed
from pulse_tui.net.download import HubFile, Progress, download
from pulse_tui.net.http import Http

Vector = Sequence[float]
Remote = Callable[[str, list[str]], Awaitable[list[list[float]]]]

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = (HubFile(LOCAL_MODEL, "onnx/model.onnx", 90_000_000), HubFile(LOCAL_MODEL, "tokenizer.json", 700_000))
IDLE_SECONDS = 300.0
LONGEST_TEXT = 1500


class Embedder:
    def __init__(self, config: ConfigFile, http: Http, remote: Remote) -> None:
        self._config = config
        self._http = http
        self._remote = remote
        self._worker: asyncio.subprocess.Process | None = None
        self._lock = asyncio.Lock()
        self._rest: asyncio.TimerHandle | None = None
        self._calls: set[asyncio.Task[list[Vector | None]]] = set()
        self.on_download: Progress = lambda done, total: None

    @property
    def model(self) -> str | None:
        """The name that is stored with the vectors; None if there is no embedder."""
        chosen = self._config().memory.embedder
        return {"none": None, "local": LOCAL_MODEL}.get(chosen, chosen)

    @property
    def floor(self) -> float:
        """Below this cosine, two texts have nothing to do with each other."""
        return 0.25 if self.model == LOCAL_MODEL else 0.3

    @property
    def is_warm(self) -> bool:
        return self.model != LOCAL_MODEL or (self._worker is not None and self._worker.returncode is None)

    async def embed(self, texts: Sequence[str]) -> list[Vector | None]:
        """Waits for a download and a start if it must. None stands for a text that has no useful vector."""
        cut = [well_formed(text[:LONGEST_TEXT]) or "." for text in texts]
        if self.model != LOCAL_MODEL:
            return list(await self._remote(self.model or "", cut))
        # A caller that gives up must not leave an answer in the pipe for the next one.
        call = asyncio.create_task(self._locally(cut))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await asyncio.shield(call)

    async def close(self) -> None:
        await cancel_all(self._calls)
        if worker := self._release():
            await worker.communicate()

    async def _locally(self, texts: list[str]) -> list[Vector | None]:
        async with self._lock:
            if self._rest:
                self._rest.cancel()
            worker = self._worker if self._worker and self.is_warm else await self._start()
            assert worker.stdin and worker.stdout
            worker.stdin.write(json.dumps(texts).encode() + b"\n")
            if not (answer := await worker.stdout.readline()):
                self._release()
                raise PulseError("The local embedder stopped.", "If it goes on, run: pulse doctor")
            self._rest = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._release)
            return list(json.loads(answer))

    async def _start(self) -> asyncio.subprocess.Process:
        if not find_spec("onnxruntime"):
            raise PulseError(
                "onnxruntime is not available on this machine.",
                "Set memory.embedder to a provider's model, or to none.",
            )
        paths = [await download(file, self._http, self.on_download) for file in FILES]
        pipe = asyncio.subprocess.PIPE
        module = "pulse_tui.search.embedding_worker"
        worker = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            module,
            *paths,
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL,
            limit=2**24,
        )
        assert worker.stdout
        try:
            if (await worker.stdout.readline()).strip() != b"ready":
                raise PulseError(
                    "The local embedder could not be loaded.", f"Delete {paths[1].parent} to fetch it again."
                )
        except BaseException:
            await worker.communicate(b"")
            raise
        self._worker = worker
        return worker

    def _release(self) -> asyncio.subprocess.Process | None:
        worker = self._worker
        self._worker = None
        if worker and worker.returncode is None:
            worker.kill()
        return worker
