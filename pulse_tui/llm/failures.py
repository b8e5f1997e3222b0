"""The SDKs' exceptions, as errors that name the cause and say whether to try again."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime

from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import one_line
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.request import ModelError

_OVERFLOW = ("context size", "context length", "context_length", "context window", "prompt is too long")


class ContextFull(ModelError):
    """The conversation no longer fits the model."""


@contextmanager
def translated(endpoint: Endpoint, model: str) -> Iterator[None]:
    """Both SDKs come from one generator, so their exceptions have the same shape."""
    name = f"{endpoint.provider}/{model}"
    try:
        yield
    except PulseError:
        raise
    except Exception as error:  # a server that answers nonsense makes the SDKs fail in many ways
        kind, status = type(error).__name__, getattr(error, "status_code", None)
        if "Timeout" in kind:
            hint = f"If it is only slow, raise providers.{endpoint.provider}.timeout."
            raise ModelError(f"{name} was silent for {endpoint.timeout:.0f} seconds.", hint, status=200) from error
        if "Connect" in kind:
            hint = "Check that the server is running and that you are online."
            raise ModelError(f"Could not reach {name} at {endpoint.base_url}.", hint, transient=True) from error
        said = one_line(_said(error).replace(endpoint.key, "[key]") if len(endpoint.key) > 7 else _said(error), 240)
        if status in (None, 200):
            raise ModelError(f"{name} failed while answering: {said}", transient=True, status=200) from error
        headers = getattr(getattr(error, "response", None), "headers", {})
        raise _refusal(endpoint, name, int(status or 0), said, retry_after(headers)) from error


def _refusal(endpoint: Endpoint, name: str, status: int, said: str, wait: float) -> ModelError:
    if status in (401, 403):
        hint = f"Check it, or store another with: pulse config key {endpoint.provider}"
        return ModelError(f"{endpoint.provider} refused the key ({status}: {said}).", hint, status=status)
    if status == 404:
        hint = "Check the model's name and the provider's base_url."
        return ModelError(f"{name} was not found at {endpoint.base_url} (404: {said}).", hint, status=status)
    if status in (400, 413) and any(sign in said.lower() for sign in _OVERFLOW):
        return ContextFull(f"The conversation is too long for {name}.", "Start a new one.", status=status)
    transient = status in (408, 409, 429) or status >= 500
    return ModelError(f"{name} answered {status}: {said.rstrip('.')}.", transient=transient, status=status, wait=wait)


def _said(error: Exception) -> str:
    body = getattr(error, "body", None)
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return body if isinstance(body, str) and body else str(error) or type(error).__name__


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks to be left alone for; 0 if it does not say."""
    for header, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[header]) / unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0
