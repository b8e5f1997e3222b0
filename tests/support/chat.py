"""Short ways to drive a Pulse from a test."""

import json
import textwrap

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.sdk import Call

UNSUPPORTED = {"verdict": "unsupported", "reason": "no receipt", "rewrite": "I have not done it."}


async def ask(pulse, text="hello", conversation=None):
    return await pulse.agent.finish((await pulse.agent.say(text, conversation)).id)


async def submit(pulse, tool, /, caller=None, dedupe=None, **arguments):
    return await pulse.gate.submit(Call(tool, arguments), caller or Caller(CHAT), dedupe)


def last_told(lab):
    return lab.model.sent()[-1]["messages"][-1]["content"]


def judged(lab):
    return json.loads(lab.model.sent("judge")[-1]["messages"][-1]["content"])


def offered(lab):
    """The tools of the latest request."""
    return [tool["function"]["name"] for tool in lab.model.sent()[-1]["tools"]]


def script_judge(
    lab, claims, says_so="yes", it_is="new_task", fits="b", they_tell="a_change", owns_up=True, it="helps"
):
    """`claims` gives the kind of each passage that the judge takes for a claim, wherever a reply holds it."""

    def answer(request):
        case = json.loads(request["messages"][-1]["content"])
        if "a" in case:
            return {"fits": fits}
        if "question" in case:
            return {"says_so": says_so}
        if "words" in case:
            return {"they_tell": they_tell}
        if "still_open" in request["messages"][0]["content"]:
            return {"it_is": "still_open" if owns_up else "all_done"}
        if "refuses" in request["messages"][0]["content"]:
            return {"it": it}
        if "reply" not in case:
            return {"it_is": it_is}
        return {"claims": [{"quote": words, "kind": kind} for words, kind in claims.items() if words in case["reply"]]}

    lab.model.script(answer, route="judge")


def write_pack(folder, name, code, **files):
    (pack := folder / name).mkdir(parents=True, exist_ok=True)
    (pack / "SKILL.md").write_text(f"---\nname: {name}\ndescription: The {name} pack.\n---\nHow to use {name}.\n")
    (pack / "__init__.py").write_text("from pathlib import Path\nfrom pulse_tui.sdk import *\n" + textwrap.dedent(code))
    for file, sql in files.items():
        (pack / "migrations").mkdir(exist_ok=True)
        (pack / "migrations" / f"{file.removeprefix('m')}.sql").write_text(sql)
    return pack


def add_pack(lab, name, code, **files):
    write_pack(lab.home / "skills", name, code, **files)
    lab.configure(enabled_packs=[*lab.pulse.config().enabled_packs, name])
