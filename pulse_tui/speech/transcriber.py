"""A recording as text, through whichever model `voice.model` names."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.llm.models import Models
from pulse_tui.net.http import Http
from pulse_tui.speech import whisper
from pulse_tui.speech.recordings import Recording, UnusableRecording

Report = Callable[[str], None]
"""Is given a sentence for the person before each slow step."""
HOW_TO_GET_ONE = (
    "Install Pulse with its 'voice' extra, or set voice.model to a provider's model, like openai/gpt-transcribe."
)


def unreported(sentence: str) -> None:
    """The `Report` of work that nobody watches."""


@dataclass(frozen=True)
class Transcription:
    text: str
    heard_by: str


class Transcriber:
    def __init__(self, config: ConfigFile, models: Models, http: Http) -> None:
        self._config = config
        self._models = models
        self._http = http

    async def transcribe(self, name: str, data: bytes, caller: Caller, report: Report = unreported) -> Transcription:
        """Raises `UnusableRecording` for one that is damaged, too long or silent."""
        recording = await asyncio.to_thread(Recording.of, name, data)
        settings = self._config().voice
        provider, _, model = settings.model.partition("/")
        if provider == "local":
            if not whisper.is_installed():
                raise BadInput(f"{name} is a recording, and whisper.cpp is not installed.", HOW_TO_GET_ONE)
            file = await whisper.model_file(model, self._http, report)
            report(f"Transcribing {name}…")
            text = await whisper.run_whisper(recording, file, settings.language)
            heard_by = f"whisper.cpp, {PurePath(model).stem}"
        else:
            report(f"Sending {name} to {provider} to be transcribed…")
            upload = (f"recording.{recording.format}", recording.data)
            text = await self._models.transcribe(settings.model, upload, recording.seconds, settings.language, caller)
            heard_by = settings.model
        if not text.strip():
            raise UnusableRecording(f"No speech was heard in {name}.", "Check that it has sound, or record it again.")
        return Transcription(text.strip(), heard_by)
