"""A site's profile: its cookies on disk, which one process may open at a time."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from filelock import FileLock, Timeout

from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.safety.addresses import host_of

WAIT_SECONDS = 300
POLL_SECONDS = 0.25


def address_of(site: str) -> str:
    """People leave out the scheme."""
    if "://" not in site and "." not in site:
        raise BadInput(f"'{site}' is not a site.", "Give its address, such as www.zhipin.com.")
    return site if "://" in site else f"https://{site}"


def site_of(url: str) -> str:
    host = host_of(url).removeprefix("www.")
    port = urlsplit(url).port
    if not host:
        raise BadInput(f"'{url}' names no site.", "Give its address, such as www.example.org.")
    host = f"[{host}]" if ":" in host else host
    return host if port in (None, 80, 443) else f"{host}:{port}"


def profile_name(url: str, account: str = "") -> str:
    """The site, or ACCOUNT@SITE. Some file systems ignore case, so all do."""
    return f"{account.casefold()}@{site_of(url)}" if account else site_of(url)


def account_and_site(name: str) -> tuple[str, str]:
    account, _, site = name.rpartition("@")
    return account, site


def profiles_in(root: Path) -> list[str]:
    return [unquote(folder.name) for folder in root.glob("*/")]


@dataclass(frozen=True)
class Profile:
    root: Path
    name: str

    @property
    def site(self) -> str:
        return account_and_site(self.name)[1]

    @property
    def folder(self) -> Path:
        return self.root / quote(self.name, safe="")

    @property
    def is_wanted(self) -> bool:
        """Whether another process waits for it."""
        return (self.folder / "wanted").exists()

    @asynccontextmanager
    async def held(self) -> AsyncIterator[Path]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock", thread_local=False)
        wish = self.folder / "wanted"
        try:
            for _ in range(int(WAIT_SECONDS / POLL_SECONDS)):
                try:
                    lock.acquire(blocking=False)
                    break
                except Timeout:
                    wish.touch()
                    await asyncio.sleep(POLL_SECONDS)
            else:
                raise PulseError(f"The browser for {self.name} is in use.", "Close its login window, if one is open.")
        finally:
            wish.unlink(missing_ok=True)
        try:
            yield self.folder / "data"
        finally:
            lock.release()
