import re
import shlex
from itertools import takewhile
from pathlib import Path

import pytest

from tests.release.limits import limits_page, stated_constants
from tests.release.reference import reference
from tests.release.sdk_reference import sdk_reference

ROOT = Path(__file__).parents[2]
ONLY_FOR_READING = ("MOST_NAMED", "MOST_SHOWN", "MOST_TOLD", "MOST_PREVIEWED", "MOST_PROBLEMS", "MOST_ON_DESK")
NO_LIMITS = ("MOST_PER_SOURCE", "LONGEST_SHOWN")


def test_the_page_of_limits_is_current():
    assert (ROOT / "docs/reference/limits.md").read_text() == limits_page(), "run: python -m tests.release"


def test_the_sdk_reference_is_current():
    assert (ROOT / "docs/building/sdk.md").read_text() == sdk_reference(), "run: python -m tests.release"


def test_the_architecture_names_every_folder():
    page = (ROOT / "docs/architecture.md").read_text()
    folders = {file.parent.name for file in ROOT.glob("pulse_tui/*/__init__.py")}
    assert {name for name in folders if f"`{name}/`" not in page} == set()


def test_each_bundled_pack_has_one_page():
    packs = {file.parent.name for file in ROOT.glob("skills/*/SKILL.md")}
    assert {page.stem for page in ROOT.glob("docs/packs/*.md")} == packs


def test_the_index_leads_to_every_page():
    docs = ROOT / "docs"
    linked = set(re.findall(r"\]\(([\w/-]+\.md)", (docs / "README.md").read_text()))
    assert linked == {page.relative_to(docs).as_posix() for page in docs.rglob("*.md")} - {"README.md"}


def test_the_core_names_no_tool_table_or_patrol_of_a_pack():
    names = set()
    for line in (ROOT / "tests/release/surface.txt").read_text().splitlines():
        names.update(re.findall(r"^(?:tool|patrol) ([\w.]+)", line))
    for migration in ROOT.glob("skills/*/migrations/*.sql"):
        names.update(re.findall(r"TABLE (\w+)", migration.read_text()))
    packs = tuple(folder.parent.name for folder in ROOT.glob("skills/*/SKILL.md"))
    of_packs = {name for name in names if re.split("[_.]", name)[0] in packs}
    assert len(of_packs) > 80
    for file in ROOT.glob("pulse_tui/**/*.py"):
        assert of_packs & set(re.findall(r"\w+(?:\.\w+)?", file.read_text())) == set(), file


def test_each_limit_in_the_code_is_stated():
    named = set()
    for file in (*ROOT.glob("pulse_tui/**/*.py"), *ROOT.glob("skills/**/*.py")):
        module = ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        assigned = " ".join(re.findall(r"(?m)^([A-Z][A-Z_, ]*) = ", file.read_text()))
        for name in re.findall(r"\b(?:LARGEST|LONGEST|DEEPEST|MOST)\w*", assigned):
            if name not in (*ONLY_FOR_READING, *NO_LIMITS) and not module.startswith("pulse_tui.tui"):
                named.add((module, name))
    assert len(named) > 100
    assert named - stated_constants() == set()


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))],
    ids=lambda page: page.stem,
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def lines_in(page):
    """Each `pulse` command that a page shows."""
    text = page.read_text()
    in_blocks = re.findall(
        r"(?m)^ *(?:\$ )?(pulse [^#|\n]*)", "".join(re.findall(r"(?s)```(?:sh|console).*?```", text))
    )
    return [*in_blocks, *re.findall(r"`(pulse [^`]*)`", text)]


def commands_in(page):
    """Each of a page's commands, as the words that may name it and its flags."""
    for command in lines_in(page):
        own = re.sub(r'"[^"]*"| -- .*', "", command)
        yield re.match(r"pulse(?: [a-z][a-z-]*){0,2}", command)[0], set(re.findall(r"--[a-z-]+", own))


async def test_the_manual_shows_only_commands_and_flags_that_exist(pulse):
    usages = re.findall(r"(?m)^\| `(pulse.*?)` \|", await reference(pulse))
    flags_of = {}
    for usage in usages:
        name = re.match(r"pulse(?: [a-z][a-z-]*)*", usage)[0]
        flags_of[name] = {"--help", "--json", *re.findall(r"--[a-z-]+", usage)}
    groups = {name.rpartition(" ")[0] for name in flags_of if name.count(" ") == 2}
    for group in groups:
        flags_of[group] = flags_of.get(f"{group} list") or flags_of.get(f"{group} run", {"--help"})

    written = [ROOT / "README.md", *(page for page in ROOT.glob("docs/**/*.md") if page.parent.name != "building")]
    shown = [(page.name, *each) for page in written for each in commands_in(page)]
    assert len(shown) > 300
    wrong = []
    for page, words, flags in shown:
        without_last = words.rpartition(" ")[0]
        ends_in_argument = words.count(" ") == 2 and without_last not in groups
        name = without_last if ends_in_argument else words
        if name not in flags_of or flags - flags_of[name]:
            wrong.append((page, words, flags))
    assert wrong == []


async def test_the_manual_gives_no_command_more_arguments_than_it_takes(pulse):
    usages = re.findall(r"(?m)^\| `(pulse(?: [a-z][a-z-]*)+)(.*?)` \|", await reference(pulse))
    arguments_of = {name: re.findall(r"[A-Z_]+", rest) for name, rest in usages if "..." not in rest}
    wrong = []
    for page in set(ROOT.glob("docs/**/*.md")) - {ROOT / "docs/reference/cli.md"}:
        for line in lines_in(page):
            words = list(takewhile(lambda word: not word.startswith("--"), shlex.split(line)))
            arguments = arguments_of.get(" ".join(words[:3]))
            if arguments is not None and len(words[3:]) > len(arguments):
                wrong.append(line)
    assert wrong == []
