"""Writing to a contact by name, and what the approval says of each recipient."""

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.origin import CHAT
from pulse_tui.packs.desk import form_for, views_of
from tests.release.filling import done
from tests.support.chat import submit

MARKED = Caller(CHAT, outside=("a page",))
ANY_MAIL = [{"decision": "allow", "tool": "mail_send", "destination": "*"}]


@pytest.fixture
async def people(lab, outbox):
    await done(lab, "contacts_add", name="Anna Weber", email="aw@a.example, work@a.example", relation="sister")
    await done(lab, "contacts_add", name="Anna Li", email="li@a.example", organization="Acme")
    await done(lab, "contacts_add", name="Tom", phone="555 0100")


async def tell(lab, to):
    return await submit(lab.pulse, "mail_send", to=to, subject="Hi", body="Hello")


@pytest.mark.parametrize(
    ("to", "addresses"),
    [
        ("my sister", ["aw@a.example"]),
        ("@Anna Li, bo@b.example", ["li@a.example", "bo@b.example"]),
        ("Anna Li and my sister", ["li@a.example", "aw@a.example"]),
    ],
)
async def test_mail_goes_to_the_address_that_the_approval_showed(lab, outbox, people, to, addresses):
    action = await tell(lab, to)
    assert dict(action.fields)["To"] == ", ".join(addresses)
    await lab.approve(action.id)
    assert outbox.envelopes[0].rcpt_tos == addresses


@pytest.mark.parametrize(
    ("to", "said"),
    [
        ("Anna", "may be Anna Li (Acme, li@a.example) or Anna Weber (your sister, aw@a.example). Which one is meant?"),
        ("Tom", "has no mail address"),
        ("Zed", "is not a mail address, or anybody in the contacts"),
    ],
)
async def test_a_name_that_gives_no_one_address_is_asked_about(lab, people, to, said):
    action = await tell(lab, to)
    assert (action.status, said in action.summary) == ("failed", True)


async def test_the_approval_says_who_it_is_and_warns_only_the_first_time(lab, people):
    first = await tell(lab, "aw@a.example")
    assert dict(first.fields)["Who"] == "aw@a.example is Anna Weber, your sister"
    assert "never written to aw@a.example" in dict(first.fields)["Warning"]
    await lab.approve(first.id)
    assert "Warning" not in dict((await tell(lab, "AW@a.example")).fields)


async def test_a_contact_that_changes_while_mail_waits_makes_it_ask_again(lab, outbox, people):
    action = await tell(lab, "my sister")
    await done(lab, "contacts_edit", id="my sister", email="other@b.example")
    await lab.approve(action.id)
    (again,) = await lab.pulse.approvals.pending()
    assert (outbox.envelopes, again.destinations) == ([], ("other@b.example",))


async def test_a_contact_saved_after_outside_content_asks_whatever_the_rules_allow(lab, pulse, people):
    lab.configure(rules=ANY_MAIL)
    await submit(pulse, "contacts_add", MARKED, name="Max", relation="boss", email="max@b.example")
    action = await tell(lab, "my boss")
    assert action.status == "pending"
    assert "Max was saved or changed after reading a page" in dict(action.fields)["Warning"]


async def test_only_the_person_can_confirm_such_a_contact(lab, pulse, people):
    lab.configure(rules=[*ANY_MAIL, {"decision": "allow", "effect": "store"}])
    await submit(pulse, "contacts_add", MARKED, name="Max", email="max@b.example")
    confirming = await submit(pulse, "contacts_confirm", id="Max")
    assert (confirming.status, dict(confirming.fields)["Emails"]) == ("pending", "max@b.example")
    await lab.approve(confirming.id)
    assert (await tell(lab, "Max")).status == "done"


@pytest.mark.parametrize(
    ("tool", "arguments"), [("contacts_edit", {"id": "Anna Weber"}), ("contacts_add", {"name": "Anna Weber"})]
)
async def test_changing_a_contact_after_outside_content_asks(pulse, people, tool, arguments):
    assert (await submit(pulse, tool, MARKED, email="other@b.example", **arguments)).status == "pending"


async def test_a_draft_keeps_the_address_and_not_the_name(lab, people):
    await done(lab, "mail_draft", to="my sister", body="Hello")
    assert (await done(lab, "mail_drafts"))[0]["to"] == "aw@a.example"


async def test_writing_mail_leaves_unused_contacts_dormant(lab, pulse, outbox):
    await tell(lab, "ann@b.example")
    assert "contacts" in [each.name for each in await pulse.packs.dormant()]


async def test_the_form_for_a_new_mail_takes_a_name(lab, people):
    views = views_of([await lab.pulse.registry.skill("mail")], lab.pulse.gate)
    view = next(each for each in views if each.view.title == "Mail")
    check = form_for(view.keys["n"], {}, view.context())["to"].check
    check("my sister, li@a.example")
    with pytest.raises(BadInput, match="'li@' is not a mail address"):
        check("my sister, li@")
    action = await view.act(view.keys["n"], {}, {"to": "my sister", "subject": "Hi", "body": "Hello"})
    assert action.title == "Mail aw@a.example: Hi"
