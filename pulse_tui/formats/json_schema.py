"""JSON schemas for models to read, without the parts that only cost tokens."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from pulse_tui.core.messages import JsonObject


def schema_of(shape: type[BaseModel]) -> JsonObject:
    schema: JsonObject = _trimmed(shape.model_json_schema())
    schema.pop("description", None)
    return schema


def _trimmed(node: Any) -> Any:
    if isinstance(node, list):
        return [_trimmed(item) for item in node]
    if not isinstance(node, dict):
        return node
    kept: JsonObject = {}
    for key, value in node.items():
        if key in ("properties", "$defs"):  # these keys are names, which may well be 'title'
            kept[key] = {name: _trimmed(inner) for name, inner in value.items()}
        elif key not in ("title", "additionalProperties") and not (key == "default" and not value):
            kept[key] = _trimmed(value)
    choices = [choice for choice in kept.get("anyOf", ()) if choice != {"type": "null"}]
    if len(choices) == 1:
        del kept["anyOf"]
        return choices[0] | kept
    return kept
