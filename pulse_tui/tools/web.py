"""Reading a web page."""

from __future__ import annotations

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import Instead
from pulse_tui.actions.public_web import Private, PrivateAddress, intent_to_fetch
from pulse_tui.core.errors import PulseError
from pulse_tui.documents.parsing import format_of
from pulse_tui.documents.reader import read_document
from pulse_tui.documents.shared_worker import in_worker
from pulse_tui.formats.html import read_page
from pulse_tui.net.http import Response
from pulse_tui.safety.addresses import host_of, is_private, links_in
from pulse_tui.sdk import Effect, Intent, Pack, Result

pack = Pack()


@pack.tool(effect=Effect.FETCH, title="Fetch {url}", time_limit="4m", claims=())
async def web_fetch(ctx: LiveContext, url: str, private: Private = False) -> Result:
    """Read one web page or online PDF as text. Not for searching, logging in or sending forms."""
    try:
        answer = await ctx.fetch(url, private=private or is_private(host_of(url)))
    except PrivateAddress as error:
        raise Instead(error.message, web_fetch(error.url, private=True)) from error
    source = host_of(answer.url)
    if _is_document(answer):
        document = await read_document(answer.url, answer.content)
        return Result(document.text_with_notes, outside=source, links=(answer.url, *links_in(document.text)))
    text = answer.text
    caveat = f"\n\n[{answer.decoded.caveat}]" if answer.decoded.is_guess else ""
    if "html" in answer.media_type or (not answer.media_type and "<html" in text[:1000].lower()):
        page = await in_worker(read_page, text, answer.url)
        body = f"{page.title}\n\n{page.text or '(The page has no text without JavaScript.)'}".strip()
        return Result(body + caveat, outside=source, links=(answer.url, *page.links, *links_in(page.text)))
    if answer.media_type.startswith(("image/", "audio/", "video/")) or (answer.content and not text):
        raise PulseError(
            f"{url} is not text ({answer.media_type or 'of no stated type'}).", "Open it in a browser instead."
        )
    return Result(text + caveat, outside=source, links=(answer.url, *links_in(text)))


def _is_document(answer: Response) -> bool:
    """By its content, since servers call many a PDF application/octet-stream."""
    return format_of("", answer.content) in ("pdf", "zip", "compound", "rtf") or answer.media_type == "application/pdf"


@web_fetch.inspect
async def _fetching(ctx: LiveContext, url: str, private: bool) -> Intent:
    return intent_to_fetch(url, private=private)
