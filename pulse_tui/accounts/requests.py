"""HTTP requests that carry an account's login, and only to its own site."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin

from pulse_tui.accounts.sites import is_in_the_clear
from pulse_tui.core.errors import BadInput
from pulse_tui.net.http import Http, HttpError, Response
from pulse_tui.net.webdav import MISDIRECTED
from pulse_tui.safety.addresses import host_of
from pulse_tui.sdk.accounts import Credentials

_MOST_REDIRECTS = 8
_REDIRECTS = (301, 302, 303, 307, 308)


class OtherSite(HttpError):
    """An address that may not be given the login. Nothing was sent to it."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.host = host_of(url)
        if is_in_the_clear(url):
            reason = f"{self.host} is asked for over http://, which would send the login unencrypted."
            hint = "Use an address with https://."
        else:
            reason = f"The server points to {self.host}, another site, which was not given the login."
            hint = "Check the address."
        super().__init__(reason, MISDIRECTED, never_sent=True)
        self.hint = hint


async def send(
    http: Http, credentials: Credentials, may_log_in: Callable[[str], bool], method: str, url: str, **options: Any
) -> Response:
    """Follows redirects itself, since httpx would turn a PROPFIND or a PUT into a GET."""
    follows = options.pop("follow_redirects", True)
    for _ in range(_MOST_REDIRECTS):
        try:
            if not may_log_in(url):
                raise OtherSite(url)
        except BadInput as error:
            raise HttpError(error.message, 400, never_sent=True) from error
        response = await _send_once(http, credentials, method, url, options)
        if not (follows and response.status in _REDIRECTS and "location" in response.headers):
            return response
        url = urljoin(response.url, response.headers["location"])
        options.pop("params", None)
    raise HttpError(f"{host_of(url)} redirects in a circle.", 508)


async def _send_once(http: Http, credentials: Credentials, method: str, url: str, options: dict[str, Any]) -> Response:
    import httpx2

    options = {**options, "follow_redirects": False}
    if credentials.is_token:
        options["headers"] = {**options.get("headers", {}), "authorization": f"Bearer {credentials.secret}"}
        return await http.request(method, url, **options)
    login = (credentials.user, credentials.secret)
    try:
        return await http.request(method, url, auth=login, **options)
    except HttpError as error:
        challenge = error.response.headers.get("www-authenticate", "").lower() if error.response else ""
        if error.status != 401 or not challenge.startswith("digest") or "basic " in challenge:
            raise
    return await http.request(method, url, auth=httpx2.DigestAuth(*login), **options)
