"""The forms that connect a chat app. Its keys are tried first, and kept only if they work."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pulse_tui.app.channel_registry import CHAT_CHANNELS, note_set_up
from pulse_tui.app.pack_setup import on_trial
from pulse_tui.channels.peers import CODE_LASTS, Peers
from pulse_tui.config import settings as config
from pulse_tui.config.home import require_person
from pulse_tui.config.secrets import REDACTED
from pulse_tui.core.errors import BadInput, PulseError, cause_and_next_step
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.setup import FormField
from pulse_tui.timing.durations import exact

_FEISHU_SITES = {"Feishu": "https://open.feishu.cn", "Lark": "https://open.larksuite.com"}
_SLACK_SCOPES = ("chat:write", "commands", "files:read", "files:write", "im:history", "im:write", "reactions:write")
SLACK_MANIFEST = {
    "display_information": {"name": "Pulse"},
    "features": {
        "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        "bot_user": {"display_name": "Pulse", "always_online": True},
        "slash_commands": [
            {"command": "/pulse", "description": "Give Pulse a command", "usage_hint": "help"},
            {"command": "/today", "description": "Show your day"},
        ],
    },
    "oauth_config": {"scopes": {"bot": _SLACK_SCOPES}},
    "settings": {
        "event_subscriptions": {"bot_events": ["message.im"]},
        "interactivity": {"is_enabled": True},
        "socket_mode_enabled": True,
    },
}


@dataclass(frozen=True)
class ChannelForm:
    title: str
    intro: str
    fields: Sequence[FormField]
    connect: Callable[..., Awaitable[str]]
    """Takes Pulse and the fields' texts. Returns what the person has to do to pair their account."""
    also: str = ""
    """Other words by which it may be asked for."""


async def _telegram(pulse: Pulse, token: str) -> str:
    return await _connect(pulse, "telegram", config.Telegram, {}, {"token": token})


async def _discord(pulse: Pulse, token: str) -> str:
    return await _connect(pulse, "discord", config.Discord, {}, {"token": token.removeprefix("Bot ")})


async def _slack(pulse: Pulse, bot_token: str, app_token: str) -> str:
    if bot_token.startswith("xapp-") and app_token.startswith("xoxb-"):
        bot_token, app_token = app_token, bot_token
    return await _connect(pulse, "slack", config.Slack, {}, {"bot_token": bot_token, "app_token": app_token})


async def _matrix(pulse: Pulse, user: str, password: str, homeserver: str) -> str:
    """The password gets Pulse a device of its own, and is not kept."""
    from pulse_tui.channels.matrix import can_encrypt, new_device

    require_person("connect a channel")
    if not (server := homeserver or user.partition(":")[2]):
        raise BadInput(f"{user} does not name its server.", "Write it like @pulse:example.org, or give the homeserver.")
    address = server.rstrip("/") if "://" in server else f"https://{server.rstrip('/')}"
    whole_user = f"@{user.removeprefix('@')}" if ":" in user else user.removeprefix("@")
    address, token = await new_device(pulse.http, address, whole_user, password)
    plain = {"homeserver": address, "encryption": can_encrypt()}
    told = await _connect(pulse, "matrix", config.Matrix, plain, {"token": token})
    return told if can_encrypt() else f"{told}\nFor encrypted chats, install Pulse with its 'matrix' extra."


async def _feishu(pulse: Pulse, app_id: str, secret: str, site: str) -> str:
    earlier = pulse.config().channels.feishu
    plain = {"app_id": app_id}
    if not earlier or earlier.base_url in _FEISHU_SITES.values():
        plain["base_url"] = _FEISHU_SITES[site]
    return await _connect(pulse, "feishu", config.Feishu, plain, {"app_secret": secret})


async def _wecom(pulse: Pulse, bot_id: str, secret: str) -> str:
    return await _connect(pulse, "wecom", config.WeCom, {"bot_id": bot_id}, {"secret": secret})


async def _connect(
    pulse: Pulse, name: str, section: Callable[..., Any], plain: Mapping[str, object], secrets: Mapping[str, str]
) -> str:
    """Nothing is written before the keys have worked, or the resident would connect at the same time."""
    from pulse_tui.channels.channel import Host

    require_person("connect a channel")
    earlier = getattr(pulse.config().channels, name)
    kept = (earlier.model_dump(exclude_defaults=True) if earlier else {}) | dict(plain)
    channel = resolve_name(CHAT_CHANNELS[name])(section(**kept | dict(secrets)), Host(pulse, name))
    try:
        bot = await channel.log_in()
    except Exception as error:  # a socket's failures are not Pulse's own
        problem, step = cause_and_next_step(error)
        for key in filter(None, secrets.values()):  # a server may quote one, and none is known as a secret yet
            problem = problem.replace(key, REDACTED)
        raise PulseError(problem, step or "Check the keys and your connection, and try again.") from None
    with on_trial(pulse, ("channels", name), kept, secrets):
        await note_set_up(pulse, name)
    code = await Peers(pulse.db).new_code()
    message = code if channel.keeps_slash else f"/pair {code}"
    works = f"It works. {channel.first_step}".strip()
    return f"{works}\nWithin {exact(CODE_LASTS)}, send {bot} this message: {message}"


FORMS = {
    "telegram": ChannelForm(
        "Telegram",
        "In Telegram, send /newbot to @BotFather, and paste the token that it gives you.",
        [FormField("Token", example="123456:ABC…", secret=True)],
        _telegram,
    ),
    "discord": ChannelForm(
        "Discord",
        "At discord.com/developers/applications, make an application. Under Bot, reset its token and paste it here.",
        [FormField("Token", secret=True)],
        _discord,
    ),
    "slack": ChannelForm(
        "Slack",
        "At api.slack.com/apps, make an app from the manifest that `pulse channels manifest` prints, and install it. "
        "Under Basic Information, add an app-level token with the scope connections:write.",
        [FormField("Bot token", example="xoxb-…", secret=True), FormField("App token", example="xapp-…", secret=True)],
        _slack,
    ),
    "matrix": ChannelForm(
        "Matrix",
        "Register a second Matrix account, for Pulse alone. The password is used once, and is not kept.",
        [
            FormField("Pulse's account", example="@pulse:example.org"),
            FormField("Password", secret=True),
            FormField("Homeserver", example="if the account's domain does not lead to it", optional=True),
        ],
        _matrix,
        also="element",
    ),
    "feishu": ChannelForm(
        "Feishu",
        "In the developer console, make a custom app with a bot. Give it the permissions im:message.p2p_msg:readonly, "
        "im:message:send_as_bot, im:message and im:resource.",
        [
            FormField("App ID", example="cli_…"),
            FormField("App secret", secret=True),
            FormField("Service", "Feishu", choices=tuple(_FEISHU_SITES)),
        ],
        _feishu,
        also="lark 飞书",
    ),
    "wecom": ChannelForm(
        "WeCom",
        "In WeCom, make an AI bot in API mode with a long connection. No other program may be connected as it.",
        [FormField("Bot ID"), FormField("Secret", secret=True)],
        _wecom,
        also="企业微信",
    ),
}
