"""Feeds, topics and a model's answers, made up for the tests and the benchmark."""

import json
from datetime import UTC, datetime
from xml.sax.saxutils import escape

from skills.intel.store import Item

NOW = datetime(2027, 1, 4, 12, tzinfo=UTC)


def rss(*entries, title="Wire"):
    """An entry is a headline, or a dict of its elements."""
    items = []
    for entry in entries:
        entry = {"title": entry} if isinstance(entry, str) else entry
        entry = {"link": "https://news.example/" + entry["title"].lower().replace(" ", "-")} | entry
        items.append("".join(f"<{name}>{escape(value)}</{name}>" for name, value in entry.items()))
    listed = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{listed}</channel></rss>'


def stories(number, start=0):
    return [
        {"title": f"Story {n}", "description": f"What happened in {n}. " * 20} for n in range(start, start + number)
    ]


def write_topic(home, name, *sources, **keys):
    (folder := home / "packs/intel").mkdir(parents=True, exist_ok=True)
    (file := folder / f"{name}.yaml").write_text(json.dumps({"sources": sources, **keys}, indent=1))
    return file


def asked(request):
    return json.loads(request["messages"][-1]["content"])


def is_scoring(request):
    return '"scores"' in request["messages"][0]["content"]


def editor(score=lambda title: 8):
    """Scores each headline as told, leaving out those given None, and summarises."""

    def answer(request):
        items = asked(request)["items"]
        if not is_scoring(request):
            return {"summaries": [{"n": each["n"], "summary": f"In short: {each['title']}."} for each in items]}
        given = [(each["n"], score(each["title"])) for each in items]
        return {"scores": [{"n": n, "score": mark, "reason": "fits"} for n, mark in given if mark is not None]}

    return answer


def scored_titles(model):
    return [item["title"] for each in model.sent("cheap") if is_scoring(each) for item in asked(each)["items"]]


async def headlines(lab):
    return [each["title"] for each in (await lab.call("intel_top", limit=0)).result]


def item(title, address="one", **fields):
    usual = {"key": f"{address} {title}", "story": f"{address} {title}", "topic": "tech", "source": address}
    usual |= {"url": "", "text": "", "dated": None, "found": NOW}
    return Item(title=title, address=address, **usual | fields)
