"""The person's events: their own, imported ones, invitations and subscriptions."""

from . import agenda, briefing, editing, importing, planning, subscriptions
from .settings import pack

__all__ = ["agenda", "briefing", "editing", "importing", "pack", "planning", "subscriptions"]
