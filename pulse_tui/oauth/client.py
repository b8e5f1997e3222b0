"""An OAuth client, and its requests to the provider."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import one_line
from pulse_tui.net.http import USER_AGENT, HttpError, unreachable

if TYPE_CHECKING:
    from authlib.integrations.httpx_client import AsyncOAuth2Client

_PASSING = ("temporarily_unavailable", "server_error")
_USUAL_LIFETIME = 3600


class OAuthRefusal(PulseError):
    """The provider said no. `code` is OAuth's word for why, such as 'invalid_grant'."""

    def __init__(self, host: str, code: str, description: str = "") -> None:
        reason = one_line(f"{code}: {description}" if description else code, 300).rstrip(".")
        super().__init__(
            f"{host} refused the sign-in ({reason}).", "Check the client's id and secret, and sign in again."
        )
        self.code = code


@dataclass(frozen=True)
class Tokens:
    access: str = field(repr=False)
    refresh: str | None = field(repr=False)
    lifetime: float
    """Of the access token, in seconds."""


@dataclass(frozen=True, kw_only=True)
class OAuthClient:
    client_id: str
    client_secret: str = field(default="", repr=False)
    token_url: str
    authorize_url: str | None = None
    device_url: str | None = None
    scopes: tuple[str, ...] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)
    redirect_host: str = "127.0.0.1"
    repeats_scopes: bool = False
    ca_file: str = ""

    @property
    def host(self) -> str:
        return urlsplit(self.token_url).hostname or ""

    @asynccontextmanager
    async def session(self) -> AsyncIterator[AsyncOAuth2Client]:
        """Authlib's client, which follows no redirect. Its failures come out as Pulse's errors."""
        import httpx2
        from authlib.common.errors import AuthlibBaseError
        from authlib.integrations.httpx_client import AsyncOAuth2Client

        from pulse_tui.net.proxies import ProxyTransport

        try:
            async with AsyncOAuth2Client(
                self.client_id,
                self.client_secret or None,
                "client_secret_post" if self.client_secret else "none",
                code_challenge_method="S256",
                transport=ProxyTransport(self.ca_file),
                headers={"user-agent": USER_AGENT},
                timeout=30,
            ) as session:
                yield session
        except AuthlibBaseError as error:
            if error.error in _PASSING:
                raise HttpError(f"{self.host} cannot sign anyone in just now.", 503) from error
            raise OAuthRefusal(self.host, str(error.error), str(error.description or "")) from error
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            raise HttpError(f"{self.host} answered {status}.", status) from error
        except httpx2.HTTPError as error:
            raise unreachable(self.host, error, never_sent=True) from error
        except (ValueError, TypeError) as error:
            raise HttpError(f"{self.host} did not answer as an OAuth server does.") from error

    async def exchange(self, grant_type: str, **proof: Any) -> Tokens:
        """Trade a code or a refresh token for tokens."""
        if self.repeats_scopes:
            proof["scope"] = " ".join(self.scopes)
        async with self.session() as session:
            session.register_compliance_hook("access_token_response", _raise_if_busy)
            answer = await session.fetch_token(self.token_url, grant_type=grant_type, **proof)
            if not isinstance(answer.get("access_token"), str):
                raise ValueError("no access token")
            lifetime = float(answer.get("expires_in") or _USUAL_LIFETIME)
        return Tokens(answer["access_token"], answer.get("refresh_token"), lifetime)


def _raise_if_busy(response: Any) -> Any:
    """The body of a 429 may name an error, which must not pass for the end of the grant."""
    if response.status_code == 429:
        response.raise_for_status()
    return response
