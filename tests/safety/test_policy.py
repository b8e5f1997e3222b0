import pytest

from pulse_tui.core.effects import Caller, Decision, Effect, Intent
from pulse_tui.core.origin import CHAT, Origin
from pulse_tui.safety.addresses import is_private
from pulse_tui.safety.policy import decide
from pulse_tui.safety.rules import Proposal, Rule

ALLOW, ASK, DENY = Decision
CLEAN, MARKED = Caller(CHAT), Caller(CHAT, outside=("a page",))


def decision(effect, *rules, to=(), caller=CLEAN, used=None, new_url=False, **intent):
    call = Proposal("tool", Effect(effect), caller, Intent(destinations=tuple(to), **intent), new_url)
    return decide(call, rules, used or {}).decision


def rule(verdict, *destinations, **conditions):
    return Rule(verdict, verdict, destinations=destinations, **conditions)


def test_the_defaults():
    assert [decision(effect) for effect in Effect] == [ALLOW, ALLOW, ALLOW, ASK, ASK, ASK]


def test_the_strictest_rule_wins_in_any_order():
    assert decision("send", rule(ALLOW), rule(DENY), rule(ASK)) is DENY
    assert decision("read", rule(ALLOW), rule(ASK)) is ASK
    assert decision("send", rule(ALLOW), rule(DENY, origin="patrol:*")) is ALLOW


@pytest.mark.parametrize("tail", ["; rm -rf x", " && rm -rf x", " | rm x", " $(rm x)", " `rm x`", "\nrm x", " > x"])
def test_a_rule_on_the_first_word_does_not_let_a_chain_through(tail):
    assert decision("execute", rule(ALLOW, "git *"), to=["git status"]) is ALLOW
    assert decision("execute", rule(ALLOW, "git *"), to=[f"git status{tail}"]) is ASK


def test_a_denial_finds_its_command_inside_a_chain():
    assert decision("execute", rule(ALLOW), rule(DENY, "rm *"), to=["ls &&  rm  -rf x"]) is DENY


def test_every_recipient_must_be_allowed():
    assert decision("send", rule(ALLOW, "me@a.example"), to=["Me@a.example"]) is ALLOW
    assert decision("send", rule(ALLOW, "me@a.example"), to=["me@a.example", "other@b.example"]) is ASK


def test_after_outside_content_only_a_pinned_rule_holds():
    for loose in (rule(ALLOW), rule(ALLOW, "*@a.example")):
        assert decision("send", loose, to=["me@a.example"], caller=MARKED) is ASK
    assert decision("send", rule(ALLOW, "me@a.example"), to=["me@a.example"], caller=MARKED) is ALLOW


def test_after_outside_content_a_composed_address_and_scheduling_ask():
    assert decision("fetch", new_url=True) is ALLOW
    assert decision("fetch", rule(ALLOW), new_url=True, caller=MARKED) is ASK
    assert decision("store", rule(ALLOW), schedules=True, caller=MARKED) is ASK
    assert decision("store", schedules=True, caller=Caller(Origin("patrol:a"))) is DENY


@pytest.mark.parametrize("url", ["https://b.example/.a.example/", "https://x.a.example@b.example/"])
def test_a_star_in_a_host_stays_in_the_host(url):
    assert decision("fetch", rule(ALLOW, "https://*.a.example/*"), to=["https://x.a.example/1"], concern="c") is ALLOW
    assert decision("fetch", rule(ALLOW, "https://*.a.example/*"), to=[url], concern="c") is ASK


def test_a_daily_count_runs_out():
    assert [decision("send", rule(ALLOW, per_day=2), used={ALLOW: n}) for n in (1, 2)] == [ALLOW, ASK]


def test_no_rule_lifts_a_must_ask_or_a_refusal():
    assert decision("store", rule(ALLOW, "x"), to=["x"], must_ask="why") is ASK
    assert decision("read", rule(ALLOW, "x"), to=["x"], refusal="why") is DENY


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "localhost", "10.1.2.3", "192.168.0.1", "169.254.0.7", "100.64.0.1", "0.0.0.0", "nas.local"),
        *("::1", "fd00::1", "::ffff:127.0.0.1", "64:ff9b::a00:1", "2130706433", "0x7f.1", "017700000001", "router"),
    ],
)
def test_private_addresses_in_every_spelling(host):
    assert is_private(host)


@pytest.mark.parametrize("host", ["example.org", "93.184.216.34", "2606:2800:220:1::1"])
def test_public_addresses(host):
    assert not is_private(host)
