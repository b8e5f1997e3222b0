import json
import plistlib
import sys
from datetime import datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pulse_tui import __version__
from pulse_tui.cli.main import BUNDLED_PACKS, COMMANDS, app
from pulse_tui.config.home import Home
from pulse_tui.packs.discovery import bundled_folder
from pulse_tui.patrol.service import install, service_for
from pulse_tui.sdk.testing import Say
from tests.support.chat import UNSUPPORTED
from tests.support.terminal import wait_for


def test_help_version_completion_and_a_typo(terminal):
    assert all(f"  {name} " in terminal.run("--help").stdout for name in ("ask", "daemon"))
    assert __version__ in terminal.run("--version").stdout
    completing = {"_PULSE_COMPLETE": "complete_bash", "COMP_WORDS": "pulse approvals ap", "COMP_CWORD": "2"}
    assert terminal.run(env=completing).stdout.split() == ["approve"]
    assert "Did you mean 'approvals'" in terminal.run("aprovals", code=2).stderr


def test_the_help_begins_with_the_daily_commands():
    text = CliRunner().invoke(app, ["--help"], prog_name="pulse").stdout
    assert text.index("Every day:") < text.index("  today ") < text.index("Setting up:") < text.index("  config ")


def test_the_help_names_every_bundled_pack():
    named = {each.split()[0] for each in BUNDLED_PACKS.split(", ")}
    assert named == {file.parent.name for file in bundled_folder().glob("*/SKILL.md")}


@pytest.mark.parametrize("words", [[], ["approvals", "approve"]])
def test_help_is_a_command_too(words):
    asked = [CliRunner().invoke(app, each, prog_name="pulse") for each in (["help", *words], [*words, "--help"])]
    assert (asked[0].exit_code, asked[0].stdout) == (0, asked[1].stdout)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("approve 3", "Run: pulse approvals approve 3\n"),
        ("setup", "Run: pulse\n"),
        ("who is Bob?", "run: pulse ask 'who is Bob?'\n"),
        ("learning read 7", "Find it with: pulse learning list\n"),
        ("learning read compost", "List them with: pulse learning list\n"),
    ],
)
def test_a_mistake_is_answered_with_the_command_to_run(terminal, words, advice):
    printed = terminal.run(*words.split(), code=2)
    assert (printed.stdout, printed.stderr.endswith(advice)) == ("", True)


def test_a_tools_advice_is_told_beside_its_result(terminal):
    terminal.run("learning", "add", "Capital of Peru?", "Lima")
    asked = terminal.run("learning", "quiz")
    assert ("Capital of Peru?" in asked.stdout, asked.stderr) == (True, "(Reply with: pulse learning answer TEXT)\n")


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_every_command_has_help(name):
    assert "Usage: pulse" in CliRunner().invoke(app, [name, "--help"], prog_name="pulse").stdout


def test_ask_attaches_piped_input_continues_and_keeps_escapes_out_of_the_terminal(terminal):
    terminal.model.script("One \x1b[2J[b]two")
    assert terminal.run("ask", "first", stdin="piped words").stdout == "One ⟨U+001B⟩[2J[b]two\n"
    answer = terminal.json("ask", "-c", "second")
    assert (answer["conversation"], answer["status"], answer["check"], answer["receipts"]) == (1, "done", "ok", [])
    assert "piped words" in json.dumps(terminal.model.sent()[-1])
    history = terminal.json("history")
    assert [each["text"] for each in history if each["role"] == "user"] == ["first", "second"]
    assert datetime.fromisoformat(history[0]["time"]).tzinfo


def test_a_pipe_gets_only_the_checked_reply(terminal):
    terminal.model.script("I sent the email.")
    terminal.model.script(UNSUPPORTED, route="judge")
    assert terminal.run("ask", "send it").stdout == UNSUPPORTED["rewrite"] + "\n"


def test_exit_codes_for_a_refused_key_a_typo_and_no_model(terminal):
    terminal.model.script(Say(status=401))
    assert len(terminal.run("ask", "hello", code=1).stderr.splitlines()) == 2
    terminal.configure(budgit={})
    assert "Did you mean 'budget'" in terminal.run("ask", "hello", code=2).stderr
    terminal.configure(models={})
    assert "No model" in terminal.run("ask", "hello", code=2).stderr
    assert "No dashboard or daemon" in terminal.run("remind", "Tea", "--at", "in 1 hour").stdout


def test_approving_prints_the_continued_reply_and_always_needs_a_second_step(terminal):
    terminal.model.script(Say.call("run_command", command="echo out"), "Finished.")
    assert "approvals approve 1" in terminal.run("ask", "run it", code=3).stderr
    assert "for exactly: echo out" in terminal.run("approvals", "approve", 1, "--always", code=2).stderr
    assert terminal.run("approvals", "approve", 1, "--always", "--yes").stdout == "out\nFinished.\n"
    assert [each["destinations"] for each in terminal.json("permissions")] == [["echo out"]]
    assert [step["kind"] for step in terminal.json("runs", "show", 1)][:3] == ["user", "request", "action"]


def test_after_a_hard_kill_the_run_can_be_continued_and_the_action_is_unknown(terminal):
    terminal.configure(rules=[{"decision": "allow", "tool": "run_command"}])
    terminal.model.script(Say.call("run_command", command="echo ran >> trace; sleep 5"), "It may have run.")
    asking, trace = terminal.start("ask", "go"), terminal.home / "workspace/trace"
    asking.stdin.close()
    asking.stdin = None
    wait_for(trace.exists)
    asking.kill()
    asking.wait()
    assert terminal.json("runs")[0]["status"] == "interrupted"
    answer = terminal.json("runs", "continue", 1)
    assert (answer["reply"], answer["receipts"][0]["status"], trace.read_text()) == (
        "It may have run.",
        "unknown",
        "ran\n",
    )


def test_chat_works_in_plain_lines(terminal):
    terminal.model.script(Say.call("run_command", command="true"), "It waits.", "Finished.", "Bye.")
    talk = terminal.run("chat", stdin="run it\n/approve 1\nthanks\n")
    assert talk.stdout == "It waits.\nFinished.\nBye.\n"
    assert "Command" in talk.stderr


def test_chat_shows_an_approval_as_the_approvals_command_does(terminal):
    account = {"address": "me@home.example", "smtp": "127.0.0.1", "password": "unused"}
    terminal.configure(packs={"mail": {"accounts": {"home": account}}})
    terminal.model.script(Say.call("mail_send", to="bob@acme.example", subject="Hi", body="Hello."), "It waits.")
    in_chat = terminal.run("chat", stdin="write to bob@acme.example\n").stderr.splitlines()
    (what,) = (line for line in terminal.run("approvals", "show", "1").stdout.splitlines() if line.startswith("What"))
    assert what.split() in [line.split() for line in in_chat]


def test_a_second_daemon_takes_over_and_events_stream(terminal):
    first = terminal.start("daemon")
    assert "running" in first.stderr.readline()
    second, stream = (
        terminal.start("daemon"),
        terminal.start("events", "--follow", "--json", "--after", 0, "--kind", "notif"),
    )
    assert "standing by" in second.stderr.readline()
    first.terminate()
    assert first.wait(30) == 0
    terminal.run("remind", "Tea", "--at", "in 1 second")
    assert json.loads(stream.stdout.readline())["kind"] == "notification.added"
    assert [each["text"] for each in terminal.json("notifications")] == ["Reminder: Tea"]


def test_patrols_pause_and_cost(terminal):
    terminal.configure(prices={"test/chat": {"input": 1, "output": 1}})
    assert "never comes" in terminal.run("patrols", "add", "x", "--cron", "0 0 30 2 *", code=2).stderr
    terminal.run("patrols", "add", "Check the tide", "--every", "1d", "--name", "tide")
    assert terminal.json("patrols", "run", "tide")["output"] == "Hello."
    assert terminal.json("patrols", "disable", "tide")["next_run"] is None
    terminal.run("pause")
    assert terminal.json("daemon", "status") == {"running": False, "paused": True}
    cost = terminal.json("cost")
    assert cost["by_patrol"][0]["patrol"] == "tide"
    assert cost["by_patrol"][0]["usd"] == cost["today_usd"] > 0


def test_a_key_goes_to_a_private_file_and_is_never_shown(terminal):
    terminal.run("config", "key", "test", stdin="sk-typed-secret\n")
    assert (terminal.home / "keys.json").stat().st_mode & 0o077 == 0
    assert terminal.json("config", "show", "providers.test.api_key") == "secret:test"
    terminal.run("config", "set", "search.api_key", "written-out-secret")
    assert "written-out-secret" not in terminal.run("config").stdout
    (terminal.home / "config.yaml").unlink()
    terminal.run("config", "init")
    assert "valid" in terminal.run("config", "check").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_the_daemon_is_installed_only_once_its_secrets_work_without_the_shell(terminal):
    unit, key = Path.home() / ".config/systemd/user/pulse-tui.service", {"ANTHROPIC_API_KEY": "sk-from-the-shell"}
    terminal.configure(models={})
    assert "only in your shell" in terminal.run("daemon", "install", "--no-start", code=2, env=key).stderr
    assert not unit.exists()
    terminal.run("config", "key", "anthropic", stdin="sk-stored-key")
    terminal.run("daemon", "install", "--no-start", env=key)
    assert f'"PULSE_HOME={terminal.home}"' in unit.read_text()
    assert "sk-" not in unit.read_text()
    terminal.run("daemon", "uninstall", env={"PATH": ""})
    assert not unit.exists()


def test_the_launchd_agent_names_the_home():
    agent = plistlib.loads(service_for(Home(Path("/a & b")), "darwin").content)
    assert (agent["EnvironmentVariables"]["PULSE_HOME"], agent["ProgramArguments"][-1]) == ("/a & b", "daemon")


def test_installing_again_replaces_the_running_launchd_agent_and_keeps_the_time_zone(tmp_path, monkeypatch):
    (launchctl := tmp_path / "launchctl").write_text(
        f"""#!/bin/sh
        read state < {tmp_path}/state
        case $1 in
            bootstrap) [ $state = gone ] && echo loaded > {tmp_path}/state;;
            bootout) echo leaving > {tmp_path}/state;;
            print) echo gone > {tmp_path}/state; [ $state != gone ];;
        esac"""
    )
    launchctl.chmod(0o755)
    (tmp_path / "state").write_text("loaded\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    agent = service_for(home := Home.locate(), "darwin")
    assert install(home, agent, start=True) == ""
    assert plistlib.loads(agent.content)["EnvironmentVariables"]["TZ"] == "Asia/Tokyo"


@pytest.mark.parametrize("search", [{}, {"provider": "brave"}])
def test_the_daemon_is_not_installed_with_a_search_key_that_only_the_shell_has(terminal, search):
    terminal.configure(search=search)
    refused = terminal.run("daemon", "install", "--no-start", code=2, env={"BRAVE_API_KEY": "only-here"})
    assert "BRAVE_API_KEY" in refused.stderr


def test_a_misspelt_patrol_or_key_is_pointed_out(terminal):
    terminal.configure(patrols={"system.prob": {"daily_usd": 1}}, budget={"daily_usd": 9})
    assert "Did you mean 'system.probe'" in terminal.run("patrols").stderr
    assert "Did you mean 'daily_usd'" in terminal.run("config", "unset", "budget.daily").stderr
    terminal.run("config", "unset", "budget.daily_usd")
    assert terminal.json("config", "show", "budget.daily_usd") == 2


def test_a_pack_command_tells_bad_usage_from_failure(terminal, site):
    assert "no patrol" in terminal.run("system", "start", "none-such", code=2).stderr
    assert "404" in terminal.run("intel", "preview", f"{site.url}/gone", code=1).stderr


def test_showing_the_configuration_gives_no_key_away(terminal):
    terminal.configure(
        channels={"notify": ["ntfy://topic-hidden", "secret:pager"], "telegram": {"token": "1:hidden"}},
        mcpServers={"far": {"url": "https://me:hidden@far.example/mcp"}},
    )
    shown = terminal.run("config", "show").stdout
    assert ("hidden" in shown, "secret:pager" in shown, "far.example/mcp" in shown) == (False, True, True)
