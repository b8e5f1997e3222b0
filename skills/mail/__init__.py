"""The person's mail: read without changing it, sorted once, and answered only with their approval."""

from . import checking, drafts, importing, inbox, polling, sending
from .settings import pack

__all__ = ["checking", "drafts", "importing", "inbox", "pack", "polling", "sending"]
