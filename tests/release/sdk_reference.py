"""docs/building/sdk.md, made from the SDK's own signatures and docstrings."""

import ast
import inspect
import textwrap

from pulse_tui import sdk
from pulse_tui.sdk import browser, context, hosting, testing

INTERNAL = ("folder_in", "to_json", "from_json")
_OPENING = """# SDK reference

Everything that `pulse_tui.sdk` and `pulse_tui.sdk.testing` offer. [Writing a pack](writing-a-pack.md) explains it.
This page is generated: run `python -m tests.release` after a change.
"""
REACHED_THROUGH_CONTEXT = (
    context.Tables,
    context.Web,
    context.PackMemory,
    context.PatrolControl,
    browser.Browser,
    hosting.Hosting,
)


def sdk_reference():
    things = {name: getattr(sdk, name) for name in sdk.__all__}
    things |= {each.__name__: each for each in REACHED_THROUGH_CONTEXT}
    things |= {f"testing.{name}": getattr(testing, name) for name in testing.__all__}
    defined = {name: thing for name, thing in things.items() if _has_source(thing)}
    sections = [f"## {name}\n\n```python\n{_outline(thing)}\n```\n" for name, thing in sorted(defined.items())]
    others = ", ".join(f"`{name}`" for name in sorted(things.keys() - defined.keys()))
    return "\n".join([_OPENING, *sections, f"## Constants, and types for settings and parameters\n\n{others}\n"])


def _has_source(thing):
    return inspect.isfunction(thing) or (inspect.isclass(thing) and thing.__module__.startswith("pulse_tui"))


def _outline(thing):
    """Its source without bodies and private members."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(thing)))).body
    return ast.unparse(_emptied(node))


def _emptied(node):
    if isinstance(node, ast.ClassDef):
        node.body = [_emptied(each) for each in node.body if _is_public(each)] or [ast.Expr(ast.Constant(...))]
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
    return node


def _is_public(member):
    name = getattr(member, "name", "")
    return name == "__init__" or not (name.startswith("_") or name in INTERNAL)
