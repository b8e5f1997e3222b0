"""An outgoing message: checked, shown for approval, and written as MIME."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from pulse_tui.sdk import BadInput, Component, Intent, file_size, one_line, well_formed

from .accounts import Account
from .mailboxes import account_named, accounts_of, own_addresses
from .settings import NO_ACCOUNT, Ctx
from .store import MESSAGES, SENT, Draft, Message

_BREAK = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
_ADDRESS = re.compile(r"(?!.*=\?)[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*")
_ANSWERED = re.compile(r"(re|aw|sv|回复|答复)\s*[:：]", re.IGNORECASE)
_DISTINCTIVE_LENGTH = 30
"""A shorter body, such as "Thanks!", fits many different messages."""


@dataclass(frozen=True, kw_only=True)
class Letter:
    account: str
    sender: Account
    to: tuple[str, ...]
    cc: tuple[str, ...] = ()
    subject: str
    body: str
    answers: Message | None = None
    files: tuple[Path, ...] = ()
    enclosed: tuple[tuple[str, bytes], ...] = ()
    """The name and content of each file of a message that it forwards."""
    message_id: str = ""
    """A new one, unless it is given."""
    calendar: str = ""
    """An invitation, or an answer to one, as iCalendar text."""

    def __post_init__(self) -> None:
        if not self.to:
            raise BadInput("The message has no recipient.", "Give an address, or a contact's name.")
        if _BREAK.search(self.subject):
            raise BadInput("A subject must be one line.")

    @property
    def recipients(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.to, *self.cc)))

    def intent(self, limit: int, *, with_body: bool = False) -> Intent:
        """The preview goes with the arguments, so it has the body only where that is not among them."""
        if not self.sender.outgoing:
            raise BadInput(f"The account '{self.account}' has no smtp server.", "Give it one, or name another account.")
        if (size := sum(file.stat().st_size for file in self.files)) > limit:
            hint = "Send fewer, or raise packs.mail.max_megabytes."
            raise BadInput(f"The attachments are {file_size(size)}, and the limit is {file_size(limit)}.", hint)
        asked = self.answers.sender if self.answers and self.answers.category != SENT else ""
        lines = {
            "From": self.sender.address,
            "Cc": ", ".join(self.cc),
            "Subject": self.subject,
            "Note": f"it does not go to {asked}, who wrote the message" if asked and asked not in self.to else "",
        }
        attached = [f"{file} ({file_size(file.stat().st_size)})" for file in self.files]
        fields = {
            "From": lines["From"],
            "To": ", ".join(self.to),
            "Cc": lines["Cc"],
            "Subject": self.subject or "(none)",
            "Attached": "\n".join([*attached, *(name for name, _ in self.enclosed)]),
            "Note": lines["Note"],
            "Body": self.body if self.body.strip() else "(empty)",
            "Calendar": self.calendar.replace("\r\n", "\n"),
        }
        shown = "\n".join(f"{name}: {value}" for name, value in lines.items() if value)
        verb = "Reply to" if self.answers else "Mail"
        return Intent(
            title=f"{verb} {', '.join(self.recipients)}: {one_line(self.subject, 80)}",
            destinations=self.recipients,
            preview=f"{shown}\n\n{self.body}" if with_body else shown,
            fields=tuple((name, value) for name, value in fields.items() if value),
            revision_keys=self._revision_keys(),
            fingerprint=sha256(well_formed(f"{shown}\n\n{self.body}").encode()).hexdigest(),
        )

    def _revision_keys(self) -> tuple[str, ...]:
        """Another version answers the same message, or goes to the same people with the same subject or content."""
        if self.answers:
            return (f"answer to {self.answers.id}",)
        people = sorted(each.lower() for each in self.to)
        keys = []
        if subject := " ".join(self.subject.casefold().split()):
            keys.append(f"subject {people} {subject}")
        if len(body := self.body.strip()) >= _DISTINCTIVE_LENGTH:
            keys.append(f"content {people} {self.files} {body}")
        return tuple(keys)

    def written(self, now: datetime) -> bytes:
        import mimetypes
        from email import policy, utils
        from email.header import Header
        from email.headerregistry import Address
        from email.message import EmailMessage

        address = self.sender.address
        plain = all(each.isascii() for each in (address, *self.recipients))
        message = EmailMessage(policy.SMTP.clone(cte_type="7bit", utf8=not plain, refold_source="none"))
        message["From"] = Address(self.sender.name, *address.rsplit("@", 1))
        for name, addresses in (("To", self.to), ("Cc", self.cc)):
            if addresses:
                message[name] = [Address("", *each.rsplit("@", 1)) for each in addresses]
        # The policy would decode an encoded word, and with it a line break that the person was not shown.
        literal = self.subject.isascii() and "=?" not in self.subject and len(self.subject) < 900
        subject = Header(well_formed(self.subject), "us-ascii" if literal else "utf-8", header_name="Subject")
        message.set_raw("Subject", subject.encode())
        message["Date"] = utils.format_datetime(now)
        # Set as they are: the library folds a long id into encoded words, which breaks the thread.
        message.set_raw("Message-ID", self.message_id or f"<{os.urandom(16).hex()}@{address.rpartition('@')[2]}>")
        if self.answers and self.answers.message_id:
            chain = [*self.answers.ancestors, self.answers.message_id]
            message.set_raw("In-Reply-To", chain[-1])
            message.set_raw("References", "\n ".join(dict.fromkeys([chain[0], *chain[-19:]])))
        message.set_content(well_formed(self.body))
        if self.calendar:
            method = {"method": Component.parse(self.calendar).text("METHOD"), "charset": "utf-8"}
            message.add_alternative(well_formed(self.calendar).encode(), "text", "calendar", params=method)
        for given, content in (*((file.name, file.read_bytes()) for file in self.files), *self.enclosed):
            kind, packed = mimetypes.guess_type(given)
            known = kind and not packed and not kind.startswith(("message/", "multipart/"))
            main, _, sub = (kind if kind and known else "application/octet-stream").partition("/")
            name = one_line(well_formed(given)).replace("=?", "= ?")
            message.add_attachment(content, maintype=main, subtype=sub, filename=name)
        return message.as_bytes()


def addresses(text: str) -> tuple[str, ...]:
    """Bare ones, since a name beside an address could make an approval say what is not so."""
    return tuple(dict.fromkeys(map(_checked, listed(text))))


def listed(text: str) -> list[str]:
    """Each of the recipients in a text: its address, or else the words that stand in place of one."""
    if _BREAK.search(text):
        raise BadInput("An address must be one line.")
    pieces = re.split(r"[,;，；]", re.sub(r'"[^"]*"\s*<', "<", text))
    found = [re.sub(r"^[^<>@]*<(.*)>$", r"\1", piece.strip()) for piece in pieces if piece.strip()]
    return [each.removeprefix("@") if each.count("@") == 1 else each for each in found]  # as in "tell @Anna"


def _checked(address: str) -> str:
    if len(address) > 254 or not _ADDRESS.fullmatch(address):
        raise BadInput(f"'{one_line(address, 80)}' is not a mail address.", "Separate several with commas.")
    return address


def account_for(ctx: Ctx, name: str, answers: Message | None = None) -> str:
    accounts = accounts_of(ctx)
    if not accounts:
        raise BadInput(*NO_ACCOUNT)
    if name:
        return account_named(ctx, name)
    if answers and answers.account in accounts:
        return answers.account
    named = {each.lower() for each in (*answers.recipients, *answers.copies)} if answers else set()
    return next((key for key, each in accounts.items() if each.address.lower() in named), next(iter(accounts)))


def fresh(ctx: Ctx, to: str, cc: str, subject: str, body: str, account: str) -> Letter:
    account = account_for(ctx, account)
    sender = accounts_of(ctx)[account]
    return Letter(account=account, sender=sender, to=addresses(to), cc=addresses(cc), subject=subject, body=body)


async def of_draft(ctx: Ctx, draft: Draft) -> Letter:
    letter = fresh(ctx, draft.recipients, draft.copies, draft.subject, draft.body, draft.account)
    return replace(letter, answers=await MESSAGES.get(ctx, draft.answers)) if draft.answers else letter


def answer(ctx: Ctx, message: Message, body: str, account: str, *, everyone: bool) -> Letter:
    account = account_for(ctx, account, message)
    own = own_addresses(ctx)
    to = message.recipients if message.category == SENT else message.reply_to or (message.sender,)
    others = (*message.recipients, *message.copies) if everyone else ()
    subject = _BREAK.sub(" ", message.subject)
    return Letter(
        account=account,
        sender=accounts_of(ctx)[account],
        to=tuple(map(_checked, filter(None, to))),
        cc=tuple(_checked(each) for each in dict.fromkeys(others) if each.lower() not in own and each not in to),
        subject=subject if _ANSWERED.match(subject) else f"Re: {subject}".strip(),
        body=body,
        answers=message,
    )
