"""Handing one message to an SMTP server, and knowing whether it was taken."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from pulse_tui.sdk import PulseError, Uncertain, one_line

from ..accounts import Server
from .credentials import PATIENCE, Login, Refused, unreachable

if TYPE_CHECKING:
    from smtplib import SMTP

PATIENCE_AFTER_DATA = 600
"""Seconds. RFC 5321 allows a server this long to accept a message, and giving up sooner invites a duplicate."""
_OUR_NAME = "[127.0.0.1]"
"""The machine's own name is slow to look up, and would end up in the message's headers."""


def deliver(server: Server, login: Login, sender: str, recipients: Sequence[str], data: bytes) -> None:
    """All recipients or none. Raises Uncertain if the message may have gone out, and PulseError if it has not."""
    import smtplib

    client: SMTP | None = None
    try:
        if server.security == "tls":
            client = smtplib.SMTP_SSL(server.host, server.port or 0, _OUR_NAME, timeout=PATIENCE, context=login.trust)
        else:
            client = smtplib.SMTP(server.host, server.port or 0, _OUR_NAME, PATIENCE)
            if server.security == "starttls":
                client.starttls(context=login.trust)
        client.ehlo()
        _log_in(client, server.host, login)
        wide = [] if all(each.isascii() for each in (sender, *recipients)) else ["SMTPUTF8"]
        _expect(client.mail(sender, wide), f"{server.host} refused the sender {sender}")
        for recipient in recipients:
            _expect(client.rcpt(recipient), f"{server.host} refused {recipient}")
        _hand_over(client, server.host, data)
    except (OSError, UnicodeError) as error:
        raise PulseError(f"Nothing was sent. {unreachable(server.host, error)}") from error
    finally:
        if client:
            with suppress(OSError):
                client.putcmd("quit")
            client.close()


def _log_in(client: SMTP, host: str, login: Login) -> None:
    """One attempt. The library's own `login` tries a wrong password with every mechanism in turn."""
    if not client.has_extn("auth"):
        return
    if login.is_token:
        steps = ["AUTH XOAUTH2 " + _encoded(f"user={login.user}\x01auth=Bearer {login.secret}\x01\x01"), ""]
    elif "PLAIN" in client.esmtp_features["auth"].upper().split():
        steps = ["AUTH PLAIN " + _encoded(f"\0{login.user}\0{login.secret}")]
    else:
        steps = ["AUTH LOGIN", _encoded(login.user), _encoded(login.secret)]
    for step in steps:
        code, said = client.docmd(step)
        if code != 334:
            break
    if code != 235:
        raise Refused(f"Nothing was sent. {host} refused the login: {_text(code, said)}.")


def _hand_over(client: SMTP, host: str, data: bytes) -> None:
    import smtplib

    assert client.sock
    client.sock.settimeout(PATIENCE_AFTER_DATA)
    try:
        answer = client.data(data)
    except smtplib.SMTPDataError as error:
        answer = error.smtp_code, b"it would not take a message"
    except OSError as error:
        raise Uncertain(f"{host} did not say whether it took the message.", "Look among your sent mail.") from error
    if not 200 <= answer[0] < 600:
        raise Uncertain(f"{host} gave an answer that Pulse does not understand.", "Look among your sent mail.")
    _expect(answer, f"{host} refused the message")


def _expect(answer: tuple[int, bytes], refusal: str) -> None:
    if not 200 <= answer[0] < 300:
        is_passing = answer[0] < 500
        hint = "Try again later." if is_passing else "Mend what it objects to, and send it again."
        raise PulseError(f"Nothing was sent. {refusal}: {_text(*answer)}.", hint)


def _text(code: int, said: bytes) -> str:
    return f"{code} {one_line(said.decode(errors='replace'), 160).rstrip('.')}"


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
