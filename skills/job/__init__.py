"""A job search: postings are filtered and judged, and nothing reaches a recruiter except through the gate."""

from . import answering, chatting, greeting, letters, mailbox, pipeline, profile, scanning
from .settings import pack

__all__ = ["answering", "chatting", "greeting", "letters", "mailbox", "pack", "pipeline", "profile", "scanning"]
