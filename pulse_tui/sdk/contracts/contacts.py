"""What packs ask of the contacts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.text import one_line
from pulse_tui.sdk.contracts.contract import Contract
from pulse_tui.sdk.records import Ref

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context

MOST_LISTED = 8
_AND = re.compile(r" (?:and|&) |[和、]")


@dataclass(frozen=True, kw_only=True)
class Contact:
    ref: Ref
    name: str
    role: str
    """What tells them from others of their name: 'your sister', or their organisation."""
    emails: tuple[str, ...]
    """Mail goes to the first."""
    outside: str
    """The outside content that was read before it was saved or changed. Empty once the person has confirmed it."""


class Contacts(Contract):
    NAME = "contacts"
    TOOLS = ()

    async def find(self, words: str) -> list[Contact]:
        """Everybody whom a name, a nickname, a relation such as 'my sister', or a mail address may mean. A lookup."""
        return await self._look_up("find", words=words)

    @classmethod
    async def addresses_of(cls, ctx: Context, words: str) -> list[str]:
        """The mail address for a name or a relation, or one each for 'Anna and Ben'. Raises BadInput if in doubt.

        An error carries no mark, so it quotes nothing that was saved after outside content.
        """
        contacts = ctx.provider_of(cls)
        fitting = await contacts.find(words) if contacts else []
        shown = one_line(words, 80)
        if not fitting and len(names := _AND.split(words)) > 1:
            return [address for name in names for address in await cls.addresses_of(ctx, name.strip())]
        if not fitting:
            raise NotFound(f"'{shown}' is not a mail address, or anybody in the contacts.", "What is their address?")
        if fitting[1:]:
            choices = " or ".join(map(_as_choice, fitting[:MOST_LISTED]))
            more = f", or one of {len(fitting) - MOST_LISTED} more" if len(fitting) > MOST_LISTED else ""
            raise BadInput(f"'{shown}' may be {choices}{more}.", "Which one is meant?")
        if not fitting[0].emails:
            raise BadInput(f"The contact '{shown}' has no mail address.", "What is their address?")
        return [fitting[0].emails[0]]


def _as_choice(contact: Contact) -> str:
    if contact.outside:
        return f"contact {contact.ref.id}, which is not confirmed"
    details = ", ".join(filter(None, [contact.role, *contact.emails[:1]]))
    return f"{contact.name} ({details})" if details else contact.name
