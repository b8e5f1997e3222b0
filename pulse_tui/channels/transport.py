"""Requests to a platform. An error names the platform and never the address, which may hold a token."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2

from pulse_tui.channels.channel import Undeliverable
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import file_size
from pulse_tui.net.http import Http, HttpError, Response

FILE_SECONDS = 120
"""For each step of moving a file."""
_LEAVING_SECONDS = 3


async def request(http: Http, platform: str, method: str, url: str, **options: Any) -> httpx2.Response:
    """Whatever its status. Takes httpx's options."""
    try:
        return await http.client.request(method, url, **options)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise PulseError(f"Could not reach {platform} ({type(error).__name__}).", "Check your connection.") from None


def refusal(platform: str, answer: str, *, is_final: bool) -> PulseError:
    """A platform's own words, which seldom say what to do. A final refusal is not tried again."""
    message = f"{platform} answered {answer.rstrip('.')}."
    if is_final:
        return Undeliverable(message, f"Check on {platform} that the bot is not blocked, and is permitted to do this.")
    return PulseError(message, f"If it goes on, check the bot's keys with `pulse channels connect {platform.lower()}`.")


def json_in(response: httpx2.Response, platform: str) -> Any:
    try:
        return response.json()
    except ValueError:
        raise PulseError(
            f"{platform} answered {response.status_code}, and not with JSON.",
            "If it goes on, check your proxy and the channel's address.",
        ) from None


async def fetch_file(http: Http, platform: str, url: str, limit: int, **headers: str) -> Response:
    """It stops reading at the limit, whatever size was stated."""
    try:
        return await http.get(url, max_bytes=limit, headers=headers, timeout=FILE_SECONDS)
    except HttpError as error:
        if error.status is None:
            raise PulseError(f"Could not reach {platform}.", "Check your connection.") from None
        if error.status < 400:
            raise Undeliverable(
                f"It is over {file_size(limit)}, the limit on {platform}.", "Send a smaller one."
            ) from None
        kind = PulseError if error.transient else Undeliverable
        raise kind(f"{platform} answered {error.status}.", "Send it again.") from None


@asynccontextmanager
async def afterwards(tidy: Callable[[], Awaitable[object]]) -> AsyncIterator[None]:
    """For taking a sign of typing away. It must neither fail nor hold up Pulse's exit."""
    try:
        yield
    finally:
        with suppress(PulseError, TimeoutError):
            async with asyncio.timeout(_LEAVING_SECONDS):
                await tidy()
