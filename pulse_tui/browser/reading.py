"""A page as text, with passwords hidden."""

from __future__ import annotations

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from pulse_tui.core.errors import BadInput
from pulse_tui.safety.addresses import host_of

if TYPE_CHECKING:
    from patchright.async_api import Page

HIDDEN = "[hidden]"
_ELEMENT = re.compile(r"^( *)- '?(.*?) \[ref=(\w+)\].*$", re.MULTILINE)
_LINK = re.compile(r"- '?link .*?\[ref=(\w+)\].*\n *- /url: \"?(.*?)\"?$", re.MULTILINE)
_PASSING = re.compile(r" \[(active|cursor=\w+)\]")
_CHALLENGES = """iframe[src*="recaptcha"]:not([src*="size=invisible"]), iframe[src*="hcaptcha.com"],
    iframe[src*="challenges.cloudflare.com"], iframe[src*="captcha-delivery.com"],
    .cf-turnstile, #challenge-form, #px-captcha, .geetest_panel"""
_FIELDS = """fields => fields
    .filter(it => ['checkbox', 'radio'].includes(it.type) ? it.checked : it.value || it.isContentEditable)
    .map(it => [
        it.labels?.[0]?.innerText.trim() || it.ariaLabel || it.placeholder || it.name || 'field',
        it.type === 'password' ? '[hidden]' : it.value ?? it.innerText,
    ].join(': '))"""
_FILLABLE = """input:not([type=hidden], [type=submit], [type=button], [type=reset]), textarea, select,
    [contenteditable]:not([contenteditable=false])"""


@dataclass(frozen=True)
class Reading:
    """What an approval of a click relies on."""

    url: str
    elements: dict[str, str]
    """Each reference's role and name."""
    links: dict[str, str]
    fields: list[str]
    """What is filled in, and so what a submission would carry."""
    passwords: list[str]
    """The references of password fields."""


async def read(page: Page) -> tuple[Reading, str]:
    """Also returns the accessibility snapshot."""
    text = await page.aria_snapshot(mode="ai")
    passwords = []
    for indent, element, ref in _ELEMENT.findall(text):
        if element.startswith("textbox") and await _is_password(page, ref):
            passwords.append(ref)
            text = re.sub(rf"(\[ref={ref}\]'?).*(\n{indent} +.*)*", rf"\1: {HIDDEN}", text)
    text = _PASSING.sub("", await _without_passwords(page, text))
    fields = [each for frame in page.frames for each in await frame.locator(_FILLABLE).evaluate_all(_FIELDS)]
    elements = {ref: element for _, element, ref in _ELEMENT.findall(text)}
    return Reading(page.url, elements, await _links(page, text), fields, passwords), text


async def markup_of(page: Page) -> str:
    return f"<!-- {html.escape(page.url)} -->\n{await _without_passwords(page, await page.content())}"


async def shows_challenge(page: Page) -> bool:
    return bool(await page.locator(_CHALLENGES).filter(visible=True).count())


async def _links(page: Page, snapshot: str) -> dict[str, str]:
    """Each is relative to the base of its own frame, which the start of its reference names."""
    links: dict[str, str] = {}
    bases: dict[str, str] = {}
    for ref, written in _LINK.findall(snapshot):
        if written[:1] in ("", "#"):
            continue
        if (frame := ref.partition("e")[0]) not in bases:
            bases[frame] = await page.locator(f"aria-ref={ref}").evaluate("it => it.baseURI")
        with suppress(ValueError, BadInput):  # not a web address
            host_of(address := urljoin(bases[frame], written))
            links[ref] = address
    return links


async def _is_password(page: Page, ref: str) -> bool:
    return (await page.locator(f"aria-ref={ref}").get_attribute("type") or "").lower() == "password"


async def _without_passwords(page: Page, text: str) -> str:
    """A field's value also turns up in the names of the rows and cells around it."""
    for frame in page.frames:
        for value in await frame.locator("input[type=password]").evaluate_all("all => all.map(it => it.value)"):
            for form in {value, html.escape(value), value.replace("\\", "\\\\").replace('"', '\\"')}:
                text = text.replace(form, HIDDEN) if len(form) > 3 else text
    return text
