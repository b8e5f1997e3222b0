"""An account that is being set up: what was typed and what was found, before any login is tried."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pydantic import ValidationError

from pulse_tui.accounts.sites import site_of
from pulse_tui.config.account_presets import ACCOUNT_PRESETS, AccountPreset, preset_for
from pulse_tui.config.accounts import AccountSettings, MailServer, mail_server
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.safety.addresses import host_of

SERVER_KEYS = ("imap", "smtp", "dav", "carddav", "graph")


@dataclass(frozen=True)
class Draft:
    written: JsonObject
    """As it would stand in the configuration, without a password."""
    was_discovered: bool = False
    name: str = ""
    """Of the account that it changes, or that the person chose for it."""

    @property
    def title(self) -> str:
        return str(self.written.get("address") or host_of(self.written["dav"]))

    @property
    def provider(self) -> AccountPreset | None:
        by_address = None if self.names_servers else preset_for(self.written.get("address", ""))
        name = self.written.get("preset") or by_address
        return ACCOUNT_PRESETS[name] if name else None

    @property
    def names_servers(self) -> bool:
        return any(key in self.written for key in SERVER_KEYS)

    @property
    def has_servers(self) -> bool:
        return self.names_servers or bool(self.provider and self.provider.imap)

    @property
    def takes_password(self) -> bool:
        return self.provider is None or bool(self.provider.password_advice)

    @property
    def other_sites(self) -> list[str]:
        """Those found for the address that are not on its own site. Records can be forged, so the person is asked."""
        if not self.was_discovered:
            return []
        if self.provider:
            return [self.provider.title]
        hosts = [self.written[key]["host"] for key in ("imap", "smtp") if key in self.written]
        hosts += [host_of(self.written[key]) for key in ("dav", "carddav") if key in self.written]
        own_site = site_of(self.written["address"].rpartition("@")[2])
        return [host for host in dict.fromkeys(hosts) if site_of(host) != own_site]

    @property
    def question(self) -> str:
        domain = self.written["address"].rpartition("@")[2]
        return f"{domain} says that its accounts are at {', '.join(self.other_sites)}. Log in there?"

    def undiscovered(self) -> Draft:
        return Draft({"address": self.written["address"]}, name=self.name)

    def shown(self, key: str) -> str:
        """As a person would type it."""
        value = self.written.get(key, "")
        if isinstance(value, dict):
            return ":".join(str(value[part]) for part in ("host", "port") if value.get(part))
        return str(value)

    def changed(self, **typed: str) -> Draft:
        """An empty text removes its key. One that is as `shown` keeps what was found, such as a server's security."""
        written = self.written | {key: text for key, text in typed.items() if text != self.shown(key)}
        if "dav" in typed and typed["dav"] != self.shown("dav"):
            written.pop("carddav", None)
        return replace(self, written={key: value for key, value in written.items() if value})

    def with_starttls(self, keys: Iterable[str]) -> Draft:
        """For those of the mail servers that were typed as HOST:PORT, so that their security was only a guess."""
        typed = {key: mail_server(self.written[key]) for key in keys if isinstance(self.written.get(key), str)}
        servers = {key: each.model_dump() | {"security": "starttls"} for key, each in typed.items() if each.port}
        return replace(self, written=self.written | servers)

    def settings(self, login: JsonObject) -> AccountSettings:
        """With a complaint in the words of the form, since the person never saw the configuration."""
        if not self.has_servers:
            raise BadInput(f"No server is known for {self.title}.", "Give its IMAP and SMTP or its calendar server.")
        if "smtp" in self.written and "imap" not in self.written and not self.provider:
            raise BadInput("Give the IMAP server too.")
        try:
            return AccountSettings.model_validate({**self.without_login(), **login})
        except ValidationError as error:
            complaint = error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".")
            raise BadInput(f"{complaint[0].upper()}{complaint[1:]}.") from None

    def without_login(self) -> JsonObject:
        """A server whose security follows from its port is written the short way."""
        written = {key: value for key, value in self.written.items() if key not in ("password", "oauth")}
        for key, ports in (("imap", (993, 143)), ("smtp", (465, 587))):
            if self.was_discovered and isinstance(written.get(key), dict):
                is_usual = mail_server(self.shown(key)).completed(*ports) == MailServer(**written[key])
                written[key] = self.shown(key) if is_usual else written[key]
        return written
