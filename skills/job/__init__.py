"""A job search: postings are filtered and judged, and nothing reaches a recruiter except through the gate."""

from . import answering, chatting, exporting, greeting, letters, mailbox, pipeline, pulling, resumes, scanning, wants
from .settings import pack

__all__ = [
    "answering",
    "chatting",
    "exporting",
    "greeting",
    "letters",
    "mailbox",
    "pack",
    "pipeline",
    "pulling",
    "resumes",
    "scanning",
    "wants",
]
