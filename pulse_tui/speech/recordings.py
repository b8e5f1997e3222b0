"""Telling a recording by its content, and how long it is."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from dataclasses import dataclass

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import file_size

LARGEST_RECORDING = 100_000_000
MOST_MINUTES = 30
RECORDING_ENDINGS = (".wav", ".ogg", ".oga", ".opus", ".flac", ".mp3", ".aiff", ".m4a", ".aac", ".amr", ".webm")

_SIGNATURES = {
    "wav": rb"RIFF....WAVE",
    "ogg": rb"OggS\0",
    "flac": rb"fLaC[\0\x80]",
    "mp3": rb"ID3[\2-\4]\0|\xff[\xfb\xfa\xf3\xf2\xe3\xe2]",
    "aiff": rb"FORM....AIF[FC]",
    "m4a": rb"\0\0..ftyp(M4A |mp4[12]|iso[m2-6]|3gp.|dash)",
    "aac": rb"\xff[\xf1\xf9]",
    "amr": rb"#!AMR",
    "webm": rb"\x1a\x45\xdf\xa3",
}
_FEWEST_BYTES_A_SECOND = 1500


class UnusableRecording(BadInput):
    """The message names the recording and the cause."""


@dataclass(frozen=True)
class Recording:
    name: str
    data: bytes
    format: str
    """Its usual ending, without the dot."""
    seconds: float
    """As its header states, or else on the long side."""

    @classmethod
    def of(cls, name: str, data: bytes) -> Recording:
        if len(data) > LARGEST_RECORDING:
            raise UnusableRecording(
                f"{name} is over {file_size(LARGEST_RECORDING)}, the limit for a recording.", "Give a part of it."
            )
        if not (found := _format_of(data)):
            kinds = "Pulse takes WAV, Ogg, Opus, FLAC, MP3, AIFF, M4A, AAC, AMR and WebM."
            raise UnusableRecording(f"{name} is {'not a recording of a known kind' if data else 'empty'}.", kinds)
        stated = 0 if found == "aac" else _stated_seconds(data)  # AAC has no header, and passes for a short MP3
        if stated > MOST_MINUTES * 60:
            raise too_long(name)
        return cls(name, data, found, stated or len(data) / _FEWEST_BYTES_A_SECOND)


def is_recording(name: str, data: bytes) -> bool:
    """By its content. One that only has a recording's name is taken for a damaged recording."""
    return bool(_format_of(data)) or name.lower().endswith(RECORDING_ENDINGS)


def too_long(name: str) -> UnusableRecording:
    return UnusableRecording(f"{name} is longer than {MOST_MINUTES} minutes, the limit.", "Give a part of it.")


def _format_of(data: bytes) -> str:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data, re.DOTALL)), "")


def _stated_seconds(data: bytes) -> float:
    from tinytag import TinyTag, TinyTagException

    with suppress(TinyTagException):
        return TinyTag.get(file_obj=io.BytesIO(data), tags=False).duration or 0
    return 0
