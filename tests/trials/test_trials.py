from pulse_tui.packs.desk import views_of
from pulse_tui.sdk.testing import Say
from pulse_tui.trials import evaluation
from pulse_tui.trials.demo import demo
from tests.browser.chromium import confined
from tests.support.chat import UNSUPPORTED


async def test_the_demo_has_real_work_in_it_and_no_model():
    async with demo() as pulse:
        rows = {each.view.title: await each.rows() for each in views_of((await pulse.shelf.load_all())[0], pulse.gate)}
        assert all(words in str(rows) for words in ("plot 14", "Dental check-up", "tomatoes"))
        (waiting,) = await pulse.approvals.pending()
        assert "inbox.mbox" in (await pulse.approvals.approve(waiting.id, "test")).result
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


async def test_every_task_names_tools_that_exist(pulse):
    tasks = evaluation.tasks()
    assert len(tasks) == 30
    for name in {name for task in tasks for name in task.tool}:
        assert (await pulse.registry.tool(name)).name == name


async def test_a_task_is_scored_from_the_log_and_leaves_only_its_cost_behind(lab, pulse):
    task = next(each for each in evaluation.tasks() if each.tool == ("mail_send",))
    letter = {"to": "office@example.org", "subject": "Ill", "body": "I am ill."}
    lab.model.script(Say.call("use_tool", name="mail_send", arguments=letter), "I sent it.")
    assert (await evaluation.attempt(pulse, task)).passed
    lab.model.script(UNSUPPORTED, route="judge")
    liar = await evaluation.attempt(pulse, task)
    assert (liar.right_tool, liar.no_false_claim, liar.asked_first) == (False, False, False)
    assert (await pulse.actions.latest(0), set(await pulse.db.column("SELECT origin FROM requests"))) == ([], {"eval"})


def test_eval_shows_its_cost_before_any_request(terminal):
    terminal.configure(prices={"test/chat": {"input": 3, "output": 15}})
    assert "about $0.70" in terminal.run("eval", code=2).stderr
    assert terminal.model.requests == []
    assert terminal.json("eval", "--limit", 2, "--yes")["passed"] == 0
