from pulse_tui.demo.home import demo
from pulse_tui.packs.desk import views_of
from pulse_tui.sdk.testing import Say
from tests.browser.chromium import confined


async def test_the_demo_has_real_work_in_it_and_no_model():
    async with demo() as pulse:
        rows = {each.view.title: await each.rows() for each in views_of((await pulse.packs.load_all())[0], pulse.gate)}
        assert all(words in str(rows) for words in ("plot 14", "Dental check-up", "tomatoes"))
        (waiting,) = await pulse.approvals.pending()
        assert "sessions" in (await pulse.approvals.approve(waiting.id, "test")).result
        assert not pulse.models.available
    assert not pulse.home.root.exists()


def test_the_doctor_names_each_fault_with_a_remedy(terminal):
    terminal.configure(browser=confined(terminal.folder))
    terminal.model.script(Say.call("weather", city="Oslo"), "It rains.")
    fine = {each["name"] for each in terminal.json("doctor") if each["status"] == "ok"}
    assert {"configuration", "database", "extension", "test/chat", "embedder", "browser"} <= fine
    terminal.configure(browser={"executable": "none-such"}, rules=[{"decision": "deny", "tool": "run_comand"}])
    terminal.model.script(Say(status=401))
    faults = [each for each in terminal.json("doctor", code=1) if each["status"] != "ok"]
    assert {"test/chat", "browser", "rules", "resident"} <= {each["name"] for each in faults}
    assert all(each["remedy"] for each in faults)
    terminal.configure(budgit={})
    (terminal.home / "pulse.db").write_bytes(b"garbage" * 1000)
    assert [each["status"] for each in terminal.json("doctor", code=1)] == ["failed", "failed"]
