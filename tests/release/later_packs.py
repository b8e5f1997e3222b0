"""Using each bundled pack that `filling.fill` leaves alone, and finding again what that stored."""

import json

from tests.browser.chromium import confined
from tests.release.filling import done
from tests.skills.routines.chores import Game, approved
from tests.skills.travel.samples import hotel, page
from tests.skills.travel.services import NAMES as TRAVEL_SERVICES
from tests.support.library import QUESTION, researcher, serve_pages, settings_for

FILES = {
    "letters/lease.txt": "The notice period for the flat is three months.",
    "steps.csv": "Date,Steps\n2027-01-02,5120\n2027-01-03,9347\n",
    "labs.txt": "Collected 2026-12-01\nFerritin 41 ug/L 30-150\n",
    "bank.csv": "Date,Payee,Amount\n2027-01-02,Corner Bakery,-8.40\n2027-01-03,Salary,2100.00\n",
    "booking.html": page(hotel("2027-03-01", "2027-03-03", "Hotel Aurora")),
    "owls.txt": "Owls hunt at night, and swallow their prey whole.",
}
STORED = [
    ("tasks_list", {}, "Collect the parcel"),
    ("contacts_list", {}, "Ann Lee"),
    ("documents_search", {"query": "notice period"}, "three months"),
    ("health_list", {}, "9,347"),
    ("health_results", {}, "Ferritin"),
    ("money_list", {}, "Corner Bakery"),
    ("money_budgets", {}, "300"),
    ("travel_bookings", {}, "Hotel Aurora"),
    ("travel_passports", {}, "2031"),
    ("learning_cards", {}, "Owl in German?"),
    ("learning_list", {}, "owls"),
    ("home_watches", {}, "Washing machine"),
    ("routines_values", {}, "1,050"),
    ("read_file", {"path": "reports/ferries.md"}, "101 passengers"),
    ("workspace_list", {}, "shopping"),
]
"""A call, and words that its result has once `use_later_packs` has run."""


async def use_later_packs(lab, site, scratch):
    workspace = lab.home / "workspace"
    for name, text in FILES.items():
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_text(text)
    services = {name: f"{site.url}/travel/{name}" for name in TRAVEL_SERVICES}
    lab.configure(packs=lab.pulse.config().packs | {"home": {"sample": True}, "travel": {"services": services}})
    await done(lab, "tasks_add", text="Collect the parcel", due="in 2 days")
    await done(lab, "contacts_add", name="Ann Lee", email="ann@example.com", relation="sister")
    await done(lab, "documents_add", folder=workspace / "letters")
    await done(lab, "health_log", text="72 kg")
    await done(lab, "health_import", file=workspace / "steps.csv")
    await lab.approve((await done(lab, "health_read_report", file=workspace / "labs.txt"))["approval"])
    await done(lab, "money_import", file=workspace / "bank.csv")
    await done(lab, "money_categorise", payee="Corner Bakery", category="groceries")
    await done(lab, "money_budget", category="groceries", amount="300")
    await done(lab, "travel_import", file=workspace / "booking.html")
    await done(lab, "travel_passport", expires="June 2031")
    await done(lab, "learning_add", question="Owl in German?", answer="die Eule")
    await done(lab, "learning_grade", id=1, grade="good")
    await done(lab, "learning_save", source=workspace / "owls.txt", cards=False)
    await done(lab, "home_watch", name="washing machine")
    await done(lab, "workspace_create", name="shopping")
    await _research(lab, site)
    await _routine(lab, site, scratch)


async def _research(lab, site):
    serve_pages(site, 1)
    lab.configure(**settings_for(site))
    lab.model.script(researcher(), route="cheap")
    await done(lab, "research_report", question=QUESTION)
    # Only a study that is unfinished has rows. Without the rule, this one stops at its first page.
    lab.configure(rules=[])
    await lab.call("research_report", question="How old are the ferries?")
    await lab.deny(next(each.id for each in await lab.pending() if each.tool == "web_fetch"))
    lab.model.script({}, route="cheap")


async def _routine(lab, site, scratch):
    Game(site)
    lab.configure(browser=confined(scratch, light=True))
    lab.pulse.presence.become_resident()
    await approved(lab, site.url)
    await done(lab, "routines_run", name="game")
    lab.configure(browser={})


async def not_found_again(lab):
    results = {tool: json.dumps(await done(lab, tool, **arguments)) for tool, arguments, _ in STORED}
    return {tool: results[tool] for tool, _, words in STORED if words.lower() not in results[tool].lower()}
