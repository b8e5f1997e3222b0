import re
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest

from pulse_tui.core.text import file_size

ROOT = Path(__file__).parents[2]
LIMITS = re.findall(r'\[([^]]+)\]\(\.\./([\w/]+)\.py "(\w+)"\) ?(\w?)', (ROOT / "docs/limits.md").read_text())
ONLY_FOR_READING = ("MOST_NAMED", "MOST_SHOWN", "MOST_TOLD", "MOST_PREVIEWED", "MOST_PROBLEMS", "MOST_ON_DESK")
NO_LIMITS = ("MOST_PER_SOURCE", "LONGEST_SHOWN")


def test_each_stated_limit_is_the_one_in_the_code():
    for stated, file, name, unit in LIMITS:
        value = getattr(import_module(file.removesuffix("/__init__").replace("/", ".")), name)
        if isinstance(value, timedelta):
            value = value.total_seconds() / {"m": 60, "h": 3600, "d": 86400}[unit]
        assert stated in (f"{value:,.0f}", str(value), file_size(value)), (file, name)


def test_each_limit_in_the_code_is_stated():
    stated, named = {(file, name) for _, file, name, _ in LIMITS}, set()
    for file in (*ROOT.glob("pulse_tui/**/*.py"), *ROOT.glob("skills/**/*.py")):
        assigned = " ".join(re.findall(r"(?m)^([A-Z][A-Z_, ]*) = ", file.read_text()))
        for name in re.findall(r"\b(?:LARGEST|LONGEST|DEEPEST|MOST)\w*", assigned):
            if name not in (*ONLY_FOR_READING, *NO_LIMITS) and "tui" not in file.relative_to(ROOT).parts:
                named.add((str(file.relative_to(ROOT).with_suffix("")), name))
    assert len(named) > 100
    assert named - stated == set()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
