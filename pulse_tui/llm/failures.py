"""What went wrong with a request, as errors that name the cause and say what can be done about it."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime

from pulse_tui.config.provider_presets import PRESETS
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import one_line
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.request import ModelError

# Servers agree on no code for these. An overflow in other words is found out by trial: see `Rejected`.
_OVERFLOW = re.compile(
    r"context[ _](size|length|window|limit)|(prompt|input|messages?) (is |are )?too (long|large)|input length"
    r"|maximum (prompt|model) length|max_model_len|input token count|too many (input )?tokens|model token limit",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|input length should be \[1, |tokens > |allowed \()"
    r"(\d{4,8})\b",
    re.IGNORECASE,
)
_REPLY_LIMIT = re.compile(r"max_(completion_|output_|new_)?tokens|in the completion|output tokens", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credits)|credit balance|arrearage", re.IGNORECASE)
_BAD_KEY = re.compile(r"api key not valid|valid api key|api key expired", re.IGNORECASE)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management policy|exists risk)|data_?inspection_?failed|usage polic", re.IGNORECASE
)
_NO_PICTURES = re.compile(
    r"(image|vision)s?( inputs?| content)? (is |are )?not supported|image_url is only supported by"
    r"|(not|n't|no endpoints found that) support (image|vision|multi-?modal)|not a multi-?modal model"
    r"|unknown variant .image_url|required for image input",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(r"not support tool|support tool use|enable-auto-tool-choice|--jinja", re.IGNORECASE)
SET_VISION = "Set models.vision to a model that can see."
_TRY_AGAIN = "Try again in a while, or choose another model with /setup."


class ContextFull(ModelError):
    """The conversation no longer fits the model."""

    window: int | None = None
    """How many tokens fit, if the server said."""


class Declined(ModelError):
    """The provider will not answer this, nor anything else while it stays in the conversation."""

    def __init__(self, model: str, why: str = "", status: int = 200) -> None:
        reason = f": {one_line(why, 240).rstrip('.')}" if why else ""
        super().__init__(f"{model} declined to answer{reason}.", "Put it another way, in a new chat.", status=status)


class KeyRefused(ModelError):
    """The provider does not know the key."""


class Rejected(ModelError):
    """The server turned a request down, in words that Pulse does not know."""


@contextmanager
def translated(endpoint: Endpoint, model: str) -> Iterator[None]:
    """Both SDKs come from one generator, so their exceptions have the same shape."""
    name = f"{endpoint.provider}/{model}"
    try:
        yield
    except PulseError:
        raise
    except Exception as error:  # a server that answers nonsense makes the SDKs fail in many ways
        kind = type(error).__name__
        if "Timeout" in kind:
            hint = f"If it is only slow, raise providers.{endpoint.provider}.timeout."
            raise ModelError(f"{name} was silent for {endpoint.timeout:.0f} seconds.", hint, status=200) from error
        if "Connect" in kind:
            cause = one_line(str(error.__cause__ or ""), 160).rstrip(".")
            message = f"Could not reach {name} at {endpoint.base_url}{f' ({cause})' if cause else ''}."
            hint = "Check that the server is running and that you are online."
            raise ModelError(message, hint, transient=True) from error
        body = getattr(error, "body", None)
        if not _words(body):
            body = str(error) or kind
        headers = getattr(getattr(error, "response", None), "headers", {})
        raise failure(endpoint, model, getattr(error, "status_code", None) or 200, body, headers) from error


def failure(
    endpoint: Endpoint, model: str, status: int, body: object, headers: Mapping[str, str] | None = None
) -> ModelError:
    """The error for what a server sent. The status is 200 for one that came inside a stream."""
    name = f"{endpoint.provider}/{model}"
    whole = str(body)  # codes and an upstream's own words sit beside the message
    said = _words(body) or whole
    if len(endpoint.key) > 7:
        said = said.replace(endpoint.key, "[key]")
    said = one_line(said, 240).rstrip(".")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(whole)):
        kind = ModelError if status == 403 else KeyRefused  # 403 may be about this model only
        return kind(f"{endpoint.provider} refused the key ({status}: {said}).", _key_hint(endpoint), status=status)
    if status == 402 or _NO_CREDIT.search(whole):
        hint = "Add credit with the provider, or switch to another model."
        return ModelError(f"{endpoint.provider} has no credit for this ({status}: {said}).", hint, status=status)
    if _NO_TOOLS.search(whole):
        hint = "Choose a model that can, or start the server with tool calls turned on."
        return ModelError(f"{name} cannot call tools ({said}).", hint, status=status)
    if _NO_PICTURES.search(whole):
        blind = ModelError(f"{name} cannot see pictures ({said}).", SET_VISION, status=status)
        blind.blames_sight = True
        return blind
    if status in (404, 410):
        hint = "It may have been retired. Check its name and the provider's base_url, or choose another with /setup."
        return ModelError(f"{name} was not found at {endpoint.base_url} ({status}: {said}).", hint, status=status)
    error: ModelError
    if status == 413 or (status != 429 and _OVERFLOW.search(whole)):
        hint = "Start a new one, or choose a model with a larger window."
        error = ContextFull(f"The conversation is too long for {name} ({said}).", hint, status=status)
        if stated := _WINDOW.search(whole):
            error.window = int(stated[1])
    elif status in (200, 400) and _FILTERED.search(whole):
        error = Declined(name, said, status)
    elif status == 200:
        error = Rejected(f"{name} failed while answering: {said}.", _TRY_AGAIN, transient=True, status=status)
    else:
        kind = Rejected if status in (400, 422, 500) else ModelError
        transient = status in (408, 409, 429) or status >= 500
        wait = retry_after(headers or {})
        hint = _TRY_AGAIN if transient else "Check the provider's settings, or choose another model with /setup."
        error = kind(f"{name} answered {status}: {said}.", hint, transient=transient, status=status, wait=wait)
    error.blames_reply_limit = status in (400, 422) and bool(_REPLY_LIMIT.search(whole))
    return error


def _key_hint(endpoint: Endpoint) -> str:
    hint = f"Check it, or store another with: pulse config key {endpoint.provider}"
    if endpoint.vendor and PRESETS[endpoint.vendor].regions:
        return f"A key works only in the region that made it, which /setup asks for. {hint}"
    return hint


def _words(body: object) -> str:
    while body and isinstance(body, dict | list):
        # Gemini wraps its errors in a list.
        body = body[0] if isinstance(body, list) else body.get("error") or body.get("message") or body.get("detail")
    return body if isinstance(body, str) else ""


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks to be left alone for; 0 if it does not say."""
    for header, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[header]) / unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0
