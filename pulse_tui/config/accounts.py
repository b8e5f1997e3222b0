"""The `accounts` section of config.yaml: the person's mail, calendars, tasks and contacts on servers."""

from __future__ import annotations

import re
from ipaddress import ip_address
from typing import Annotated, Literal, Self, get_args
from urllib.parse import quote, urlsplit

from pydantic import Field, model_validator

from pulse_tui.config.account_presets import ACCOUNT_PRESETS, AccountPreset, preset_for
from pulse_tui.config.fields import Settings, Texts, parsed_by
from pulse_tui.core.errors import BadInput, did_you_mean

Use = Literal["mail", "calendar", "contacts"]
Security = Literal["tls", "starttls", "none"]
_STARTTLS_PORTS = (25, 143, 587)
_OTHER_NAMES = {"gmail": "google", "protonbridge": "proton", "office365": "microsoft365", "hotmail": "outlook"}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class MailServer(Settings):
    """An IMAP or SMTP server. One that an `Account` gives always has its port and its security."""

    host: str
    port: Annotated[int, Field(gt=0, lt=65536)] | None = None
    security: Security | None = None

    @model_validator(mode="after")
    def _never_in_the_clear(self) -> Self:
        if self.security == "none" and not is_loopback(self.host):
            raise ValueError("'none' would send the password unencrypted, so it is only for this machine")
        return self

    def completed(self, tls_port: int, plain_port: int, *, starttls: bool = False) -> MailServer:
        security = self.security or ("starttls" if starttls else None)
        port = self.port or (tls_port if security in (None, "tls") else plain_port)
        security = security or ("starttls" if port in _STARTTLS_PORTS else "tls")
        return MailServer(host=self.host, port=port, security=security)


def mail_server(text: str) -> MailServer:
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+))(?::(\d{1,5}))?", text.strip())
    if not found or not 0 < int(found[3] or 1) < 65536:
        raise BadInput(f"'{text}' is not a server.", "Write one like mail.example.org:993.")
    return MailServer(host=found[1] or found[2], port=int(found[3]) if found[3] else None)


def server_address(text: str) -> str:
    """Unlike other web addresses, it keeps a closing slash, which matters to DAV servers."""
    address = text.strip() if "://" in text else f"https://{text.strip()}"
    try:
        parts = urlsplit(address)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or re.search(r"[\s\\]", parts.netloc):
        raise BadInput(f"'{text}' is not a web address.", "Write one like https://dav.example.org/.")
    if "@" in parts.netloc:
        raise BadInput("A server's address cannot hold a login.", "Give the user and the password by themselves.")
    return address


def _sign_in_address(text: str) -> str:
    address = server_address(text)
    if address.startswith("http://") and not is_loopback(urlsplit(address).hostname or ""):
        raise BadInput(f"'{text}' would send tokens unencrypted.", "Use https://.")
    return address


def mail_address(text: str) -> str:
    if not re.fullmatch(r"[^\s@<>,]+@[^\s@<>,/:]+", text.strip()):
        raise BadInput(f"'{text}' is not a mail address.", "Write one like ann@example.org.")
    return text.strip()


def preset_name(text: str) -> str:
    name = re.sub(r"[\s_-]", "", text.lower())
    name = _OTHER_NAMES.get(name, name)
    if name not in ACCOUNT_PRESETS:
        raise BadInput(f"'{text}' is not a preset.", did_you_mean(name, ACCOUNT_PRESETS))
    return name


ServerAddress = Annotated[str, parsed_by(server_address)]
SignInAddress = Annotated[str, parsed_by(_sign_in_address)]
Scopes = Annotated[tuple[str, ...], parsed_by(str.split)]


class OAuthSettings(Settings):
    """The person's own client. A preset supplies the addresses and the scopes."""

    client_id: str
    client_secret: str = ""
    authorize_url: SignInAddress | None = None
    token_url: SignInAddress | None = None
    device_url: SignInAddress | None = None
    scopes: Scopes = ()
    graph_scopes: Scopes = ()
    """Microsoft gives one token for mail and another for Graph."""
    parameters: dict[str, str] = Field(default_factory=dict)
    """Added to the address that the browser opens, such as `prompt: consent`."""


class AccountSettings(Settings):
    address: Annotated[str, parsed_by(mail_address)] = ""
    name: Annotated[str, Field(pattern=r"^[^\r\n]*$")] = ""
    """The person's name, as recipients see it."""
    preset: Annotated[str, parsed_by(preset_name)] | None = None
    user: str = ""
    password: str = ""
    oauth: OAuthSettings | None = None
    imap: Annotated[MailServer | None, parsed_by(mail_server)] = None
    smtp: Annotated[MailServer | None, parsed_by(mail_server)] = None
    dav: ServerAddress | None = None
    carddav: ServerAddress | None = None
    """For contacts that are not where `dav` is."""
    graph: ServerAddress | None = None
    use: Annotated[tuple[Use, ...], parsed_by(lambda text: re.findall(r"\w+", text.lower()))] = get_args(Use)
    sites: Texts = ()
    """Other sites that may be given the login, when a server sends Pulse on to them."""
    ca_file: str = ""
    folders: Texts = ("INBOX",)
    sent_folder: str = ""

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        provider = self.provider
        if not (self.user or self.address):
            raise ValueError("an account needs an address or a user")
        if bool(self.password) == bool(self.oauth):
            raise ValueError("give either a password or oauth")
        if self.password and provider and not provider.password_advice:
            raise ValueError(f"{provider.title} takes no password: give oauth, or run `pulse accounts add`")
        if self.oauth and not (provider and provider.oauth):
            has_a_way_in = self.oauth.authorize_url or self.oauth.device_url
            if not (self.oauth.token_url and has_a_way_in):
                raise ValueError("oauth needs a token_url, and an authorize_url or a device_url")
        if provider and provider.dav_path and not self.dav:
            raise ValueError(f"give the address of your {provider.title} as dav")
        if not (self.incoming or self.outgoing or self.caldav_url or self.carddav_url or self.graph_url):
            raise ValueError(f"give dav, imap and smtp, or a preset: {', '.join(ACCOUNT_PRESETS)}")
        if (self.incoming or self.outgoing) and not self.address:
            raise ValueError("a mailbox needs an address")
        if self.graph_url and not self.oauth:
            raise ValueError("graph needs oauth")
        return self

    @property
    def provider_name(self) -> str | None:
        """The address decides only where no server is named: a password must not go to a server it is not for."""
        names_a_server = self.imap or self.smtp or self.dav or self.carddav or self.graph
        return self.preset or (None if names_a_server else preset_for(self.address))

    @property
    def provider(self) -> AccountPreset | None:
        return ACCOUNT_PRESETS[self.provider_name] if self.provider_name else None

    @property
    def incoming(self) -> MailServer | None:
        return self._mail_server(self.imap, self._usual.imap, 993, 143)

    @property
    def outgoing(self) -> MailServer | None:
        return self._mail_server(self.smtp, self._usual.smtp, 465, 587)

    @property
    def caldav_url(self) -> str | None:
        return self._dav_url(self.dav, self._usual.caldav) if "calendar" in self.use else None

    @property
    def carddav_url(self) -> str | None:
        return self._dav_url(self.carddav or self.dav, self._usual.carddav) if "contacts" in self.use else None

    @property
    def graph_url(self) -> str | None:
        url = self.graph or self._usual.graph
        return url.rstrip("/") if url and "calendar" in self.use else None

    @property
    def protocols(self) -> set[str]:
        """What it speaks, by the names that a pack lists under `accounts` in its SKILL.md."""
        servers = {
            "imap": self.incoming,
            "smtp": self.outgoing,
            "caldav": self.caldav_url,
            "carddav": self.carddav_url,
            "graph": self.graph_url,
        }
        return {protocol for protocol, server in servers.items() if server}

    @property
    def _usual(self) -> AccountPreset:
        return self.provider or AccountPreset(title="")

    def _mail_server(self, given: MailServer | None, usual: str | None, tls: int, plain: int) -> MailServer | None:
        server = given or (mail_server(usual) if usual else None)
        if server is None or "mail" not in self.use:
            return None
        return server.completed(tls, plain, starttls=self._usual.starttls)

    def _dav_url(self, given: str | None, usual: str | None) -> str | None:
        path = self._usual.dav_path
        if given:
            return given.rstrip("/") + path if path and path.rstrip("/") not in given else given
        if usual is None or (self._usual.dav_needs_oauth and not self.oauth):
            return None
        return usual.format(address=quote(self.address, safe="@"))
