"""What a request costs, and what else the price library knows of a hosted model."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pulse_tui.config.settings import Config, Price
from pulse_tui.llm.endpoints import is_free, vendor
from pulse_tui.llm.request import Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_NOT_IN_THE_LIBRARY = {"qwen/qwen-plus": (0.4, 1.2), "qwen/qwen-flash": (0.05, 0.4)}
"""Dollars per million tokens in and out, in Singapore, for a prompt of up to 256,000 tokens."""
_SMALL_TOKEN = re.compile(rb"[a-z]{1,3}|[\x80-\xff]{1,2}|\s{2,4}|[^ ]")
_FRAMING = 32
"""Tokens that a chat template adds."""


@dataclass(frozen=True)
class Quote:
    """The most that a request can cost, known before it is sent."""

    input_tokens: int
    input_usd: float | None
    """None when the price is unknown."""
    usd_per_output_token: float

    def usd(self, output_tokens: int) -> float:
        return (self.input_usd or 0) + self.usd_per_output_token * output_tokens

    @property
    def is_free(self) -> bool:
        return self.input_usd == 0 and not self.usd_per_output_token


def quote(name: str, text: str, config: Config, audio_seconds: float = 0) -> Quote:
    """For a prompt of this text, none of which is in the provider's cache, and all of which is written to it."""
    tokens = most_tokens(text)
    prompt = Usage(tokens, audio_seconds=audio_seconds)
    plain = cost_of(name, prompt, config)
    if plain is None:
        return Quote(tokens, None, 0)
    cached = cost_of(name, Usage(tokens, cache_write=tokens), config) or 0
    answered = cost_of(name, replace(prompt, output=1000), config) or 0
    return Quote(tokens, max(plain, cached), (answered - plain) / 1000)


def most_tokens(text: str) -> int:
    """A count on the high side: digits, capitals and signs are often a token each."""
    return _FRAMING + len(_SMALL_TOKEN.findall(text.encode(errors="replace")))


def cost_of(name: str, usage: Usage, config: Config) -> float | None:
    """In dollars; None for a hosted model whose price is unknown, which is never taken to be free."""
    provider, _, model = name.partition("/")
    if price := config.prices.get(name):
        return _at(price, usage)
    if usage.usd is not None:
        return usage.usd
    if is_free(provider, config):
        return 0.0
    if found := _look_up(name, usage, config):
        return float(found.total_price)
    if rates := _NOT_IN_THE_LIBRARY.get(f"{vendor(provider, config)}/{model}"):
        return _at(Price(input=rates[0], output=rates[1]), usage)
    return None


def published_window(name: str, config: Config) -> int | None:
    found = _look_up(name, Usage(), config)
    return found.model.context_window if found else None


def _at(price: Price, usage: Usage) -> float:
    read = price.input if price.cache_read is None else price.cache_read
    write = price.input if price.cache_write is None else price.cache_write
    fresh = max(0, usage.input - usage.cache_read - usage.cache_write)
    microdollars = fresh * price.input + usage.cache_read * read + usage.cache_write * write
    return (microdollars + usage.output * price.output) / 1e6


def _look_up(name: str, usage: Usage, config: Config) -> PriceCalculation | None:
    import genai_prices

    provider, _, model = name.partition("/")
    counted = genai_prices.Usage(
        input_tokens=max(usage.input, usage.cache_read + usage.cache_write),
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    if usage.audio_seconds:  # some models are priced by the hour, and others by the token
        counted.audio_seconds = usage.audio_seconds
        counted.input_audio_seconds = usage.audio_seconds
        counted.input_audio_tokens = usage.input
    settings = config.providers.get(provider)
    try:
        if settings and settings.base_url:
            return genai_prices.calc_price(counted, model, provider_api_url=settings.base_url)
        seller = settings.kind if settings and settings.kind in ("openai", "anthropic") else provider
        return genai_prices.calc_price(counted, model, provider_id="google" if seller == "gemini" else seller)
    except LookupError:
        return None
