import pytest

from pulse_tui.actions.describing import fields_of
from pulse_tui.tools.manual import form_named_in


@pytest.mark.parametrize(
    ("what", "form"),
    [
        ("Telegram", ("start", "telegram")),
        ("my Gmail", ("start", "mailbox")),
        ("Google Calendar", ("start", "account")),
        ("Ollama", ("setup", "")),
        ("Feishu", ("start", "feishu")),
        ("Slack", ("start", "slack")),
        ("a toaster", None),
    ],
)
async def test_the_steps_to_connect_something_name_its_form(lab, what, form):
    assert form_named_in((await lab.call("pulse_connect", what=what)).result) == form


@pytest.mark.parametrize(
    ("question", "answer"), [("How do I make a backup?", "pulse backup"), ("run while closed, daemon", "pulse daemon")]
)
async def test_the_manual_answers_with_a_few_passages(lab, question, answer):
    passages = (await lab.call("pulse_manual", question=question)).result
    assert answer in passages
    assert len(passages) < 2600


async def test_a_page_of_the_manual_is_a_file_of_the_skill(lab):
    assert "BotFather" in (await lab.call("load_skill", name="pulse", file="starting/connecting.md")).result


async def test_a_setting_waits_with_its_diff_whatever_the_rules_allow(lab, pulse):
    lab.configure(rules=[{"decision": "allow", "tool": "*"}])
    receipt = await lab.call("pulse_set", setting="budget", value="$5")
    shown = dict(fields_of(await pulse.actions.get(receipt.id), lab.clock.now()))
    assert shown["Change"] == "-budget.daily_usd: 2\n+budget.daily_usd: 5"
    assert pulse.config().budget.daily_usd == 2
    await lab.approve(receipt.id)
    assert pulse.config().budget.daily_usd == 5


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        *(
            (key, "x")
            for key in ("rules", "rules.0.decision", "approvals.cli", "folders", "enabled_packs", "permissions")
        ),
        *((key, "x") for key in ("providers.test.api_key", "channels.telegram.token", "weather.forecast_url")),
        ("packs.mail.accounts.a.password_command", "x"),
        ("weather.place", "${HOME}"),
        ("weather.place", "secret:openai"),
    ],
)
async def test_rules_permissions_and_secrets_cannot_be_changed(lab, setting, value):
    assert (await lab.call("pulse_set", setting=setting, value=value)).status == "denied"


async def test_a_wrong_value_is_named_before_anybody_is_asked(lab):
    receipt = await lab.call("pulse_set", setting="time zone", value="Lisbon")
    assert (receipt.status, "Did you mean 'Europe/Lisbon'" in receipt.summary) == ("failed", True)


async def test_the_briefing_moves_to_a_time_once_that_is_approved(lab):
    await lab.call("calendar_add", summary="Choir", start="tomorrow 19:00")
    await lab.call("calendar_brief_at", time="9am")
    await lab.approve((await lab.pending())[0].id)
    await lab.pass_time()
    await lab.pass_time("20h")
    assert await lab.notifications() == []
    await lab.pass_time("1h")
    assert "Choir" in (await lab.notifications())[0]
