"""Model files from Hugging Face, resumed after an interruption."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pulse_tui.config.home import model_cache
from pulse_tui.core.errors import PulseError
from pulse_tui.net.http import Http

Progress = Callable[[int, int], None]
"""Called with the bytes so far and the bytes in all."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    size: int
    """Roughly, to tell the person before the download starts."""

    @property
    def path(self) -> Path:
        return model_cache() / self.repository.replace("/", "--") / self.name

    @property
    def url(self) -> str:
        hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        return f"{hub}/{self.repository}/resolve/main/{self.name}"


async def download(file: HubFile, http: Http, progress: Progress) -> Path:
    import httpx2
    from filelock import AsyncFileLock

    file.path.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(f"{file.path}.lock"):
        try:
            if not file.path.exists():
                await _fetch(file, http, progress)
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise PulseError(f"The download of {file.name} stopped: {cause}.", "Try again; it resumes.") from error
    return file.path


async def _fetch(file: HubFile, http: Http, progress: Progress) -> None:
    part = Path(f"{file.path}.part")
    version = Path(f"{file.path}.etag")
    done = part.stat().st_size if part.exists() and version.exists() else 0
    headers = {"accept-encoding": "identity"}
    if done:  # if-range makes the server start over when the file has changed since
        headers |= {"range": f"bytes={done - 1}-", "if-range": version.read_text()}
    async with http.client.stream("GET", file.url, headers=headers, follow_redirects=True, timeout=120) as answer:
        if answer.status_code not in (200, 206):
            raise PulseError(
                f"Could not download {file.url}: the server answered {answer.status_code}.",
                "Try again later, or set HF_ENDPOINT to a mirror.",
            )
        done = done - 1 if answer.status_code == 206 else 0
        total = done + int(answer.headers.get("content-length", file.size))
        if etag := answer.headers.get("etag"):
            version.write_text(etag)
        with part.open("r+b" if done else "wb") as target:
            target.seek(done)
            async for chunk in answer.aiter_bytes():
                done += target.write(chunk)
                progress(done, total)
    part.replace(file.path)
    version.unlink(missing_ok=True)
