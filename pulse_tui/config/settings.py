"""Every key of config.yaml, with its default."""

from __future__ import annotations

import os
import re
from datetime import timedelta, tzinfo
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AliasChoices, ConfigDict, Field, model_validator

from pulse_tui.config.accounts import AccountSettings, Scopes
from pulse_tui.config.fields import Count, Dollars, Duration, Settings, Texts, parsed_by
from pulse_tui.config.provider_presets import Kind
from pulse_tui.core.clock import system_zone
from pulse_tui.core.effects import Decision, Effect
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.timing.hours import parse_windows
from pulse_tui.timing.schedule import Schedule

Route = Literal["chat", "cheap", "judge", "extract", "vision"]
LOCAL_WINDOW = 16384
"""Tokens, for the servers whose window Pulse chooses."""


def _zone_name(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        known = {name.lower(): name for name in available_timezones()}
        typed = text.strip().lower().replace(" ", "_")
        if typed in known:
            return known[typed]
        city = [name for lower, name in known.items() if lower.endswith(f"/{typed}")]
        hint = did_you_mean(min(city, key=len, default=text), known.values())
        usable = hint if hint.startswith("Did") else "Use a name like Europe/Berlin."
        raise BadInput(f"'{text}' is not a time zone.", usable) from None


def _web_address(text: str) -> str:
    if not text.strip().startswith(("http://", "https://")):
        raise BadInput(f"'{text}' must start with http:// or https://.")
    return text.strip().rstrip("/")


def _hours(text: str) -> str:
    parse_windows(text)
    return text


def _language(text: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_][a-z]+)?", text.strip().lower())):
        raise BadInput(f"'{text}' is not a language's code.", "Write one like en, de or zh.")
    return found[1]


def _seconds(text: str) -> str:
    """Other programs write a bare number: seconds or, if it is large, milliseconds."""
    return f"{int(text) / 1000 if int(text) >= 5000 else text}s" if text.isdecimal() else text


WebAddress = Annotated[str, parsed_by(_web_address)]
Hours = Annotated[str, parsed_by(_hours)]


class Provider(Settings):
    kind: Kind | None = None
    """Not needed when the provider's name is that of a preset."""
    base_url: WebAddress | None = None
    api_key: str | None = None
    timeout: Duration = timedelta(minutes=3)
    """How long the server may stay silent."""
    free: bool | None = None
    """By default, whether the server is on this machine or its private network."""
    context: Count | None = None
    """The window of its models, in tokens. `local` and Ollama are given one of this size."""
    vision: bool | None = None
    """Whether its models take pictures. By default they are sent them until they refuse."""
    threads: Count | None = None
    chat_template: str | None = None
    """For `local`: a Jinja file that replaces the model's own template."""


class Routes(Settings):
    chat: Texts = ()
    cheap: Texts = ()
    judge: Texts = ()
    extract: Texts = ()
    vision: Texts = ()
    """Describes pictures for a model that cannot see."""


class Voice(Settings):
    model: str = "local/whisper-small"
    language: Annotated[str, parsed_by(_language)] | None = None
    """By default it is detected."""


class Price(Settings):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Budget(Settings):
    daily_usd: Dollars = 2
    monthly_usd: Dollars | None = None
    unpriced_daily_tokens: Count = 300_000
    """The cap for hosted models whose price is unknown."""


Governance = Literal["autonomous", "supervised", "gated"]


class Learning(Settings):
    """What becomes of a change to the soul that Pulse proposes: it is applied, queued or refused."""

    preference: Governance = "autonomous"
    belief: Governance = "supervised"
    promotion: Governance = "supervised"


class Memory(Settings):
    embedder: str = "local"
    recall_tokens: Count = 400
    compact_at: Count = 24_000
    """The size of a conversation, in tokens, at which its older part is summarised."""
    shrink_results: bool = True
    governance: Learning = Field(default_factory=Learning.model_construct)


class Rule(Settings):
    """Holds for an action that matches every condition given. `*` in a text matches anything."""

    decision: Decision
    tool: str | None = None
    effect: Effect | None = None
    origin: str | None = None
    destination: str | None = None
    per_day: Count | None = None
    sandbox: bool = False
    """Holds only for what runs in the sandbox. With such a rule, shell commands run there by default."""

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if not (self.tool or self.effect or self.destination or self.origin or self.sandbox):
            raise ValueError("a rule needs a tool, an effect, an origin or a destination")
        if self.per_day and self.decision is not Decision.ALLOW:
            raise ValueError("per_day limits an 'allow' rule only")
        return self


class Approvals(Settings):
    expire_after: Duration = timedelta(hours=72)
    cli: bool = True
    """Off leaves approving to the dashboard."""


class Limits(Settings):
    steps: Count = 25
    consecutive_errors: Count = 4
    run_tokens: Count = 500_000
    reply_tokens: Count = 8192
    command_time: Duration = timedelta(minutes=2)
    command_output_bytes: Count = 200_000
    fetch_bytes: Count = 5_000_000
    sandbox_memory_bytes: Count = 1_000_000_000


def _region(text: str) -> str:
    region = text.strip().lower().replace("_", "-")
    if not re.fullmatch(r"[a-z]{2}-[a-z]{2,3}", region):
        raise BadInput(f"'{text}' is not a region.", "Write a country and then a language, like uk-en or cn-zh.")
    return region


Engine = Literal["duckduckgo", "brave", "mojeek", "startpage", "yahoo"]
Engines = Annotated[
    tuple[Annotated[Engine, parsed_by(str.lower)], ...], parsed_by(lambda text: (text,)), Field(min_length=1)
]


class Search(Settings):
    provider: Literal["keyless", "brave", "searxng"] | None = None
    base_url: WebAddress | None = None
    api_key: str | None = None
    engines: Engines = ("duckduckgo", "startpage", "yahoo")
    """For `keyless`: who is asked, in this order, until one finds something."""
    region: Annotated[str, parsed_by(_region)] = "us-en"
    """For `keyless`: the country and language that results should suit."""

    @property
    def is_chosen(self) -> bool:
        return bool(self.provider or self.api_key or os.environ.get("BRAVE_API_KEY"))

    @model_validator(mode="after")
    def _searxng_has_an_address(self) -> Self:
        if self.provider == "searxng" and not self.base_url:
            raise ValueError("searxng needs a base_url")
        return self


class Weather(Settings):
    place: str | None = None
    units: Literal["metric", "imperial"] = "metric"
    forecast_url: WebAddress = "https://api.open-meteo.com/v1/forecast"
    geocoding_url: WebAddress = "https://geocoding-api.open-meteo.com/v1/search"


class Notifications(Settings):
    desktop: bool = True
    quiet_hours: Hours = "off"


class PatrolSettings(Settings):
    """Changes to one patrol. A schedule given here replaces the patrol's own."""

    every: str | None = None
    cron: str | None = None
    hours: Hours | None = None
    weekdays: Hours | None = None
    weekends: Hours | None = None
    time_limit: Duration | None = None
    daily_usd: Dollars | None = None

    @model_validator(mode="after")
    def _is_a_schedule(self) -> Self:
        if self.every or self.cron:
            try:
                Schedule.parse(None, self.every, self.cron, self.hours, self.weekdays, self.weekends)
            except BadInput as error:
                raise ValueError(str(error)) from error
        return self


class McpOAuth(Settings):
    """For a server whose provider does not let programs register themselves."""

    model_config = ConfigDict(extra="ignore")
    client_id: str = Field("", validation_alias=AliasChoices("client_id", "clientId"))
    client_secret: str = ""
    issuer: str = ""
    """The only provider that is given the client's secret. `pulse mcp login` fills it in."""
    scopes: Scopes = ()
    callback_port: int | None = Field(None, validation_alias=AliasChoices("callback_port", "callbackPort"))

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_switch(cls, data: Any) -> Any:
        """Other programs write `oauth: false`."""
        return data if isinstance(data, dict | cls) else {}


class McpServer(Settings):
    """The shape that other programs use. Their own keys, such as autoApprove, are accepted and grant nothing."""

    model_config = ConfigDict(extra="ignore")
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    cwd: str | None = None
    url: str | None = Field(None, validation_alias=AliasChoices("url", "serverUrl"), pattern="^https?://")
    headers: dict[str, str] = Field(default_factory=dict)
    type: str = ""
    """`sse` for the older transport. Otherwise that is tried when the newer one is refused."""
    oauth: McpOAuth = Field(default_factory=McpOAuth.model_construct)
    disabled: bool = False
    description: str = ""
    read_only: Texts = ()
    """The tools that the person holds to be harmless, which then need no approval."""
    timeout: Annotated[Duration, parsed_by(_seconds)] = timedelta(minutes=1)
    start_timeout: Duration = timedelta(minutes=1)

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either a command or a url")
        return self


class McpClient(Settings):
    """What one client of `pulse mcp serve` gets. It is named by the launch argument, never by what it says it is."""

    allow: Texts = ()
    deny: Texts = ()
    trusted: bool = False
    """Its memories skip the inbox."""
    reflective: bool = False


class Browser(Settings):
    executable: str | None = None
    headless: bool = True
    idle_after: Duration = timedelta(minutes=2)


class Telegram(Settings):
    token: str
    base_url: WebAddress = "https://api.telegram.org"


class Discord(Settings):
    token: str
    base_url: WebAddress = "https://discord.com/api/v10"


class Slack(Settings):
    bot_token: str
    app_token: str
    base_url: WebAddress = "https://slack.com/api"


class Matrix(Settings):
    homeserver: WebAddress
    token: str
    encryption: bool = False


class Feishu(Settings):
    app_id: str
    app_secret: str
    base_url: WebAddress = "https://open.feishu.cn"


class WeCom(Settings):
    bot_id: str
    secret: str
    url: str = "wss://openws.work.weixin.qq.com"


class Channels(Settings):
    telegram: Telegram | None = None
    discord: Discord | None = None
    slack: Slack | None = None
    matrix: Matrix | None = None
    feishu: Feishu | None = None
    wecom: WeCom | None = None
    notify: Texts = ()
    """Apprise addresses, which get notifications and nothing else."""


class Api(Settings):
    enabled: bool = False
    """Whether the resident serves it. `pulse serve` does in any case."""
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8787
    hosts: Texts = ()
    """Other names under which it may be reached, as through a tunnel."""
    apps_port: Annotated[int, Field(ge=0, le=65535)] = 8788
    """Where paired devices open hosted pages and apps."""
    apps_url: str = ""
    """The address under which a tunnel offers that port."""


class Backups(Settings):
    keep: Annotated[int, Field(ge=0)] = 7
    """Daily copies; 0 makes none."""


class Log(Settings):
    keep: Duration = timedelta(days=180)


class Config(Settings):
    timezone: Annotated[str, parsed_by(_zone_name)] | None = None
    providers: dict[str, Provider] = Field(default_factory=dict)
    models: Routes = Field(default_factory=Routes.model_construct)
    voice: Voice = Field(default_factory=Voice.model_construct)
    prices: dict[str, Price] = Field(default_factory=dict)
    budget: Budget = Field(default_factory=Budget.model_construct)
    memory: Memory = Field(default_factory=Memory.model_construct)
    accounts: dict[str, AccountSettings] = Field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    approvals: Approvals = Field(default_factory=Approvals.model_construct)
    folders: Texts = ()
    limits: Limits = Field(default_factory=Limits.model_construct)
    search: Search = Field(default_factory=Search.model_construct)
    weather: Weather = Field(default_factory=Weather.model_construct)
    notifications: Notifications = Field(default_factory=Notifications.model_construct)
    patrols: dict[str, PatrolSettings] = Field(default_factory=dict)
    packs: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    """Each pack's own settings, which the pack validates when it loads."""
    enabled_packs: Texts = ()
    """The packs in the home's skills folder, or installed with pip, whose code may run."""
    skill_folders: Texts = ()
    disabled_skills: Texts = ()
    mcpServers: dict[str, McpServer] = Field(default_factory=dict)
    mcp_clients: dict[str, McpClient] = Field(default_factory=dict)
    browser: Browser = Field(default_factory=Browser.model_construct)
    channels: Channels = Field(default_factory=Channels.model_construct)
    api: Api = Field(default_factory=Api.model_construct)
    backups: Backups = Field(default_factory=Backups.model_construct)
    events: Log = Field(default_factory=Log.model_construct)
    style: Literal["normal", "terse"] = "normal"
    theme: str = "pulse-dark"

    def client(self, name: str) -> McpClient:
        return self.mcp_clients.get(name) or McpClient.model_construct()

    @property
    def confines_commands(self) -> bool:
        return any(rule.sandbox for rule in self.rules)

    @property
    def can_search(self) -> bool:
        return self.search.is_chosen

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else system_zone()
