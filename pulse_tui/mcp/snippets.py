"""What to paste into another program so that it starts Pulse."""

from __future__ import annotations

import json
import shlex
import sys

from pulse_tui.config.home import Home
from pulse_tui.core.errors import NotFound, did_you_mean

PLACES = {
    "claude-desktop": "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config).",
    "claude-code": "Run this in your shell.",
    "codex": "Add this to ~/.codex/config.toml.",
    "cursor": "Merge this into ~/.cursor/mcp.json.",
}


def snippet(client: str, home: Home) -> str:
    """With whole paths, since a desktop program does not have the shell's PATH."""
    if client not in PLACES:
        raise NotFound(f"There is no snippet for '{client}'.", did_you_mean(client, PLACES))
    arguments = ["-P", "-m", "pulse_tui", "mcp", "serve", "--client", client]
    root = str(home.root)
    if client == "claude-code":
        adding = ["claude", "mcp", "add", "pulse", "--scope", "user", "--env", f"PULSE_HOME={root}"]
        return shlex.join([*adding, "--", sys.executable, *arguments])
    if client == "codex":
        command, listed, folder = (json.dumps(each, ensure_ascii=False) for each in (sys.executable, arguments, root))
        return f"[mcp_servers.pulse]\ncommand = {command}\nargs = {listed}\nenv = {{ PULSE_HOME = {folder} }}"
    return json.dumps(
        {"mcpServers": {"pulse": {"command": sys.executable, "args": arguments, "env": {"PULSE_HOME": root}}}}, indent=2
    )
