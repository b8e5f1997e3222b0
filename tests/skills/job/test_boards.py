import pytest

from pulse_tui.sdk.testing import Say
from skills.job.formats.boards import from_greenhouse
from tests.skills.job.samples import RESUME, greenhouse, judged, on_greenhouse, reader, stages


async def test_the_three_boards_are_read(lab, site):
    ranges = [{"min_cents": 8_000_000, "max_cents": 9_000_000, "currency_type": "EUR"}]
    twice = greenhouse(1, content="&amp;lt;p&amp;gt;Python&amp;lt;/p&amp;gt;", pay_input_ranges=ranges)
    await on_greenhouse(lab, site, [twice], lever="beta", ashby=["gamma", "nobody"])
    lever = {"id": "x", "text": "Back-End Engineer", "categories": {"location": "Paris", "allLocations": ["Berlin"]}}
    lever |= {"descriptionPlain": "Us.", "lists": [{"text": "You", "content": "<li>Python</li>"}], "hostedUrl": "l"}
    lever |= {"salaryRange": {"min": 6000, "max": 7000, "currency": "EUR", "interval": "per-month-salary"}}
    others = [lever | {"id": str(number), "text": "Chef"} for number in range(100)]
    site.pages["/v0/postings/beta"] = lambda request: others if "skip=0&" in request.path else [lever]
    parts = [{"compensationType": "EquityPercentage", "maxValue": 1}]
    parts += [{"compensationType": "Salary", "interval": "1 YEAR", "currencyCode": "USD", "maxValue": 60_000}]
    ashby = {"title": "Backend Engineer", "location": "Lisbon", "isRemote": True, "descriptionPlain": "Python"}
    ashby |= {"jobUrl": "a", "compensation": {"compensationTiers": [{"components": parts}]}}
    site.pages["/posting-api/job-board/gamma"] = {"jobs": [ashby, ashby | {"jobUrl": "b", "isListed": False}]}

    scan = (await lab.call("job_scan")).result
    assert scan["matched"] == 3 and "There is no board 'nobody'" in scan["faults"][0]
    pay = [each["pay"] for each in judged(lab.model)]
    assert pay == ["80,000-90,000 EUR/year", "6,000-7,000 EUR/month", "60,000 USD/year"]
    assert judged(lab.model)[0]["description"] == "Python"


@pytest.mark.parametrize(
    ("most", "currency", "title", "pay"),
    [
        (75_000, "USD", "NYC Salary Range", "75,000 USD/year"),
        (45, "USD", "Hourly Pay Range", "45 USD/hour"),
        (6000, "EUR", "Pay Range", ""),
        (28_000, "PLN", "Pay Range", ""),
        (28_000, "PLN", "Monthly salary", "28,000 PLN/month"),
    ],
)
def test_greenhouse_pay_gets_a_period_only_where_one_can_be_told(most, currency, title, pay):
    ranges = [{"min_cents": None, "max_cents": most * 100, "currency_type": currency, "title": title}]
    assert from_greenhouse(greenhouse(1, pay_input_ranges=ranges), "", "").pay == pay


async def test_a_changed_answer_is_an_error_with_a_snapshot(lab, site):
    await on_greenhouse(lab, site, [])
    site.pages["/v1/boards/acme/jobs"] = {"results": []}
    assert (await lab.call("job_scan")).status == "failed"
    assert (lab.home / "packs/job/snapshots/greenhouse-acme").read_text() == '{"results": []}'


async def test_each_posting_is_judged_once_for_each_version_of_the_profile(lab, site):
    jobs = [greenhouse(1), greenhouse(2, text="Java"), greenhouse(3, place="Paris"), greenhouse(4, place="")]
    await on_greenhouse(lab, site, jobs)
    for _ in range(2):
        await lab.run_patrol("job.search")
        await lab.call("job_want", places=["Berlin"])
    assert await stages(lab) == {1: "matched", 2: "found", 3: "found", 4: "matched"}
    assert len(judged(lab.model)) == 3 and len(await lab.notifications()) == 1

    await lab.call("job_prefer", text="No gambling companies")
    assert set((await stages(lab)).values()) == {"found"}
    jobs.pop()
    await lab.call("job_scan")
    assert len(judged(lab.model)) == 5 and "No gambling" in str(lab.model.requests[-1])
    assert 4 not in await stages(lab)


async def test_a_model_failure_leaves_a_posting_unjudged(lab, site):
    await on_greenhouse(lab, site, [greenhouse(1)])
    for failure in (Say(status=400), "Yes!", {"postings": [{"id": 7, "match": True, "score": 99, "reason": ""}]}):
        lab.model.script(failure, route="cheap")
        assert "could not be judged" in (await lab.call("job_scan")).result["faults"][0]
        assert await stages(lab) == {1: "found"}
    lab.model.script(reader, route="cheap")
    assert (await lab.call("job_scan")).result["matched"] == 1


async def test_too_few_matches_widen_the_keywords_and_never_the_limits(lab, site):
    jobs = [greenhouse(1, "Platform Engineer"), greenhouse(2, "Platform Engineer", "Paris")]
    await on_greenhouse(lab, site, jobs, enough=3)
    await lab.call("job_scan")
    assert await stages(lab) == {1: "matched", 2: "found"}
    lab.model.requests.clear()
    await lab.call("job_scan")
    assert lab.model.requests == []


async def test_a_boards_posting_gets_a_note_and_a_link_and_no_greeting(lab, site, tmp_path):
    await on_greenhouse(lab, site, [greenhouse(1)])
    (tmp_path / "cv.md").write_text(RESUME)
    await lab.call("job_resume", path=tmp_path / "cv.md")
    await lab.call("job_scan")
    note = (await lab.call("job_note", id=1)).result
    assert (note["note"], note["url"]) == ("Dear Acme", "https://jobs.example/1")
    assert "pulse job note 1" in (await lab.call("job_greet", id=1)).summary
