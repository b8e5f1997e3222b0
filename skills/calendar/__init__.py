"""The person's events: their own, imported ones, invitations and subscriptions."""

from . import agenda, briefing, editing, exporting, importing, invitations, planning, subscriptions
from .settings import pack

__all__ = [
    "agenda",
    "briefing",
    "editing",
    "exporting",
    "importing",
    "invitations",
    "pack",
    "planning",
    "subscriptions",
]
