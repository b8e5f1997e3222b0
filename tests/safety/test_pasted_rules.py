"""A rule that was copied from a web page or a document works like one that was typed."""

import pytest

from tests.support.chat import submit

ALLOW_ALL = {"decision": "allow", "effect": "execute"}
PASTED = [
    "echo\u00a0*",
    "echo\u202f*",
    "echo\u3000*",
    "echo  *",
    "\u00a0echo *\u00a0",
    "\ufeffecho\u200b *",
    "ec\u00adho *",
    "“echo *”",
    '\u00a0"echo *"',
    "echo ＊",
    "echo –n *",
]


@pytest.mark.parametrize("pasted", PASTED, ids=ascii)
async def test_a_pasted_rule_denies(lab, pulse, pasted):
    lab.configure(rules=[ALLOW_ALL, {"decision": "deny", "destination": pasted}])
    assert (await submit(pulse, "run_command", command="echo -n hello")).status == "denied"


async def test_a_pasted_rule_allows(lab, pulse):
    lab.configure(rules=[{"decision": "allow", "destination": "echo\u00a0*"}])
    assert (await submit(pulse, "run_command", command="echo hello")).status == "done"


@pytest.mark.parametrize("condition", [{"tool": "run_command\u00a0"}, {"origin": "\u200bchat"}], ids=ascii)
async def test_the_other_conditions_may_be_pasted_too(lab, pulse, condition):
    lab.configure(rules=[ALLOW_ALL, {"decision": "deny", **condition}])
    assert (await submit(pulse, "run_command", command="echo hello")).status == "denied"


async def test_an_odd_space_in_a_command_does_not_slip_past_a_denial(lab, pulse):
    lab.configure(rules=[ALLOW_ALL, {"decision": "deny", "destination": "echo *"}])
    assert (await submit(pulse, "run_command", command="echo\u00a0hello")).status == "denied"


async def test_a_command_with_an_odd_space_is_not_the_one_that_a_rule_allows(lab, pulse):
    lab.configure(rules=[{"decision": "allow", "destination": "echo hello"}])
    assert (await submit(pulse, "run_command", command="echo\u00a0hello")).status == "pending"
