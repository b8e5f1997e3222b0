"""HTTP with limits on time and size, and errors that name the cause."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pulse_tui import __version__
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import file_size
from pulse_tui.formats.decoding import Decoded, bytes_to_text

if TYPE_CHECKING:
    from collections.abc import Mapping

    import httpx2
    from websockets.asyncio.client import ClientConnection

USER_AGENT = f"Mozilla/5.0 (compatible; pulse-tui/{__version__})"
LARGEST_REFUSAL = 100_000
_CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


class HttpError(PulseError):
    """`status` is None when no answer came. `response` is the server's refusal, with the start of its body."""

    def __init__(
        self, message: str, status: int | None = None, *, never_sent: bool = False, response: Response | None = None
    ) -> None:
        super().__init__(message, _advice_for(status))
        self.response = response
        self.status = status
        self.never_sent = never_sent

    @property
    def transient(self) -> bool:
        return self.status is None or _is_transient(self.status)


def _advice_for(status: int | None) -> str:
    """A caller that knows the server can put better advice in the error's `hint`."""
    if status is None:
        return "Check the address and your connection."
    if status in (401, 403):
        return "If it needs a key or a login, check that."
    return "Try again later." if _is_transient(status) else "Check the address."


def _is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    content: bytes
    charset: str | None

    @cached_property
    def decoded(self) -> Decoded:
        return bytes_to_text(self.content, self.charset)

    @property
    def text(self) -> str:
        return "" if self.decoded.is_binary else self.decoded.text

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def conditions(self) -> dict[str, str]:
        """Headers for the next request, with which the server may answer that nothing has changed."""
        found = {condition: self.headers.get(name, "") for name, condition in _CONDITIONS.items()}
        return {condition: value for condition, value in found.items() if value and value.isascii()}

    @property
    def is_unchanged(self) -> bool:
        """The answer to a request with `conditions`. It has no body."""
        return self.status == 304

    def json(self) -> Any:
        try:
            return json.loads(bytes_to_text(self.content, self.charset or "utf-8").text)
        except ValueError as error:
            raise HttpError(f"{_shown(self.url)} did not answer with JSON.", self.status) from error


class Http:
    """One shared client, made when it is first needed."""

    def __init__(self, max_bytes: int = 5_000_000, ca_file: str = "") -> None:
        self._max_bytes = max_bytes
        self._ca_file = ca_file
        self._client: httpx2.AsyncClient | None = None
        self._by_authority: dict[str, Http] = {}

    def trusting(self, ca_file: str) -> Http:
        """For servers with an authority of their own. It is closed with this one."""
        return self._by_authority.setdefault(ca_file, Http(self._max_bytes, ca_file)) if ca_file else self

    @property
    def client(self) -> httpx2.AsyncClient:
        if self._client is None:
            from http.cookiejar import CookieJar, DefaultCookiePolicy

            import httpx2

            from pulse_tui.net.proxies import ProxyTransport

            no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
            self._client = httpx2.AsyncClient(
                headers={"user-agent": USER_AGENT},
                timeout=30,
                cookies=no_cookies,
                transport=ProxyTransport(self._ca_file),
            )
        return self._client

    async def get(self, url: str, **options: Any) -> Response:
        return await self.request("GET", url, **options)

    async def post(self, url: str, **options: Any) -> Response:
        return await self.request("POST", url, **options)

    async def request(
        self, method: str, url: str, *, max_bytes: int | None = None, follow_redirects: bool = True, **options: Any
    ) -> Response:
        """Takes httpx's options. Raises HttpError for no answer, a status from 400, or too large a body."""
        import httpx2

        limit = max_bytes or self._max_bytes
        body = bytearray()
        name = _shown(url, options.get("headers", {}).get("host"))
        try:
            async with self.client.stream(method, url, follow_redirects=follow_redirects, **options) as answer:
                if answer.status_code >= 400:
                    status = f"{answer.status_code} {answer.reason_phrase}".strip()
                    raise HttpError(f"{name} answered {status}.", answer.status_code, response=await _refusal(answer))
                async for chunk in answer.aiter_bytes():
                    body += chunk
                    if len(body) > limit:
                        raise HttpError(f"{name} is larger than the limit of {file_size(limit)}.", answer.status_code)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
            raise HttpError(f"'{url}' is not a web address.", 400) from error
        except httpx2.HTTPError as error:
            never_sent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            raise unreachable(name, error, never_sent=never_sent) from error
        return _response(answer, bytes(body))

    async def websocket(self, url: str, *, max_bytes: int | None = None) -> ClientConnection:
        """By the same proxy and authorities as a request. Raises HttpError if it cannot be opened."""
        from websockets.asyncio.client import connect
        from websockets.exceptions import InvalidStatus, WebSocketException

        from pulse_tui.net.proxies import proxy_for, trust_in

        trust = trust_in(self._ca_file) if url.startswith("wss:") else None
        limit = max_bytes or self._max_bytes
        try:
            return await connect(url, proxy=proxy_for(url), ssl=trust, max_size=limit, user_agent_header=USER_AGENT)
        except InvalidStatus as error:
            status = error.response.status_code
            raise HttpError(f"{_shown(url)} answered {status}.", status, never_sent=True) from error
        except (OSError, ValueError, WebSocketException) as error:
            raise unreachable(_shown(url), error, never_sent=True) from error

    async def close(self) -> None:
        for other in self._by_authority.values():
            await other.close()
        if self._client is not None:
            await self._client.aclose()
            self._client = None


def unreachable(server: str, error: Exception, *, never_sent: bool) -> HttpError:
    cause = str(error).rstrip(".") or type(error).__name__
    return HttpError(f"Could not reach {server}: {cause}.", never_sent=never_sent)


def _response(answer: httpx2.Response, body: bytes) -> Response:
    return Response(str(answer.url), answer.status_code, answer.headers, body, answer.charset_encoding)


async def _refusal(answer: httpx2.Response) -> Response:
    """The status stands even if the body breaks off."""
    import httpx2

    body = b""
    with suppress(httpx2.HTTPError):
        async for chunk in answer.aiter_bytes():
            body += chunk
            if len(body) >= LARGEST_REFUSAL:
                break
    return _response(answer, body[:LARGEST_REFUSAL])


def _shown(url: str, host: str | None = None) -> str:
    """The address without its query or login, either of which may hold a key."""
    scheme, _, rest = url.partition("?")[0].partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}://{host or authority.rpartition('@')[2]}{slash}{path}"
