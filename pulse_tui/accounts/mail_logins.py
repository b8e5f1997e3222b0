"""Trying a login at a mail server, and nothing more. The libraries block, so these run in a thread."""

from __future__ import annotations

import base64
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager

from pulse_tui.config.accounts import MailServer
from pulse_tui.core.errors import PulseError, describe
from pulse_tui.sdk.accounts import Credentials, LoginRefused

PATIENCE = 20
"""Seconds. The person is waiting."""
_PASSING = ("[UNAVAILABLE]", "[INUSE]", "[LIMIT]")


class NoTlsGreeting(PulseError):
    """The server did not begin with TLS. It may want STARTTLS."""


def imap_folders(server: MailServer, login: Credentials, trust: ssl.SSLContext) -> list[str]:
    from imapclient import IMAPClient, exceptions

    with _explained(server, exceptions.IMAPClientError):
        client = IMAPClient(server.host, server.port, ssl=server.security == "tls", ssl_context=trust, timeout=PATIENCE)
        with client:
            if server.security == "starttls":
                client.starttls(trust)
            try:
                if login.is_token:
                    client.oauth2_login(login.user, login.secret)
                elif (login.user + login.secret).isascii():
                    client.login(login.user, login.secret)
                else:
                    client.plain_login(login.user, login.secret)
            except exceptions.LoginError as error:
                if any(code in str(error) for code in _PASSING):
                    raise PulseError(f"{server.host} takes no logins just now.", "Try again later.") from None
                raise LoginRefused(f"{server.host} refused the login of {login.user}.") from None
            if client.has_capability("ID"):  # 163 lists nothing for a client that has not named itself
                client.id_({"name": "pulse-tui"})
            return [str(name) for _, _, name in client.list_folders()]


def try_smtp(server: MailServer, login: Credentials, trust: ssl.SSLContext) -> None:
    """One attempt: the library's own `login` tries a wrong password with every mechanism in turn."""
    import smtplib

    with _explained(server, UnicodeError):
        if server.security == "tls":
            client: smtplib.SMTP = smtplib.SMTP_SSL(
                server.host, server.port or 0, "[127.0.0.1]", timeout=PATIENCE, context=trust
            )
        else:
            client = smtplib.SMTP(server.host, server.port or 0, "[127.0.0.1]", PATIENCE)
        with closing(client):
            if server.security == "starttls":
                client.starttls(context=trust)
            client.ehlo()
            code = 235
            for line in _auth_lines(login, client.esmtp_features["auth"]) if client.has_extn("auth") else ():
                code, _ = client.docmd(line)
                if code != 334:
                    break
    if 400 <= code < 500:
        raise PulseError(f"{server.host} takes no logins just now.", "Try again later.")
    if code != 235:
        raise LoginRefused(f"{server.host} refused the login of {login.user}.")


def _auth_lines(login: Credentials, mechanisms: str) -> list[str]:
    def encoded(text: str) -> str:
        return base64.b64encode(text.encode()).decode()

    if login.is_token:
        return ["AUTH XOAUTH2 " + encoded(f"user={login.user}\x01auth=Bearer {login.secret}\x01\x01"), ""]
    if "PLAIN" in mechanisms.upper().split():
        return ["AUTH PLAIN " + encoded(f"\0{login.user}\0{login.secret}")]
    return ["AUTH LOGIN", encoded(login.user), encoded(login.secret)]


@contextmanager
def _explained(server: MailServer, other: type[Exception]) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        reason = f"The certificate of {server.host} is not trusted: {error.verify_message.rstrip('.')}."
        raise PulseError(reason, "If the server has its own, give that as the certificate file (ca_file).") from error
    except (OSError, UnicodeError, other) as error:
        reason = f"Could not talk to {server.host}:{server.port}: {describe(error).rstrip('.')}."
        is_handshake = isinstance(error, ssl.SSLError) and server.security == "tls"
        raise (NoTlsGreeting if is_handshake else PulseError)(reason, "Check its name and port.") from error
