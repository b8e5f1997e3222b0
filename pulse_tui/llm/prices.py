"""What a request costs."""

from __future__ import annotations

from pulse_tui.core.config import Config
from pulse_tui.llm.endpoints import is_free
from pulse_tui.llm.request import Usage


def cost_of(name: str, usage: Usage, config: Config) -> float | None:
    """In dollars; None for a hosted model whose price is unknown, which is never taken to be free."""
    if price := config.prices.get(name):
        read, write = (price.input if rate is None else rate for rate in (price.cache_read, price.cache_write))
        fresh = max(0, usage.input - usage.cache_read - usage.cache_write)
        return (
            fresh * price.input + usage.cache_read * read + usage.cache_write * write + usage.output * price.output
        ) / 1e6
    provider, _, model = name.partition("/")
    if is_free(provider, config):
        return 0.0
    import genai_prices

    counted = genai_prices.Usage(
        input_tokens=max(usage.input, usage.cache_read + usage.cache_write),
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    settings = config.providers.get(provider)
    try:
        if settings and settings.base_url:
            return float(genai_prices.calc_price(counted, model, provider_api_url=settings.base_url).total_price)
        vendor = settings.kind if settings and settings.kind in ("openai", "anthropic") else provider
        return float(genai_prices.calc_price(counted, model, provider_id=vendor).total_price)
    except LookupError:
        return None
