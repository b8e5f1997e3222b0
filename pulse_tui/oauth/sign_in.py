"""The two ways to sign in: in a browser, with PKCE, or with a code on another device."""

from __future__ import annotations

import secrets
from urllib.parse import parse_qsl

from pydantic import AliasChoices, BaseModel, Field

from pulse_tui.core.clock import Clock
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.net.http import HttpError
from pulse_tui.oauth.client import OAuthClient, OAuthRefusal, Tokens
from pulse_tui.oauth.redirect import Redirect, SignInGuide, while_guiding

_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class _DeviceCode(BaseModel):
    device_code: str
    user_code: str
    verification_uri: str = Field(validation_alias=AliasChoices("verification_uri", "verification_url"))
    interval: float = 5


async def sign_in_by_browser(client: OAuthClient, purpose: str, guide: SignInGuide) -> Tokens:
    if not client.authorize_url:
        raise BadInput(
            f"{client.host} signs in only with a code.", "Sign in with a code, or give the account an authorize_url."
        )
    verifier = secrets.token_urlsafe(48)
    async with Redirect.listening() as redirect:
        returns_to = f"http://{client.redirect_host}:{redirect.port}"
        async with client.session() as session:
            asked = {"scope": " ".join(client.scopes) or None, **client.parameters, "redirect_uri": returns_to}
            url, state = session.create_authorization_url(client.authorize_url, None, verifier, **asked)
        answer = dict(parse_qsl(await redirect.after_visit(url, state, purpose, guide)))
    if "error" in answer:
        raise OAuthRefusal(client.host, answer["error"], answer.get("error_description", ""))
    return await client.exchange(
        "authorization_code", code=answer["code"], code_verifier=verifier, redirect_uri=returns_to
    )


async def sign_in_by_device(client: OAuthClient, purpose: str, guide: SignInGuide, clock: Clock) -> Tokens:
    if not client.device_url:
        raise BadInput(f"{client.host} has no sign-in by code.", "Sign in with a browser, on any machine.")
    async with client.session() as session:
        identity = session.client_auth(session.token_endpoint_auth_method)
        response = await session.request(
            "POST", client.device_url, data={"scope": " ".join(client.scopes)}, auth=identity
        )
        answer = response.json()
        if "error" in answer:
            raise OAuthRefusal(client.host, str(answer["error"]), str(answer.get("error_description", "")))
        code = _DeviceCode.model_validate(answer)
    showing = guide.enter_code(code.verification_uri, purpose, code.user_code)
    return await while_guiding(showing, _once_entered(client, code, clock))


async def _once_entered(client: OAuthClient, code: _DeviceCode, clock: Clock) -> Tokens:
    interval = max(code.interval, 1)
    while True:
        await clock.sleep(interval)
        try:
            return await client.exchange(_DEVICE_GRANT, device_code=code.device_code)
        except OAuthRefusal as refusal:
            if refusal.code == "expired_token":
                raise PulseError("The code has expired.", "Try again.") from refusal
            if refusal.code == "slow_down":
                interval += 5
            elif refusal.code != "authorization_pending":
                raise
        except HttpError as error:
            if not error.transient:
                raise
            interval = min(interval * 2, 60)
