"""What a tool call would do, in the terms that the gate decides on."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from pulse_tui.core.errors import describe, explain
from pulse_tui.core.origin import Origin


class Effect(StrEnum):
    READ = "read"
    STORE = "store"
    FETCH = "fetch"
    DESTROY = "destroy"
    EXECUTE = "execute"
    SEND = "send"

    @property
    def risky(self) -> bool:
        """Whether it cannot be taken back, and so asks by default."""
        return self in (Effect.DESTROY, Effect.EXECUTE, Effect.SEND)


class Decision(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


@dataclass(frozen=True, kw_only=True)
class Intent:
    """A tool's account of one call, worked out from the resolved arguments before anything runs."""

    effect: Effect | None = None
    """Replaces the tool's declared effect for this call."""
    title: str = ""
    destinations: tuple[str, ...] = ()
    """The recipients, path, address or command: what a rule's `destination` is matched against."""
    preview: str = ""
    """Shown with the approval beside the arguments: a diff, for a file."""
    fields: tuple[tuple[str, str], ...] = ()
    """Names and values that the approval shows in place of the arguments and the preview. They must tell it all."""
    revision_keys: tuple[str, ...] = ()
    """What makes two calls versions of one thing. A later message's call that shares a key replaces one that waits."""
    fingerprint: str = ""
    """The state that an approval relies on. If it differs when the person approves, Pulse asks again."""
    concern: str = ""
    """A reason to ask that only a rule naming the destination can lift."""
    must_ask: str = ""
    """A reason to ask that no rule can lift."""
    refusal: str = ""
    """A reason to deny outright."""
    url: str = ""
    """The address that would be fetched, when the caller chose it."""
    sandboxed: bool = False
    """Whether it is confined to the sandbox, and can be undone."""
    schedules: bool = False
    """Whether it starts, or steers, work that will run unattended."""
    silences: bool | None = None
    """Whether it stops, delays or removes something of the person's. Replaces what the tool declares, for this call."""
    writes: tuple[str, ...] = ()
    """Files and folders that it may change and that the caller names, besides its parameters of type Path."""
    steered_by: tuple[str, ...] | None = None
    """For an `execute` outside the sandbox: the only folders whose files bear on it. None means that any file may."""


@dataclass(frozen=True)
class Caller:
    """Who submits a call."""

    origin: Origin
    conversation: int | None = None
    run: int | None = None
    folders: tuple[str, ...] = ()
    """Folders allowed for this caller, besides the workspace and those in the configuration."""
    outside: tuple[str, ...] = ()
    """The sources of outside content that the caller has read."""
    typed: bool = False
    """The person typed these arguments themselves, so a path among them may be anywhere."""
    by_pack: bool = False
    """A pack's code chose these arguments, and not a model."""
    served: tuple[str, ...] = ()
    """The tools that it may call, if it is an MCP client."""

    @property
    def patrol(self) -> str | None:
        return self.origin.patrol

    @property
    def mcp_client(self) -> str | None:
        return self.origin.mcp_client

    def words_for(self, error: Exception) -> str:
        """A person is told the command to run next, and a model the tool to call."""
        return explain(error) if self.typed else describe(error)
