"""The three tokens. Only the API's can approve; the other two each open one route."""

from __future__ import annotations

import secrets
from typing import Literal

from pulse_tui.config.secrets import Secrets

Scope = Literal["api", "mcp", "calendar"]


def token_for(store: Secrets, scope: Scope, *, renew: bool = False) -> str:
    """Made when it is first asked for, and kept in the private file, where a service can read it too."""
    if renew or not (token := store.stored(f"{scope}-token")):
        store.store(f"{scope}-token", token := secrets.token_urlsafe(32), in_file=True)
    return token


def is_token(store: Secrets, scope: Scope, given: str) -> bool:
    token = store.stored(f"{scope}-token")
    return bool(token and secrets.compare_digest(token.encode(), given.encode(errors="replace")))
