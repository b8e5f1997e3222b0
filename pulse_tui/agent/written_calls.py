"""Tool calls that a model wrote into its reply instead of making them, and results that it copied there."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from pulse_tui.actions.records import Action
from pulse_tui.actions.results import as_text
from pulse_tui.core.messages import ToolCall
from pulse_tui.llm.request import tool_call
from pulse_tui.llm.structured import objects_in

TAG = re.compile(r"</?(?:tool_calls?|function_calls?|invoke)\b[^>]*>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>")
_FENCE = re.compile(r"```\w*")
_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_NAME_FIRST = re.compile(r"(?:<function=)?(\w+)(?:>|\[ARGS\]|:)?\s*\(?(\{.*\})\)?\s*(?:</function>)?", re.DOTALL)
_NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")


def written_calls(text: str, tools: Collection[str]) -> list[ToolCall]:
    """The calls that a reply consists of. Empty if it holds anything else."""
    bare = _FENCE.sub("", text).strip().strip("`")
    untagged = TAG.sub(" ", bare).strip()
    for candidate in (bare, untagged):
        if (named := _NAME_FIRST.fullmatch(candidate)) and named[1] in tools:
            return [tool_call(None, named[1], named[2])]
    return _from_json(untagged, tools) or _from_python(untagged, tools)


def holds_call(text: str, tools: Collection[str]) -> bool:
    """Whether there is a call among other words, or one too broken to read."""
    if TAG.search(text):
        return True
    if any(call.name in tools for found in objects_in(text) if (call := _call_of(found, tools))):
        return True
    names = "|".join(map(re.escape, tools))
    return bool(re.search(rf"""\b(?:{names})(?:\(\s*\w+\s*=|\s*\(?\{{\s*"|",\s*"(?:arguments|parameters)")""", text))


def without_announcement(text: str) -> str:
    """Of words beside a call. 'I will fix it. Here is the call:' leads to nothing that the person sees."""
    return text.rstrip().rpartition("\n\n")[0] if text.rstrip().endswith((":", "：")) else text


def copies_result(text: str, made: Sequence[Action], request: str) -> bool:
    """Whether a reply holds a tool's rows as the JSON that they came in, which the person did not ask for."""
    results = [as_text(action.result) for action in made]
    return "json" not in request.lower() and any(result.startswith("[{") and result in text for result in results)


def passes_on_advice(text: str, failure: str, tools: Collection[str]) -> bool:
    """Whether a reply tells the person to call a tool that a failure told the model to call."""
    return any("_" in name and name in failure and name in text for name in tools)


def _from_json(text: str, tools: Collection[str]) -> list[ToolCall]:
    decoder = json.JSONDecoder(strict=False)
    found: list[object] = []
    while text := text.lstrip(" \n\t,;"):
        try:
            value, end = decoder.raw_decode(text)
        except (ValueError, RecursionError):
            return []
        value = value.get("tool_calls", value) if isinstance(value, dict) else value
        found += value if isinstance(value, list) else [value]
        text = text[end:]
    calls = [call for each in found if (call := _call_of(each, tools))]
    return calls if len(calls) == len(found) else []


def _call_of(value: object, tools: Collection[str]) -> ToolCall | None:
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("function"), dict):
        return _call_of(value["function"], tools)
    name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), "")
    given = [value[key] for key in _ARGUMENT_KEYS if key in value]
    if name in tools and len(value) == 1:
        given = [{}]
    if not given or not (name in tools or (_NAME.fullmatch(name) and "arguments" in value)):
        return None
    return tool_call(None, name, given[0] if isinstance(given[0], str) else json.dumps(given[0]))


def _from_python(text: str, tools: Collection[str]) -> list[ToolCall]:
    """Such as [remind(text="Tea", when="4pm")]. Nothing is run: only literals are read."""
    if text.lstrip("[ ").partition("(")[0] not in tools:
        return []
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        written = ast.parse(text, mode="eval").body
        calls = []
        for each in written.elts if isinstance(written, ast.List) else [written]:
            if not isinstance(each, ast.Call) or each.args:
                return []
            arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in each.keywords}
            calls.append(tool_call(None, ast.unparse(each.func), json.dumps(arguments)))
        return calls
    return []
