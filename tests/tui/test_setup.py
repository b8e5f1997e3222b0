import os
import stat
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from pulse_tui.app.first_steps import FirstSteps
from pulse_tui.app.pack_setup import setup_forms
from pulse_tui.config import config_file
from pulse_tui.config.provider_presets import PRESETS
from pulse_tui.core.errors import PulseError
from pulse_tui.demo.home import demo
from pulse_tui.demo.samples import write_sessions
from pulse_tui.llm import local
from pulse_tui.sandbox.confinement import why_no_sandbox
from pulse_tui.sdk.testing import Say, open_lab
from tests.llm.stand_ins import calls, refusal, says, serve
from tests.support.chat import submit
from tests.support.needs import need
from tests.support.screen import dashboard

COMMENT = "# Written by hand.\n"


@pytest.fixture
async def new(site):
    """A home with no model, in which Ollama's address is the test's own site."""
    async with open_lab(with_model=False) as lab:
        settings = "timezone: UTC  # at home\nmemory: {embedder: none}\n"
        ollama = f"providers:\n  ollama:\n    base_url: {site.url}/v1\n"
        lab.pulse.home.config.write_text(COMMENT + settings + ollama)
        yield lab


def written(lab):
    return lab.pulse.home.config.read_text()


async def test_a_new_person_is_walked_from_a_key_to_a_topic(new):
    config_file.change(new.pulse.home.config, {("providers", "deepseek", "base_url"): new.model.url})
    new.model.script(Say("bad key", status=401), "Hello.", route="deepseek-flash")
    async with dashboard(new.pulse, (60, 20)) as screen:
        await screen.click("Enter an API key")
        await screen.click("DeepSeek")
        await screen.shows("Your DeepSeek key")
        await screen.fill("sk-mistyped")
        await screen.shows("refused the key")
        assert not new.pulse.models.available
        await screen.fill("sk-the-right-one")
        await screen.shows("Which model?")
        await screen.click("deepseek-flash")
        await screen.shows("✓ The key works.")
        await screen.fill("Mei", "", "asia/shanghai", "$0.5")
        await screen.click("Follow a topic")
        await screen.shows("Sources")
        await screen.fill("python")
        await screen.shows("✓ done")
        await screen.press("escape")
        await screen.shows("$0 of $0.50")
    assert await new.pulse.memory.profile.name() == "Mei"
    config = new.pulse.config()
    assert (config.models.chat, config.timezone) == (("deepseek/deepseek-flash",), "Asia/Shanghai")
    assert (new.home / "packs/intel/python.yaml").exists()
    assert (written(new).startswith(COMMENT), "# at home" in written(new), "sk-" in written(new)) == (True, True, False)


async def test_a_retired_default_leaves_the_providers_other_models_to_choose_from(new, site):
    def answer(request):
        if request["model"] == "openai/gpt-oss-20b":
            return refusal(410, "The model has reached its end of life.")
        return says("It rains.") if request["messages"][-1]["role"] == "tool" else calls("weather", city="Oslo")

    site.pages["/models"] = {"data": [{"id": name} for name in ("a/embedder", "a/newer", "openai/gpt-oss-20b")]}
    serve(site, answer)
    config_file.change(new.pulse.home.config, {("providers", "nvidia", "base_url"): site.url})
    async with dashboard(new.pulse) as screen:
        await screen.click("Enter an API key")
        await screen.click("NVIDIA")
        await screen.shows("Your NVIDIA key")
        await screen.fill("nv-a-good-key")
        await screen.shows("a/newer")
        await screen.lacks("embedder")
        await screen.press("enter")
        await screen.shows("(410: The model")
        assert not new.pulse.models.available
        await screen.press("escape")
        await screen.click("a/newer")
        await screen.shows("✓ The key works.")
        await screen.lacks("did not call")
    assert new.pulse.models.names("chat") == ("nvidia/a/newer",)


async def test_qwens_key_goes_to_the_region_that_is_chosen(new, site, monkeypatch):
    regions = (("Singapore", f"{site.url}/elsewhere"), ("Beijing", new.model.url))
    monkeypatch.setitem(PRESETS, "qwen", replace(PRESETS["qwen"], base_url=regions[0][1], regions=regions))
    async with dashboard(new.pulse) as screen:
        await screen.click("Enter an API key")
        await screen.click("Qwen")
        await screen.click("Beijing")
        await screen.shows("Your Qwen")
        await screen.fill("sk-from-beijing")
        await screen.shows("Which model?")
        await screen.click("qwen-plus")
        await screen.shows("✓ The key works.")
    assert new.pulse.config().providers["qwen"].base_url == new.model.url


async def test_ollamas_model_is_tried_before_it_is_used(new, site):
    site.pages["/v1/models"] = {"data": [{"id": "qwen3:8b"}]}
    new.model.script(Say("no such model", status=404), "Hello.", route="qwen3:8b")
    async with dashboard(new.pulse) as screen:
        await screen.shows("running, 1 model")
        await screen.click("Use Ollama")
        await screen.shows("ollama/qwen3:8b")
        config_file.change(new.pulse.home.config, {("providers", "ollama", "base_url"): new.model.url})
        await screen.press("enter")
        await screen.shows("no such model")
        assert not new.pulse.models.available
    await FirstSteps(new.pulse).use_model("ollama/qwen3:8b")
    assert new.pulse.models.names("chat") == ("ollama/qwen3:8b",)


async def test_esc_stops_a_trial_and_puts_the_settings_back(new):
    new.model.script(Say("Hel", hold=(hold := threading.Event())), route="slow")
    before = written(new)
    async with dashboard(new.pulse) as screen:
        await screen.click("Use another server")
        await screen.click("Another")
        await screen.shows("Address")
        await screen.fill(new.model.url)
        await screen.shows("It lists none.")
        await screen.press(*"slow")
        await screen.click("not listed")
        await screen.until(lambda: new.model.sent("slow"))
        await screen.press("escape")
        await screen.until(lambda: written(new) == before)
        await screen.shows("Which model?")
        await screen.press("escape")
        await screen.shows("Welcome to Pulse")
        await screen.press("escape")
        await screen.say("hello")
        await screen.shows("Chat needs a model. /setup adds one.")
        await screen.until(lambda: screen.app.chat.composer.text == "hello")
    hold.set()


async def test_a_download_that_fails_or_is_no_model_says_so(new, site, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", site.url)
    monkeypatch.setattr(local, "require_engine", lambda: None)
    (file,) = local.CATALOGUE.values()
    async with dashboard(new.pulse, (120, 36)) as screen:
        await screen.click("Download a model")
        await screen.shows("Could not download")
        assert not new.pulse.models.available
        site.pages[file.url.removeprefix(site.url)] = "no weights"
        await screen.press("escape")
        await screen.click("Download a model")
        await screen.shows("could not load")
    assert file.path.read_text() == "no weights"


async def answer(new, step, *answers):
    """A step is a pack's form, by its title, or one of Pulse's own."""
    forms = {form.title: send for form, send in await setup_forms(new.pulse)}
    send = forms.get(step) or getattr(FirstSteps(new.pulse), step)
    return await send(*answers)


async def test_another_server_keeps_its_key_out_of_the_file(new):
    await FirstSteps(new.pulse).use_server(f"{new.model.url}/", "chat", "sk-private")
    assert (new.pulse.models.names("chat"), "sk-private" in written(new)) == (("server/chat",), False)
    assert new.pulse.secrets.resolve(new.pulse.config().providers["server"].api_key, "") == "sk-private"


@pytest.mark.parametrize(
    ("step", "answers", "complaint"),
    [
        ("use_server", ("localhost:1234", "m", ""), "^'localhost:1234' must start with http"),
        ("set_basics", ("Berlin", "2"), "^'Berlin' is not a time zone. Did you mean 'Europe/Berlin'"),
        ("set_basics", ("Europe/Berlin", "-1"), "^'-1' is not a budget"),
        ("Follow a topic", ("knitting", ""), "^The topic knitting needs a source. Give a feed's"),
        ("Follow a topic", ("knitting", "wool"), "'wool' is not a web address"),
    ],
)
async def test_a_wrong_answer_is_named_and_changes_nothing(new, step, answers, complaint):
    before = written(new)
    with pytest.raises(PulseError, match=complaint):
        await answer(new, step, *answers)
    assert (written(new), new.pulse.secrets.names()) == (before, [])


async def test_sources_are_parted_by_commas_or_spaces(new):
    sources = "a.example, search: warm socks, https://b.example/?x=1,2 https://c.example/?to=https://d.example"
    assert "4 sources" in await answer(new, "Follow a topic", "wool", sources)


async def test_transcripts_that_are_found_are_imported_and_the_daemon_is_installed(lab, pulse, tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    write_sessions(tmp_path / "samples/sessions", lab.clock.now())
    (Path.home() / ".claude").mkdir()
    (tmp_path / "samples/sessions").rename(Path.home() / ".claude/projects")
    for name in ("systemctl", "launchctl"):  # stand-ins, so that no real service is touched
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n[ "$1" != print ]\n')
        (tmp_path / name).chmod(stat.S_IRWXU)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    async with dashboard(pulse) as screen:
        await screen.say("/start")
        await screen.click("Import transcripts")
        await screen.shows("~/.claude/projects")
        await screen.fill("~/nowhere")
        await screen.shows("does not")
        await screen.fill("")
        await screen.shows("Imported 52 turns.")
        await screen.click("Install the daemon")
        await screen.click("enter ok")
        await screen.shows("The daemon takes over")
    assert (await pulse.patrols.get("memory.transcripts")).enabled
    assert "pulse" in (tmp_path / "calls").read_text()


async def test_the_demo_uses_no_key_of_the_shell_and_sets_nothing_up(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-of-the-shell")
    async with demo() as pulse, dashboard(pulse, sample=True) as screen:
        assert not pulse.models.available
        await screen.say("/start")
        await screen.shows("The demo keeps nothing.")
    assert os.environ["ANTHROPIC_API_KEY"] == "sk-of-the-shell"


async def test_setup_lets_confined_commands_run_unasked(lab, pulse):
    need(not why_no_sandbox(), "there is no sandbox")
    async with dashboard(pulse) as screen:
        await screen.say("/start")
        await screen.click("Use the sandbox")
        await screen.shows("without asking")
        await screen.reach("enter", "✓ done")
    assert (await submit(pulse, "run_command", command="true")).summary == "Ran in the sandbox: true"
    assert not await FirstSteps(pulse).can_confine_commands()


async def test_the_rule_for_the_sandbox_joins_those_that_are_there(new):
    need(not why_no_sandbox(), "there is no sandbox")
    theirs = "rules:\n  - {decision: deny, destination: sudo *}  # never\n"
    new.pulse.home.config.write_text(theirs)
    await FirstSteps(new.pulse).confine_commands()
    assert written(new).startswith(theirs)
    assert [rule.sandbox for rule in new.pulse.config().rules] == [False, True]


async def test_the_sandbox_is_not_offered_where_there_is_none(pulse, monkeypatch):
    monkeypatch.setattr("pulse_tui.app.first_steps.why_no_sandbox", lambda: "bubblewrap is not installed")
    async with dashboard(pulse) as screen:
        await screen.say("/start")
        await screen.shows("Install the daemon")
        await screen.lacks("Use the sandbox")


async def test_setup_warns_of_a_model_that_fails_the_short_trial(pulse):
    async with dashboard(pulse) as screen:
        await screen.say("/start")
        await screen.click("Test the model")
        await screen.shows("0 of 5")
