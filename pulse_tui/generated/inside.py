"""Runs inside the sandbox, where only the standard library exists. It speaks JSON lines with Pulse."""

from __future__ import annotations

import json
import os
import sys
import traceback
import types
from typing import Any

channel = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # what the tool prints must not be taken for a message


def tell(**message: object) -> None:
    print(json.dumps(message, default=str), file=channel, flush=True)


def fetch(url: str) -> str:
    tell(fetch=url)
    answer = json.loads(sys.stdin.readline())
    if "error" in answer:
        raise OSError(answer["error"])
    return str(answer["text"])


def module(name: str, source: str, **given: object) -> types.ModuleType:
    made = sys.modules[name] = types.ModuleType(name)
    vars(made).update(given)
    exec(compile(source, name, "exec"), vars(made))
    return made


def outcome(case: Any) -> str:
    try:
        case()
    except Exception:
        return traceback.format_exc(limit=-3)
    return ""


def main() -> None:
    job = json.loads(sys.stdin.readline())
    try:
        tool = module("tool", job["code"], fetch=fetch)
        if "tests" in job:
            cases = vars(module("tests", job["tests"], tool=tool)).items()
            tell(
                result={name: outcome(case) for name, case in list(cases) if name.startswith("test") and callable(case)}
            )
        else:
            tell(result=tool.run(**job["arguments"]))
    except Exception:
        tell(error=traceback.format_exc(limit=-3))


if __name__ == "__main__":
    main()
