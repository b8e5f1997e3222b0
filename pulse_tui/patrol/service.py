"""Keeping the daemon up: a systemd user unit, or a launchd agent."""

from __future__ import annotations

import os
import plistlib
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import APP, Home, replace_file, require_person
from pulse_tui.config.secrets import Secrets, written_secrets
from pulse_tui.config.settings import Route
from pulse_tui.core.errors import BadInput, describe
from pulse_tui.llm.endpoints import endpoint_of, models_for

_KEPT_BY_SERVICES = ("HOME", "USER", "PATH", "LANG", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_PASSED_ON = ("TZ", "XDG_CACHE_HOME", "SSL_CERT_FILE", *_PROXIES, *map(str.upper, _PROXIES))
"""Without these the service would keep another time, miss downloaded models, or not reach or trust the network."""
UNLOAD_TRIES = 20


@dataclass(frozen=True)
class Service:
    file: Path
    content: bytes
    start: tuple[tuple[str, ...], ...]
    stop: tuple[str, ...]
    loaded: tuple[str, ...] = ()
    """For a manager that refuses to start a service twice: the command that succeeds while it is loaded."""


def service_for(home: Home, platform: str = sys.platform) -> Service:
    command = [sys.executable, "-P", "-m", "pulse_tui", "daemon"]
    environment = {"PULSE_HOME": str(home.root), "PATH": os.environ.get("PATH", os.defpath)}
    environment |= {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    if platform == "darwin":
        file = Path.home() / f"Library/LaunchAgents/{APP}.plist"
        agent = {"Label": APP, "ProgramArguments": command, "EnvironmentVariables": environment, "RunAtLoad": True}
        content = plistlib.dumps(agent | {"KeepAlive": {"SuccessfulExit": False}, "ThrottleInterval": 30})
        domain = f"gui/{os.getuid()}"
        stop, loaded = (("launchctl", verb, f"{domain}/{APP}") for verb in ("bootout", "print"))
        return Service(file, content, (("launchctl", "bootstrap", domain, str(file)),), stop, loaded)
    if platform != "linux":
        raise BadInput(
            "Installing the daemon needs systemd or launchd.", "Start `pulse daemon` from your task scheduler."
        )
    lines = [
        *("[Unit]", "Description=Pulse, a personal assistant", "", "[Service]"),
        f"ExecStart={' '.join(_quoted(word).replace('$', '$$') for word in command)}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
        *("Restart=on-failure", "RestartSec=30", "", "[Install]", "WantedBy=default.target", ""),
    ]
    file = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", f"systemd/user/{APP}.service")
    control = ("systemctl", "--user")
    start = ((*control, "daemon-reload"), (*control, "enable", file.name), (*control, "restart", file.name))
    return Service(file, "\n".join(lines).encode(), start, (*control, "disable", "--now", file.name))


def install(home: Home, service: Service, *, start: bool) -> str:
    """Returns why it could not be started, if it could not."""
    require_person("install the daemon")
    needs_model = check_secrets(home)
    searches = ConfigFile(home.config)().can_search
    try:
        with _without_the_shell():
            if check_secrets(home) != needs_model:
                raise BadInput("The model's key is only in your shell's environment.")
            if searches and not ConfigFile(home.config)().can_search:
                raise BadInput("BRAVE_API_KEY is only in your shell's environment; search.api_key can name it.")
    except BadInput as error:
        hint = "Store each key with `pulse config key NAME`, and write it as secret:NAME."
        raise BadInput(f"A service does not see your shell's variables. {error.message}", hint) from error
    if service.file.exists():
        service.file.chmod(0o600)
    replace_file(service.file, service.content, mode=0o600)  # a proxy's address may hold a password
    if start and service.loaded:
        _unload(service)
    return next(filter(None, map(_control, service.start)), "") if start else ""


def uninstall(service: Service) -> bool:
    require_person("uninstall the daemon")
    if not service.file.exists():
        return False
    _control(service.stop)
    service.file.unlink()
    return True


def _unload(service: Service) -> None:
    """launchd answers before the old process has gone."""
    _control(service.stop)
    for _ in range(UNLOAD_TRIES):
        if _control(service.loaded):
            return
        time.sleep(0.5)


def check_secrets(home: Home) -> tuple[str, ...]:
    """Resolve every secret that the configuration names. Returns the models in use."""
    config = ConfigFile(home.config)
    secrets = Secrets(home, config)
    for written in written_secrets(config.document.data):
        secrets.resolve(written, str(config.path))
    if config().search.provider == "brave" and not config().search.api_key:
        secrets.resolve("${BRAVE_API_KEY}", "search.api_key")
    models = tuple(name for route in get_args(Route) for name in models_for(route, config(), secrets))
    for name in models:
        endpoint_of(name.partition("/")[0], config(), secrets)
    return models


@contextmanager
def _without_the_shell() -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name not in _KEPT_BY_SERVICES}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'


def _control(command: tuple[str, ...]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return describe(error)
    return (" ".join(done.stderr.split()) or f"{command[0]} failed") if done.returncode else ""
