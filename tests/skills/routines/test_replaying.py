"""Routines in real Chromium, against sites that the tests serve."""

import re
import threading
from pathlib import Path

import pytest

from pulse_tui.sdk.testing import Say
from tests.browser.chromium import confined, processes
from tests.skills.routines.chores import CLAIM, Game, approved, posts, replays, states, write
from tests.support.chat import ask
from tests.support.site import Site
from tests.support.terminal import wait_for

LOGIN = """<form method="post" action="/in"><label>Card number <input name="cardnumber"></label>
<label>PIN <input name="pin" type="password"></label><input type="submit" value="Log in"></form>"""
LOANS = """<html lang="de"><h1>Your loans</h1><select aria-label="Weeks"><option>2<option>4</select>
<button onclick="confirm('Renew all loans?') && renew()">Renew all</button><p id="told"></p>
<ul><li>Dune<li>Emma<li hidden>Gone</ul><p>Fines: 1.234 €</p>
<script>async function renew() {
  const answer = await fetch('/renew', {method: 'POST', body: document.querySelector('select').value})
  setTimeout(async () => told.innerText = await answer.text(), 500)
}</script>"""
LIBRARY = """
accounts:
  ann: {card: "0042", pin: "secret:pin"}
steps:
  - open: /loans
  - if: button "Log in"
    then:
      - fill: Card number
        with: {card}
      - fill: PIN
        with: "{pin}"
        enter: yes
  - wait: Your loans
  - fill: Weeks
    with: 4
  - click: renew ALL
  - expect: Renewed until *
  - read: css=li
    as: book
    all: true
  - read: "Fines: {fines}"
"""


@pytest.fixture(autouse=True)
def browser(lab, tmp_path):
    lab.configure(browser=confined(tmp_path, light=True))


async def stopped_by(lab, site, page, steps):
    """The receipt of a routine that opens the page, takes the steps, and does not get through."""
    site.pages["/"] = page
    await approved(lab, site.url, f"steps:\n  - open: /\n{steps}\n  - expect: Thanks")
    receipt = await lab.call("routines_run", name="game")
    assert receipt.status == "failed"
    return receipt.summary


async def test_each_account_runs_once_a_period_in_its_own_profile_with_no_model(lab, site):
    game = Game(site)
    login = "  - open: /login?who={who}\n  - open: /\n"
    accounts = "accounts: {ann: {who: Ann}, bo: {who: Bo}}"
    await approved(lab, site.url, accounts + CLAIM.replace("  - open: /\n", login))
    await lab.pass_time("1d")
    assert game.claims == ["Ann", "Bo"]
    assert lab.pulse.browser.running == []

    assert "not run again in this period" in (await lab.call("routines_run", name="game")).summary
    await lab.run_patrol("routines.chore.game")
    assert game.claims == ["Ann", "Bo"]

    await approved(lab, site.url, "accounts: [ann]" + CLAIM)  # with no login now, so the profile has to remember
    await lab.pass_time("1d")
    assert game.claims == ["Ann", "Bo", "Ann"]
    assert await replays(lab) == ["done"] * 3
    (coins, _) = (await lab.call("routines_values", name="game")).result
    assert (coins["last"], coins["summary"]) == ("1,150", "lowest 1,050, highest 1,150, mean 1,100")
    picture = Path((await lab.call("routines_result", id=3)).result["screenshot"])
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert (lab.model.requests, await lab.notifications()) == ([], [])

    await lab.forget("ann")
    assert [each["account"] for each in (await lab.call("routines_values")).result] == ["bo"]
    assert not picture.exists()


async def test_it_logs_in_with_a_stored_secret_and_keeps_what_it_reads(lab, site):
    site.pages |= {
        "/loans": lambda request: LOANS if request.headers.get("cookie") else LOGIN,
        "/in": (303, {"set-cookie": "in=1", "location": "/loans"}, ""),
        "/renew": "Renewed until 5 April",
    }
    await approved(lab, site.url, LIBRARY)
    assert "pulse config key routines.pin" in (await lab.call("routines_run", name="game")).summary
    assert site.requests == []

    lab.pulse.secrets.store("routines.pin", "sesame-9911")
    assert (await lab.call("routines_run", name="game")).status == "done"
    assert posts(site) == [("/in", "cardnumber=0042&pin=sesame-9911"), ("/renew", "4")]
    read = (await lab.call("routines_values", each=True)).result
    assert [(each["text"], each["number"]) for each in read] == [("Dune", None), ("Emma", None), ("1.234 €", 1234)]
    assert "sesame" not in str(await lab.pulse.db.all("SELECT * FROM actions"))


async def test_a_changed_page_hands_over_until_the_routine_is_mended(lab, site):
    game = Game(site)
    game.button = "Claim rewards"
    await approved(lab, site.url)
    for _ in range(2):
        await lab.pass_time("1d")
    (told,) = await lab.notifications()
    assert "step 2" in told and "the nearest is 'Claim rewards'" in told
    assert (game.claims, await replays(lab), await states(lab)) == ([], ["failed"], ["needs you"])
    assert (await lab.call("routines_result", id=1)).result["screenshot"]

    await approved(lab, site.url, CLAIM.replace("Claim reward", "Claim reward*"))
    await lab.pass_time("1d")
    assert (len(game.claims), await states(lab)) == (1, ["on"])


async def test_it_is_not_done_unless_its_expect_holds_and_is_not_repeated(lab, site):
    Game(site)
    site.pages["/claim"] = "<h1>No reward claimed</h1><p>You have 3 coins</p>"
    await approved(lab, site.url)
    assert (await lab.call("routines_run", name="game")).status == "failed"
    assert "may have gone through" in (await lab.call("routines_run", name="game")).summary
    assert (await replays(lab), len(posts(site))) == (["unknown"], 1)
    assert (await lab.call("routines_values")).result == []


async def test_a_site_that_is_down_is_tried_again(lab, site):
    game = Game(site)
    front = site.pages["/"]
    site.pages["/"] = (503, {}, "Back soon")
    await approved(lab, site.url)
    await lab.pass_time("1d")
    site.pages["/"] = front
    await lab.pass_time("1m")
    assert (await replays(lab), len(game.claims), await lab.notifications()) == (["failed", "done"], 1, [])


async def test_a_challenge_stops_that_account_untouched(lab, site):
    site.pages["/"] = '<div class="cf-turnstile">Are you human?</div><form method="post"><button>Claim reward</button>'
    await approved(lab, site.url, "accounts: [ann]" + CLAIM)
    for _ in range(2):
        await lab.pass_time("1d")
    (told,) = await lab.notifications()
    assert "shows a challenge" in told and told.endswith("--account ann")
    assert (posts(site), await replays(lab), await states(lab)) == ([], ["failed"], ["needs a login"])
    assert not await lab.pulse.browser.is_blocked(site.url)
    await lab.pulse.browser.resume(site.url, "ann")
    assert await states(lab) == ["on"]


async def test_a_lapsed_login_is_handed_over(lab, site):
    assert "pulse browser login" in await stopped_by(lab, site, LOGIN, "  - click: Renew all")


async def test_it_cannot_leave_its_site(lab, site):
    with Site() as other:
        site.pages["/away"] = (302, {"location": other.url}, "")
        page = f'<iframe src="{other.url}"></iframe><a href="/away" onclick="open(\'{other.url}\')">On</a>'
        assert "cannot leave its site" in await stopped_by(lab, site, page, "  - click: On")
        assert other.requests == []


async def test_it_stops_at_every_sign_of_a_payment(lab, site):
    pages = [
        '<form method="post"><button id="go">Renew for €2.50</button></form>',
        '<form method="post"><input autocomplete="cc-number"><button id="go">Next</button></form>',
        '<form method="post" action="/checkout/1"><button id="go">Next</button></form>',
        """<button id="go" onclick="fetch('/api/pay', {method: 'POST'})">Next</button>""",
        """<form method="post" onsubmit="return confirm('Buy 10 draws?')"><button id="go">Next</button></form>""",
    ]
    for page in pages:
        assert "never pays" in await stopped_by(lab, site, page, "  - click: css=#go"), page
    assert posts(site) == []


async def test_it_neither_guesses_among_buttons_nor_types_a_written_password(lab, site):
    twice = '<form method="post"><button>Renew</button><button>Renew</button></form>'
    assert "has 2 of them" in await stopped_by(lab, site, twice, "  - click: Renew")
    assert "secret:NAME" in await stopped_by(lab, site, LOGIN, "  - {fill: PIN, with: 1234, enter: true}")
    assert posts(site) == []


async def test_it_follows_a_new_window_into_a_frame(lab, site):
    Game(site)
    site.pages |= {"/start": '<a href="/window" target="_blank">Rewards</a>', "/window": '<iframe src="/"></iframe>'}
    await approved(lab, site.url, CLAIM.replace("open: /", "open: /start\n  - click: Rewards"))
    assert "coins 1,050" in (await lab.call("routines_run", name="game")).summary


async def test_a_step_that_reaches_a_person_asks_every_time(lab, site):
    lab.configure(rules=[{"decision": "allow", "tool": "routines_replay", "destination": site.url[7:]}])
    Game(site)
    await approved(lab, site.url, CLAIM.replace('reward"\n', 'reward"\n    reaches_person: true\n'))
    await lab.pass_time("1d")
    (first,) = await lab.pending()
    assert site.requests == []
    assert (await lab.approve(first.id)).status == "done"
    await lab.pass_time("1d")
    assert (len(await lab.pending()), len(posts(site))) == (1, 1)


async def test_a_reading_that_the_person_gives_is_typed_in(lab, site):
    site.pages |= {"/": '<form method="post" action="/sent"><input name="kwh" placeholder="kWh">', "/sent": "Thanks"}
    steps = "steps: [open: /, {fill: kWh, with: '{reading}', enter: true}, expect: Thanks]"
    await approved(lab, site.url, f"schedule: every day at 8\ninputs: reading\n{steps}")
    await lab.pass_time("1d")
    assert "--values reading=" in (await lab.notifications())[0]
    assert (await lab.call("routines_run", name="game", values=["4711"])).status == "done"
    assert posts(site) == [("/sent", "kwh=4711")]


async def test_a_chore_done_in_chat_becomes_a_routine_that_replays_without_the_model(lab, site):
    lab.pulse.presence.become_resident()
    site.pages |= {
        "/news": '<a href="/">An earlier errand</a>',
        "/": '<a href="/gifts?token=1"><div>Daily</div><p>gifts</p></a>',
        "/gifts": """<form method="post" action="/claim"><label>Code <input name="code"></label>
            <button name="box" value="1">It's: "mine"</button><button name="box" value="2">It's: "mine"</button>""",
        "/claim": lambda _: f"<h1>Gifts</h1><p>You received {len(posts(site))}0 gems on 8 March</p>",
    }

    def on(element, tool, **arguments):
        def call(request):
            refs = re.findall(rf"{element}.*?\[ref=(\w+)\]", request["messages"][-1]["content"])
            return Say.call(tool, ref=refs[-1], **arguments)

        return call

    lab.configure(
        rules=[{"decision": "allow", "destination": each} for each in (f"{site.url}*", site.url, site.url[7:])]
    )
    lab.model.script(
        Say.call("browser_open", url=f"{site.url}/news"),
        on("link", "browser_click"),
        "Nothing new.",
        Say.call("browser_open", url=site.url),
        on("link", "browser_click"),
        on("textbox", "browser_type", text="{spring}"),
        on("button", "browser_click"),
        "Claimed.",
        Say.call("routines_record", name="Daily gifts", schedule="every day at 8", read="received {gems} gems"),
        "It waits for your approval.",
    )
    answer = await ask(lab.pulse, f"Any news at {site.url}/news")
    lab.clock.advance("1h")
    await ask(lab.pulse, f"Claim my gift at {site.url}", answer.run.conversation)
    await ask(lab.pulse, "Do that every day at 8", answer.run.conversation)
    (asked,) = await lab.pending()
    assert dict((await lab.pulse.actions.get(asked.id)).fields)["Steps"].splitlines() == [
        "1. open /",
        '2. click link "Daily gifts"',
        '3. fill textbox "Code" with "{spring}"',
        '4. click button "It\'s: "mine"" (number 2)',
        "5. expect You received * gems on",
        "6. read received {gems} gems",
    ]
    await lab.approve(asked.id)
    lab.model.requests.clear()
    await lab.run_patrol("routines.chore.daily-gifts")
    assert posts(site) == [("/claim", "code=%7Bspring%7D&box=2")] * 2
    assert (await lab.call("routines_values")).result[0]["last"] == "20"
    assert lab.model.requests == []


def test_a_kill_after_the_click_never_repeats_it(terminal, site, tmp_path):
    Game(site)
    released = threading.Event()
    site.pages["/claim"] = lambda _: released.wait(60) and "Reward claimed"
    terminal.configure(browser=confined(tmp_path))
    write(terminal.home, site.url)
    terminal.run("approvals", "approve", terminal.json("routines", "approve", "game", code=3)["id"])
    running = terminal.start("routines", "run", "game")
    wait_for(lambda: posts(site))
    running.kill()
    released.set()
    assert "may have gone through" in terminal.run("routines", "run", "game").stdout
    assert len(posts(site)) == 1
    wait_for(lambda: not processes(terminal.home))
