"""The barcodes in a PDF or a picture. Native code opens the file, and may crash or never end, so a worker does it."""

from __future__ import annotations

import asyncio
import io
from collections.abc import Iterator
from typing import Any

from pulse_tui.sdk import PulseError, in_worker

MOST_PAGES = 6
LONGEST_SCAN = 30
"""Seconds."""
_LONGER_SIDE = 3000
"""Pixels of a page, which is about 250 to the inch on A4."""


async def texts_in(data: bytes) -> list[str]:
    """Empty if there is none, or the file cannot be opened."""
    try:
        return await asyncio.wait_for(in_worker(_decode, data), LONGEST_SCAN)
    except (PulseError, TimeoutError):
        return []


def _pictures(data: bytes) -> Iterator[Any]:
    import pypdfium2
    from PIL import Image

    if not data.startswith(b"%PDF"):
        yield Image.open(io.BytesIO(data)).convert("L")
        return
    document = pypdfium2.PdfDocument(data)
    for number in range(min(len(document), MOST_PAGES)):
        page = document[number]
        yield page.render(scale=_LONGER_SIDE / max(page.get_size()), grayscale=True).to_pil()


def _decode(data: bytes) -> list[str]:
    import zxingcpp

    return [code.text for picture in _pictures(data) for code in zxingcpp.read_barcodes(picture)]
