"""Signing in to remote servers. The MCP library finds the provider, registers Pulse there and renews the tokens."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from pulse_tui.actions.public_web import leads_to_private
from pulse_tui.config.home import Home, require_person
from pulse_tui.config.secrets import Secrets
from pulse_tui.config.settings import McpServer
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import one_line
from pulse_tui.oauth.redirect import Redirect, SignInGuide
from pulse_tui.store.database import Database
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

if TYPE_CHECKING:
    import httpx2
    from mcp.client.oauth import AuthorizationRequiredError, UserAuth

_KEY = "oauth.mcp.key"
"""The secret with which every server's tokens are encrypted."""


class Authorisation:
    """Of one server."""

    def __init__(self, name: str, settings: McpServer, home: Home, keys: Secrets, db: Database) -> None:
        self._name = name
        self._settings = settings
        self._url = settings.url or ""
        self._home = home
        self._keys = keys
        self._db = db
        self._signed_in = f"mcp_signed_in.{name}"

    @property
    def applies(self) -> bool:
        """A server that is given a login in a header or in its address is never signed in to."""
        has_header = "authorization" in map(str.lower, self._settings.headers)
        return bool(self._url) and not has_header and "@" not in urlsplit(self._url).netloc

    def auth(self) -> UserAuth:
        """It opens no browser: without tokens, a request that needs them fails."""
        from mcp.client.oauth import FileOAuthStore, InMemoryOAuthStore, OAuthApp, RegisteredClient, ServerSettings

        key = self._keys.stored(_KEY)
        store = FileOAuthStore(self._home.root / "tokens", encryption_key=key) if key else InMemoryOAuthStore()
        own = self._settings.oauth
        client = None
        if own.client_id and own.issuer:
            secret = self._keys.resolve(own.client_secret, f"The client secret of the server '{self._name}'")
            client = RegisteredClient(issuer=own.issuer, client_id=own.client_id, client_secret=secret or None)
        settings = ServerSettings(client=client, scopes=own.scopes or None, allow_fixed_redirect_uri=bool(client))
        app = OAuthApp("Pulse", store=store, server_settings={self._url: settings}, http_client_factory=self._http)
        return app.auth(self._url, user_id="local", account=self._name)

    async def is_signed_in(self) -> bool:
        return bool(await State(self._db).get(self._signed_in))

    async def issuer(self) -> str:
        """Who the server says signs people in for it."""
        self._check_it_applies()
        with self._explained():
            return (await self.auth().discover()).authorization_server.issuer

    async def sign_in(self, guide: SignInGuide) -> None:
        require_person("sign in to a server")
        self._check_it_applies()
        if not self._keys.stored(_KEY):
            self._keys.store(_KEY, secrets.token_hex(32))
        own = self._settings.oauth
        auth = self.auth()
        session = secrets.token_hex(16)
        wanted = await State(self._db).get(f"mcp_scopes.{self._name}", [])
        async with Redirect.listening(own.callback_port or 0) as redirect:
            host = "localhost" if own.callback_port else "127.0.0.1"
            path = "callback" if own.client_id else "{issuer_hash}/callback"
            with self._explained():
                request = await auth.start_authorization(
                    session_id=session, redirect_uri=f"http://{host}:{redirect.port}/{path}", additional_scopes=wanted
                )
            query = await redirect.after_visit(request.url, request.state, f"the server '{self._name}'", guide)
        (returned_to,) = parse_qs(urlsplit(request.url).query)["redirect_uri"]
        with self._explained():
            await auth.finish_authorization(f"{returned_to}?{query}", session_id=session)
        await State(self._db).set(self._signed_in, True)

    async def sign_out(self) -> None:
        """The provider is asked to revoke the tokens too."""
        require_person("sign out of a server")
        if self.applies and self._keys.stored(_KEY):
            with self._explained():
                await self.auth().delete_tokens()
        await State(self._db).set(self._signed_in, False)

    async def hand_over(self, error: AuthorizationRequiredError) -> PulseError:
        """The error to raise. When a sign-in ends, the person is also told, once."""
        hint = f"Run: pulse mcp login {self._name}"
        if error.challenge and error.challenge.insufficient_scope:
            await State(self._db).set(f"mcp_scopes.{self._name}", list(error.challenge.scopes or ()))
            return PulseError(f"The server '{self._name}' needs more than you have allowed it.", hint)
        async with self._db.transaction():
            if await self.is_signed_in():
                await State(self._db).set(self._signed_in, False)
                await Outbox(self._db).add(f"Your sign-in to the server '{self._name}' has ended. {hint}", "mcp")
        if self._settings.headers:
            return PulseError(f"The server '{self._name}' refused the login.", f"Check its headers. Or {hint.lower()}")
        return PulseError(f"The server '{self._name}' needs you to sign in.", hint)

    def _check_it_applies(self) -> None:
        if not self.applies:
            raise BadInput(
                f"The server '{self._name}' has no sign-in: it is a command, or has a login of its own.",
                "To use one, give it a url and no Authorization header.",
            )

    def _http(self) -> httpx2.AsyncClient:
        import httpx2

        from pulse_tui.net.proxies import ProxyTransport

        return httpx2.AsyncClient(transport=ProxyTransport(), event_hooks={"request": [partial(_guard, self._url)]})

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from mcp.client.oauth import OAuthError, PreRegistrationRequiredError

        try:
            yield
        except PreRegistrationRequiredError as error:
            raise BadInput(
                f"{error.issuer} does not let programs register themselves.",
                "Make an OAuth app there whose callback address is http://127.0.0.1/callback. "
                f"Then run: pulse mcp login {self._name} --client-id ID",
            ) from error
        except OAuthError as error:
            reason = one_line(f"{error} {error.description or ''}", 300).rstrip(".")
            raise PulseError(
                f"Could not sign in to the server '{self._name}': {reason}.",
                f"Check its url, then run: pulse mcp login {self._name}",
            ) from error


async def _guard(server: str, request: httpx2.Request) -> None:
    """A server on the internet chooses these addresses, and must not lead Pulse into the person's own network."""
    from mcp.client.oauth import OAuthError

    url = str(request.url)
    is_elsewhere = urlsplit(url).netloc != urlsplit(server).netloc
    if is_elsewhere and await leads_to_private(url) and not await leads_to_private(server):
        raise OAuthError(f"It leads to {request.url.host}, which is on a private network", reason="unsafe_url")
