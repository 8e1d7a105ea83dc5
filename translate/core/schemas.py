"""Tool parameter schemas, reshaped so that every function-calling upstream takes them."""

import re
from typing import Any

from translate.core.jsontext import Json, digest

UNIONS = ("anyOf", "oneOf", "allOf")
_is_legal_property = re.compile(r"[a-zA-Z0-9_.-]{1,64}").fullmatch


def object_schema(schema: Json | None) -> Json:
    """Return an object with properties and no union at its root."""
    schema = schema or {}
    properties, required = _members(schema, schema)
    root = {key: value for key, value in schema.items() if key not in (*UNIONS, "required", "$ref")}
    root |= {"type": "object", "properties": without_encrypted_flags(properties)}
    if required or schema.get("required") == []:
        root["required"] = required
    return root


def without_encrypted_flags(properties: Json) -> Json:
    """Return the properties without their `encrypted` keyword.

    Codex puts it on a sub-agent's task, and only OpenAI's own back end understands it.
    """
    return {
        name: {key: item for key, item in value.items() if key != "encrypted"}
        if isinstance(value, dict) and "encrypted" in value
        else value
        for name, value in properties.items()
    }


def property_aliases(schema: Json) -> dict[str, str]:
    """Map each top-level property name that Anthropic would refuse to one that it takes."""
    return {
        name: f"{re.sub(r'[^a-zA-Z0-9_.-]', '_', name)[:50]}_{digest(name, 6)}"
        for name in schema["properties"]
        if not _is_legal_property(name)
    }


def with_aliases(schema: Json, aliases: dict[str, str]) -> Json:
    renamed = schema | {"properties": rename_keys(schema["properties"], aliases)}
    if "required" in schema:
        renamed["required"] = [aliases.get(name, name) for name in schema["required"]]
    return renamed


def rename_keys(value: Json, names: dict[str, str]) -> Json:
    return {names.get(key, key): item for key, item in value.items()}


def _members(schema: Any, root: Json, followed: tuple[str, ...] = ()) -> tuple[Json, list[str]]:
    """Gather the properties of all branches. One is required only if no branch does without it."""
    if not isinstance(schema, dict):
        return {}, []
    properties = dict(_typed(schema.get("properties"), dict))
    required = [name for name in _typed(schema.get("required"), list) if isinstance(name, str)]
    groups = {union: _typed(schema[union], list) for union in UNIONS if union in schema}
    if isinstance(reference := schema.get("$ref"), str) and reference not in followed and len(followed) < 4:
        groups["$ref"], followed = [resolve(reference, root)], (*followed, reference)
    for keyword, branches in groups.items():
        members = [_members(branch, root, followed) for branch in branches]
        for branch_properties, branch_required in members:
            _merge(properties, branch_properties)
            needed = (name for name in branch_required if keyword == "allOf" or all(name in m[1] for m in members))
            required.extend(needed)
    return properties, list(dict.fromkeys(required))


def _merge(properties: Json, more: Json) -> None:
    for name, value in more.items():
        known = properties.setdefault(name, value)
        if known != value:
            properties[name] = {"anyOf": [known, value]}


def resolve(reference: str, root: Json) -> Any:
    """Follow a reference within the schema. One that leads elsewhere or nowhere gives None."""
    start, *path = reference.split("/")
    target: Any = root if start == "#" else None
    for key in path:
        target = target.get(key) if isinstance(target, dict) else None
    return target


def _typed(value: Any, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()
