"""The SDK's Account, made of the real parts."""

from __future__ import annotations

import asyncio
import hashlib
import shlex
from functools import partial
from typing import TYPE_CHECKING, Any

from pulse_tui.accounts.refusals import Refusals
from pulse_tui.accounts.requests import OtherSite, send
from pulse_tui.accounts.sites import is_in_the_clear, may_log_in
from pulse_tui.config.accounts import AccountSettings
from pulse_tui.config.home import Home
from pulse_tui.config.secrets import Secrets
from pulse_tui.core.errors import BadInput
from pulse_tui.net.http import Http, HttpError, Response
from pulse_tui.oauth.client import OAuthClient
from pulse_tui.oauth.grants import Grant, SignedOut
from pulse_tui.safety.addresses import host_of
from pulse_tui.sdk.accounts import Credentials, LoginRefused, Service
from pulse_tui.store.database import Database

if TYPE_CHECKING:
    from ssl import SSLContext


def oauth_client(settings: AccountSettings, service: Service, client_secret: str) -> OAuthClient:
    """The account's own settings, with its preset's wherever it gives none."""
    own = settings.oauth
    if own is None:
        raise BadInput(
            "This account has a password, and no sign-in.", "Give the password again with: pulse accounts login NAME"
        )
    usual = settings.provider.oauth if settings.provider else None
    scopes = own.scopes or (usual.scopes if usual else ())
    if service == "graph":
        scopes = own.graph_scopes or (usual.graph_scopes if usual else ()) or scopes
    hint = {"login_hint": settings.address} if usual and settings.address else {}
    return OAuthClient(
        client_id=own.client_id,
        client_secret=client_secret,
        token_url=own.token_url or (usual.token_url if usual else ""),
        authorize_url=own.authorize_url or (usual.authorize_url if usual else None),
        device_url=own.device_url or (usual.device_url if usual else None),
        scopes=scopes,
        parameters={**hint, **(usual.parameters if usual else {}), **own.parameters},
        redirect_host=usual.redirect_host if usual else "127.0.0.1",
        repeats_scopes=bool(usual and usual.repeats_scopes),
        ca_file=settings.ca_file,
    )


class LiveAccount:
    def __init__(
        self, name: str, settings: AccountSettings, home: Home, secrets: Secrets, db: Database, http: Http
    ) -> None:
        self.name = name
        self.settings = settings
        self.address = settings.address
        self.person = settings.name
        self.user = settings.user or settings.address
        self.provider = settings.provider_name
        self.imap = settings.incoming
        self.smtp = settings.outgoing
        self.folders = settings.folders
        self.sent_folder = settings.sent_folder
        self.caldav = settings.caldav_url
        self.carddav = settings.carddav_url
        self.graph = settings.graph_url
        self.refusals = Refusals(name, db)
        self._home = home
        self._secrets = secrets
        self._db = db
        self._http = http.trusting(settings.ca_file)

    @property
    def remedy(self) -> str:
        """For a refused login."""
        command = f"pulse accounts login {shlex.quote(self.name)}"
        if self.settings.oauth:
            return f"Sign in again with /start account, or: {command}"
        advice = self.settings.provider.password_advice if self.settings.provider else ""
        return f"{advice} Give the password again with /start account, or: {command}".strip()

    def grant(self, service: Service) -> Grant:
        """Graph has one of its own, since a token of Microsoft's opens either mail or Graph."""
        return Grant(f"{self.name}.graph" if service == "graph" else self.name, self._home, self._secrets, self._db)

    def oauth_client(self, service: Service) -> OAuthClient:
        written = self.settings.oauth.client_secret if self.settings.oauth else ""
        return oauth_client(self.settings, service, self._secret(written))

    async def request(self, method: str, url: str, **options: Any) -> Response:
        service: Service = "graph" if self.graph and f"{url}/".startswith(f"{self.graph}/") else "dav"
        if not (self.caldav or self.carddav):
            service = "graph"
        servers = [self.graph] if service == "graph" else [self.caldav, self.carddav]
        is_own = partial(may_log_in, servers=list(filter(None, servers)), other_sites=self.settings.sites)
        credentials = await self.credentials(service)
        for may_renew in (credentials.is_token, False):
            try:
                response = await send(self._http, credentials, is_own, method, url, **options)
            except OtherSite as error:
                if not is_in_the_clear(error.url):
                    error.hint = f"If you trust it, add it to accounts.{self.name}.sites with: pulse config edit"
                raise
            except HttpError as error:
                if error.status != 401:
                    raise
                if not may_renew:
                    break
                credentials = await self.credentials(service, instead_of=credentials)
            else:
                await self.accepted(service)
                return response
        raise await self.refused(service, f"{host_of(url)} refused the login of {self.user}.")

    async def credentials(self, service: Service, *, instead_of: Credentials | None = None) -> Credentials:
        if refusal := await self.refusals.standing(service, self._checksum()):
            raise self._error(refusal.reason)
        try:
            return await self._stored_credentials(service, instead_of)
        except SignedOut as error:
            raise await self.refused(service, error.message) from error

    async def refused(self, service: Service, reason: str) -> LoginRefused:
        reason = self._secrets.redact(reason)
        error = self._error(reason)
        await self.refusals.add(service, self._checksum(), reason, str(error))
        return error

    async def accepted(self, service: Service) -> None:
        await self.refusals.end(service)

    async def trust(self) -> SSLContext:
        from pulse_tui.net.proxies import trust_in

        return await asyncio.to_thread(trust_in, self.settings.ca_file)

    async def _stored_credentials(self, service: Service, instead_of: Credentials | None) -> Credentials:
        if self.settings.oauth is None:
            return Credentials(self.user, self._password(), is_token=False)
        refused_token = instead_of.secret if instead_of else None
        token = await self.grant(service).access_token(self.oauth_client(service), instead_of=refused_token)
        return Credentials(self.user, token, is_token=True)

    def _error(self, reason: str) -> LoginRefused:
        return LoginRefused(f"The account '{self.name}' needs you: {reason}", self.remedy)

    def _password(self) -> str:
        if password := self._secret(self.settings.password):
            return password
        raise BadInput(f"The password of the account '{self.name}' is empty.", self.remedy)

    def _secret(self, written: str) -> str:
        return self._secrets.resolve(written, f"The account '{self.name}'")

    def _checksum(self) -> str:
        """It is stored in the database, so it is too short to find a password by."""
        login = self.settings.model_dump_json() + self._secret(self.settings.password)
        return hashlib.sha256(login.encode()).hexdigest()[:3]
