"""What the daily commands and an idle daemon leave unimported. tests/bench measures what that saves."""

import re
import sqlite3
import subprocess
from contextlib import closing

import psutil

from tests.support.terminal import PULSE, wait_for

LOG_IMPORTS = {"PYTHONVERBOSE": "1"}
LIBRARIES = {"textual", "rich", "numpy", "mcp", "anthropic", "starlette", "dateparser", "lxml", "filelock.asyncio"}
SELDOM_NEEDED = {
    *("pulse_tui.accounts", "pulse_tui.browser", "pulse_tui.mcp_client", "pulse_tui.oauth"),
    *("pulse_tui.generated.workshop", "pulse_tui.privacy.forgetting", "pulse_tui.documents.table_queries"),
    *("pulse_tui.tools.shell", "pulse_tui.tools.calculating"),
}
FOR_A_MODEL = {"openai", "httpx2", "genai_prices", "pulse_tui.agent.agent", "pulse_tui.memory.memory"}
FOR_A_RESIDENT = {"pulse_tui.patrol.scheduler", "pulse_tui.hosting", "pulse_tui.importers", "pulse_tui.diary"}


def imported(log):
    names = set(re.findall(r"^import '(\S+)' #", log, re.MULTILINE))
    assert "pulse_tui.kernel.pulse" in names
    return names | {name.rpartition(".")[0] for name in names}


def imported_by(terminal, *arguments):
    return imported(terminal.run(*arguments, env=LOG_IMPORTS).stderr)


def told(terminal):
    with closing(sqlite3.connect(terminal.home / "pulse.db")) as db:
        return [text for (text,) in db.execute("SELECT text FROM notifications")]


def test_adding_a_task_loads_nothing_for_models_or_patrols(terminal):
    unwanted = LIBRARIES | SELDOM_NEEDED | FOR_A_MODEL | FOR_A_RESIDENT | {"pulse_tui.llm", "pulse_tui.memory"}
    unwanted |= {"pulse_tui.sdk.contracts.calendar", "pulse_tui.net.webdav"}
    assert imported_by(terminal, "tasks", "add", "Call the bank") & unwanted == set()


def test_today_loads_nothing_for_models_or_patrols(terminal):
    assert imported_by(terminal, "today") & (LIBRARIES | SELDOM_NEEDED | FOR_A_MODEL | FOR_A_RESIDENT) == set()


def test_a_greeting_loads_no_tool_that_it_is_not_offered(terminal):
    unwanted = LIBRARIES | SELDOM_NEEDED | FOR_A_RESIDENT | {"pulse_tui.sdk.contracts", "pulse_tui.sdk.syncing"}
    assert imported_by(terminal, "ask", "hello") & unwanted == set()


def test_a_daemon_loads_nothing_for_a_model_until_a_prompt_and_keeps_the_sdk_apart(terminal):
    unwanted = LIBRARIES | SELDOM_NEEDED | FOR_A_MODEL | {"pulse_tui.memory", "pulse_tui.diary", "pulse_tui.importers"}
    log = terminal.folder / "imports.log"
    terminal.run("remind", "Stretch", "--at", "in 1 second")
    with log.open("w") as errors:
        daemon = subprocess.Popen([PULSE, "daemon"], env=terminal.env | LOG_IMPORTS, stderr=errors)
    try:
        wait_for(lambda: told(terminal))
        assert imported(log.read_text()) & unwanted == set()
        terminal.run("patrols", "add", "Say hello", "--at", "in 1 second")
        wait_for(lambda: "Hello." in told(terminal), seconds=120)
        (child,) = psutil.Process(daemon.pid).children()
        assert "pulse_tui.llm.adapter_process" in child.cmdline()
    finally:
        daemon.terminate()
        daemon.wait()
