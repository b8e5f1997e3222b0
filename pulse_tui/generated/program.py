"""A generated tool's parts, and the checks that need no run."""

from __future__ import annotations

import ast
import hashlib
import re
import sys

from pydantic import BaseModel

from pulse_tui.core.messages import JsonObject

LONGEST = 20_000
_NEEDLESS = {"ctypes", "http", "importlib", "multiprocessing", "socket", "ssl", "subprocess", "urllib.request"}
_HOST = re.compile(r"[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?")


class Program(BaseModel):
    description: str
    parameters: JsonObject
    hosts: list[str] = []
    code: str
    tests: str

    @property
    def digest(self) -> str:
        """Over everything that the person is shown."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def problems(self) -> list[str]:
        """These keep the code plain enough to read. It is the sandbox that makes it safe."""
        import jsonschema

        found = [f"'{host}' is not a host name." for host in self.hosts if not _HOST.fullmatch(host)]
        try:
            jsonschema.Draft202012Validator.check_schema(self.parameters)
        except jsonschema.SchemaError as error:
            found.append(f"parameters is not a JSON schema: {error.message}.")
        if self.parameters.get("type") != "object" or not self.description.strip():
            found.append("It needs a description, and parameters of the type 'object'.")
        if len(self.code) + len(self.tests) > LONGEST:
            found.append(f"The code and tests are over {LONGEST:,} characters.")
        try:
            code = ast.parse(self.code, "code")
            tests = ast.parse(self.tests, "tests")
        except (SyntaxError, ValueError) as error:
            return [*found, f"Syntax error: {error}."]
        if not any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in code.body):
            found.append("The code must define the function run.")
        cases = [node for node in tests.body if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]
        if not cases or not all(
            any(isinstance(node, ast.Assert | ast.Raise) for node in ast.walk(case)) for case in cases
        ):
            found.append("The tests must be functions named test_…, each with an assert.")
        return [*found, *(problem for tree in (code, tests) for node in ast.walk(tree) for problem in _forbidden(node))]


def _forbidden(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name) and node.id in ("eval", "exec", "compile", "__import__"):
        return [f"Line {node.lineno}: {node.id} is not allowed."]
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    names = [f"{node.module}.{each.name}" if isinstance(node, ast.ImportFrom) else each.name for each in node.names]
    return [
        f"Line {node.lineno}: {name} cannot be imported. Use the standard library, and fetch for the web."
        for name in names
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "tool"}
        or any(f"{name}.".startswith(f"{each}.") for each in _NEEDLESS)
    ]
