import asyncio
import threading

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import OverBudget
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.origin import CHAT, Origin
from pulse_tui.llm import metering
from pulse_tui.llm.request import Request
from pulse_tui.sdk.testing import Say
from tests.llm.stand_ins import says, serve, use
from tests.support.chat import ask

HELLO = Request("Be brief.", [Message(Role.USER, "abc " * 975)])
PRICES = {f"test/{route}": {"input": 100, "output": 0} for route in ("chat", "cheap", "judge")}
"""HELLO then costs a little over ten cents."""
DEAR_REPLIES = {"test/chat": {"input": 0, "output": 100}}
"""A reply of 4,096 tokens, which HELLO allows, then costs 41 cents."""


async def request(pulse, origin="chat"):
    return await pulse.models.ask("chat", HELLO, Caller(Origin(origin)))


async def today(pulse):
    return (await pulse.budget.allowances())[0]


async def test_the_budget_warns_then_stops_and_can_be_raised(lab, pulse):
    lab.configure(prices=PRICES, budget={"daily_usd": 0.5})
    for _ in range(4):
        await request(pulse)
    assert "of the daily budget is used" in (await lab.notifications())[0]
    with pytest.raises(OverBudget, match="is spent"):
        await request(pulse)
    assert any("paid requests have stopped" in each for each in await lab.notifications())
    assert (await today(pulse)).stopped
    await pulse.budget.raise_today()
    assert not (await today(pulse)).stopped
    assert (await request(pulse)).text
    lab.clock.advance("1d")
    assert (await today(pulse)).limit == 0.5


async def test_patrols_take_the_cheap_route_when_little_is_left(lab, pulse):
    lab.configure(prices=PRICES | {"test/cheap": {"input": 1, "output": 0}}, budget={"daily_usd": 0.12})
    await request(pulse)
    await request(pulse, "patrol:news")
    assert lab.model.requests[-1]["model"] == "cheap"


async def test_a_patrols_own_limit_holds(lab, pulse):
    lab.configure(prices=PRICES, patrols={"news": {"daily_usd": 0.15}})
    await request(pulse, "patrol:news")
    with pytest.raises(OverBudget, match="budget of news"):
        await request(pulse, "patrol:news")


async def test_the_monthly_limit_holds(lab, pulse):
    lab.configure(prices=PRICES, budget={"monthly_usd": 0.25})
    for _ in range(2):
        await request(pulse)
        lab.clock.advance("1d")
    with pytest.raises(OverBudget, match="monthly"):
        await request(pulse)


async def test_a_local_model_is_not_capped(lab, pulse):
    lab.configure(budget={"daily_usd": 0, "unpriced_daily_tokens": 10})
    assert (await request(pulse)).text


async def test_a_hosted_model_of_unknown_price_is_capped_in_tokens(lab, pulse):
    hosted = {"test": lab.model.config["providers"]["test"] | {"free": False}}
    lab.configure(providers=hosted, budget={"unpriced_daily_tokens": 1500})
    await request(pulse)
    assert 256 <= lab.model.requests[0]["max_tokens"] <= 1500 - 975
    with pytest.raises(OverBudget, match="unknown price"):
        await request(pulse)
    assert "price of test/chat is unknown" in (await lab.notifications())[0]


async def test_a_judge_over_budget_leaves_the_reply_unchecked(lab, pulse):
    lab.configure(prices={"test/judge": {"input": 1000, "output": 0}}, budget={"daily_usd": 0.05})
    answer = await ask(pulse)
    assert (answer.reply, answer.check) == ("Hello.", "unchecked")
    assert not lab.model.sent("judge")


async def test_forty_requests_at_once_spend_at_most_the_limit(lab, pulse, site):
    serve(site, lambda sent: says("Long.", usage={"prompt_tokens": 980, "completion_tokens": sent["max_tokens"]}))
    use(lab, site, "vllm/m")
    lab.configure(prices={"vllm/m": {"input": 3, "output": 30}})
    outcomes = await asyncio.gather(*(request(pulse) for _ in range(40)), return_exceptions=True)
    assert {type(each).__name__ for each in outcomes} == {"Reply", "OverBudget"}
    assert 1.98 < (await today(pulse)).used <= 2


async def test_requests_wait_for_what_others_give_back(lab, pulse):
    lab.configure(prices=DEAR_REPLIES, budget={"daily_usd": 0.5})
    await asyncio.gather(*(request(pulse) for _ in range(3)))
    assert [each["max_tokens"] for each in lab.model.requests] == [4096] * 3


async def test_what_is_reserved_is_neither_spent_nor_kept_for_ever(lab, pulse, monkeypatch):
    monkeypatch.setattr(metering, "PATIENCE", 0)
    lab.configure(prices=DEAR_REPLIES, budget={"daily_usd": 0.42})
    lab.model.script(Say("Hel", hold=(hold := threading.Event())), "Hello.")
    started = asyncio.Event()
    stuck = asyncio.create_task(pulse.models.ask("chat", HELLO, Caller(CHAT), lambda _: started.set()))
    await started.wait()
    with pytest.raises(OverBudget, match="under way"):
        await request(pulse)
    assert ((await today(pulse)).used, await lab.notifications()) == (0, [])
    lab.clock.advance("61m")
    assert (await request(pulse)).text == "Hello."
    hold.set()
    await stuck


async def test_a_reply_that_the_budget_cuts_short_says_so(lab, pulse):
    lab.configure(prices=DEAR_REPLIES, budget={"daily_usd": 0.05})
    lab.model.script(Say("Once upon", finish="length"))
    assert "The budget had room for no more" in (await ask(pulse)).run.error
    assert lab.model.sent()[0]["max_tokens"] in (499, 500)


async def test_a_reply_that_breaks_off_is_charged_as_far_as_it_got(lab, pulse):
    lab.configure(prices=DEAR_REPLIES)
    lab.model.script(Say("word " * 800, finish=None), "")
    await request(pulse)
    assert (await today(pulse)).used == pytest.approx(0.1, abs=0.001)
