"""Accounts with a password, against real Dovecot, aiosmtpd and Radicale."""

from dataclasses import replace

import pytest

from pulse_tui.accounts.draft import Draft
from pulse_tui.config.account_presets import ACCOUNT_PRESETS
from pulse_tui.core.errors import PulseError
from tests.skills.mail.servers import PASSWORD
from tests.support import dav
from tests.support.screen import dashboard

pytestmark = pytest.mark.xdist_group("accounts")


async def never(question):
    raise AssertionError(question)


def mailbox(box, **changes):
    return Draft({key: value for key, value in box.account(**changes).items() if key != "password"})


@pytest.fixture
def phone(radicale):
    phone = radicale.phone()
    phone.make("life")
    phone.make("chores", "VTODO")
    phone.make("friends", "VCARD")
    phone.server = f"http://127.0.0.1:{radicale.port}/"
    return phone


async def test_a_mailbox_that_is_added_is_read_by_the_mail_pack(lab, setup, box, smtp):
    box.deliver(b"From: bo@far.example\r\nSubject: Kelp\r\n\r\nHello", time=lab.clock.now())
    connected = await setup.use_password(mailbox(box, smtp=smtp.settings), PASSWORD, never)
    assert "✓ Sending: through 127.0.0.1" in str(connected)
    await lab.pass_time()
    assert [each["subject"] for each in (await lab.call("mail_list")).result] == ["Kelp"]


async def test_starttls_is_found_on_ports_that_do_not_tell(pulse, setup, box, smtp):
    typed = mailbox(box, imap=f"127.0.0.1:{box.server.plain_port}", smtp=f"127.0.0.1:{smtp.settings['port']}")
    await setup.use_password(typed, PASSWORD, never)
    (kept,) = pulse.config().accounts.values()
    assert (kept.imap.security, kept.smtp.security, smtp.logins) == ("starttls", "starttls", ["PLAIN"])


async def test_a_security_that_was_written_is_not_changed(setup, box, smtp):
    with pytest.raises(PulseError, match=r"^Could not talk to"):
        await setup.use_password(mailbox(box, smtp=smtp.settings | {"security": "tls"}), PASSWORD, never)


async def test_the_password_is_kept_out_of_the_configuration(pulse, setup, box):
    await setup.use_password(mailbox(box), PASSWORD, never)
    assert PASSWORD not in pulse.home.config.read_text()


async def test_a_wrong_password_is_tried_once_and_nothing_is_kept(pulse, setup, box, smtp):
    before = pulse.home.config.read_text()
    with pytest.raises(PulseError, match=r"refused the login of u\w+\. Check the user name and the password"):
        await setup.use_password(mailbox(box, smtp=smtp.settings), "mistyped", never)
    assert (pulse.home.config.read_text(), pulse.secrets.names(), smtp.logins) == (before, [], [])
    assert await pulse.outbox.latest(0) == []


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"imap": "host:port"}, "^'host:port' is not a server"),
        ({"imap": "", "smtp": "127.0.0.1"}, "^Give the IMAP server too"),
        ({"imap": ""}, "^No server is known"),
        ({"ca_file": ""}, "^The certificate of 127.0.0.1 is not trusted"),
        ({"ca_file": "/nowhere.pem"}, "^Cannot use the ca_file"),
    ],
)
async def test_a_mistake_is_named_in_the_words_of_the_form(setup, box, changes, complaint):
    with pytest.raises(PulseError, match=complaint):
        await setup.use_password(mailbox(box).changed(**changes), PASSWORD, never)


async def test_a_servers_collections_are_listed(setup, phone):
    connected = await setup.use_password(await setup.find(phone.server, user=phone.user), dav.PASSWORD, never)
    assert list(map(str, connected.findings)) == ["✓ Calendars: Chores (tasks), Life", "✓ Contacts: Friends"]


async def test_a_redirect_to_another_site_that_is_declined_gets_no_login(setup, site):
    asked = []

    async def decline(question):
        asked.append(question)
        return False

    site.pages["/"] = (301, {"location": "https://localhost:1/"}, "")
    with pytest.raises(PulseError, match="another site, which was not given the login"):
        await setup.use_password(await setup.find(site.url, user="ann"), "pw", decline)
    assert asked == ["The server sends Pulse on to localhost, another site. Log in there too?"]


async def test_a_redirect_that_is_allowed_is_remembered(pulse, setup, site, phone):
    async def allow(question):
        return True

    site.pages["/"] = (301, {"location": phone.server}, "")
    connected = await setup.use_password(await setup.find(site.url, user=phone.user), dav.PASSWORD, allow)
    assert pulse.config().accounts[connected.name].sites == ("127.0.0.1",)


async def test_what_a_providers_password_does_not_open_is_left_out(pulse, setup, phone, dovecot, monkeypatch):
    servers = {"imap": f"127.0.0.1:{dovecot.port}", "smtp": None, "caldav": phone.server, "carddav": phone.server}
    monkeypatch.setitem(ACCOUNT_PRESETS, "fastmail", replace(ACCOUNT_PRESETS["fastmail"], **servers))
    draft = await setup.find("ann@fastmail.com", user=phone.user, ca_file=str(dovecot.folder / "ca.pem"))
    assert "It is not used for mail" in str(await setup.use_password(draft, dav.PASSWORD, never))
    assert pulse.config().accounts["fastmail"].protocols == {"caldav", "carddav"}


async def test_a_refused_mailbox_is_told_once_while_another_goes_on(lab, dovecot, box):
    other = dovecot.mailbox()
    lab.configure(accounts={"old": box.account(password="lapsed"), "new": other.account()})
    await lab.pass_time()
    other.deliver(b"From: bo@far.example\r\nSubject: Kelp\r\n\r\nHello", time=lab.clock.now())
    for _ in range(3):
        await lab.pass_time("5m")
    told = [each.text for each in await lab.pulse.outbox.latest(0) if "'old'" in each.text or "watch" in each.text]
    assert (len(told), box.failed_logins(), len((await lab.call("mail_list")).result)) == (1, 1, 1)


async def test_a_new_password_mends_the_account_and_keeps_its_other_settings(lab, setup, box):
    lab.configure(accounts={"home": box.account(password="lapsed", name="Ann Lee")})
    await lab.pass_time()
    assert [each.state for each in await setup.listed()] == ["needs you"]
    await setup.use_password(await setup.find(box.account()["address"].upper()), PASSWORD, never)
    assert (await lab.run_patrol("mail.watch"))[0] == "quiet"
    assert [(name, each.name) for name, each in lab.pulse.config().accounts.items()] == [("home", "Ann Lee")]


async def test_an_address_that_the_mail_pack_has_too_is_one_mailbox(lab, box):
    lab.configure(
        packs={"mail": {"accounts": {"old": box.account(password="lapsed")}}}, accounts={"new": box.account()}
    )
    assert (await lab.call("mail_sync")).status == "done"
    assert [each["name"] for each in (await lab.call("mail_accounts")).result] == ["old"]


async def test_removing_an_account_removes_its_password(pulse, setup, box):
    connected = await setup.use_password(mailbox(box), PASSWORD, never)
    await setup.remove(connected.name)
    assert (pulse.config().accounts, pulse.secrets.names()) == ({}, [])


async def test_the_doctor_names_each_part_with_its_remedy(lab, setup, box, phone):
    calendars = {"dav": phone.server, "user": phone.user, "password": "lapsed", "use": "calendar"}
    lab.configure(accounts={"home": box.account(), "club": calendars})
    mail, calendar = await setup.checks(online=True)
    assert (mail.name, mail.status) == ("account home, mail", "ok")
    assert (calendar.status, calendar.remedy.endswith("pulse accounts login club")) == ("failed", True)


def test_an_account_is_added_from_the_shell(terminal, phone):
    added = terminal.run("accounts", "add", phone.server, "--user", phone.user, "--name", "club", stdin=dav.PASSWORD)
    assert "✓ Calendars: Chores (tasks), Life" in added.stdout
    assert terminal.json("accounts") == [
        {"name": "club", "address": phone.user, "has": "calendar, contacts", "state": "ok"}
    ]


async def test_the_dashboard_asks_before_it_logs_in_at_a_server_that_was_found(pulse, domain, dovecot, box):
    domain.records["_imaps._tcp.home.example", "SRV"] = [f"0 0 {dovecot.port} 127.0.0.1."]
    others = (box.user, f"127.0.0.1:{dovecot.port}", "", "", str(dovecot.folder / "ca.pem"))
    async with dashboard(pulse, (80, 24)) as screen:
        await screen.say("/start mailbox")
        await screen.shows("Give your mail address")
        await screen.fill("ann@home.example")
        await screen.shows("says that its accounts are at 127.0.0.1")
        await screen.reach("y", "Pulse found these servers")
        await screen.fill("mistyped", *others)
        await screen.shows("refused the login")
        await screen.fill(PASSWORD, *others)
        await screen.shows("✓ Mail:")
