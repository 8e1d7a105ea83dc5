"""A tool's schema for a server that wants each value to have exactly one of a type, a union and a reference."""

from typing import Any

from translate.core.jsontext import Json

_UNIONS = ("anyOf", "oneOf", "allOf")
_NAMED_SCHEMAS = ("properties", "$defs", "definitions")
_TYPE_OF_VALUE = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object", list: "array"}
_KEYWORDS_OF_TYPE = {
    "object": {"properties", "required", "additionalProperties"},
    "array": {"items", "minItems", "maxItems", "uniqueItems"},
    "string": {"pattern", "format", "minLength", "maxLength"},
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
}
_ANY_VALUE = {"anyOf": [{"type": name} for name in ("string", "number", "boolean", "object", "array", "null")]}


def typed(schema: Any, inherited_type: object = None) -> Json:
    """Return a schema that says what its type is at every depth. A union hands its own type down to its branches."""
    node = _with_typed_members(schema) if isinstance(schema, dict) else {}
    own_type = node.get("type") or inherited_type
    unions = {
        keyword: [typed(branch, own_type) for branch in node[keyword]]
        for keyword in _UNIONS
        if isinstance(node.get(keyword), list)
    }
    if unions or "$ref" in node:
        return {key: value for key, value in node.items() if key != "type"} | unions
    return node | ({"type": own_type} if own_type else _inferred_type(node))


def _with_typed_members(schema: Json) -> Json:
    node = dict(schema)
    for keyword in _NAMED_SCHEMAS:
        if isinstance(members := node.get(keyword), dict):
            node[keyword] = {name: typed(member) for name, member in members.items()}
    if positions := node.pop("prefixItems", None):
        node["items"] = positions
    if "items" in node:
        items = node["items"]  # A list is a tuple, which becomes an array of any of its members.
        node["items"] = typed({"anyOf": items} if items and isinstance(items, list) else items)
    if (others := node.get("additionalProperties")) and isinstance(others, dict):
        node["additionalProperties"] = typed(others)
    return node


def _inferred_type(node: Json) -> Json:
    """Return the type that a schema's values or keywords imply, or else a union that leaves any value allowed."""
    values = [node["const"]] if "const" in node else node.get("enum")
    if isinstance(values, list):
        names = list(dict.fromkeys(_TYPE_OF_VALUE.get(type(value), "null") for value in values))
    else:
        names = [name for name, keywords in _KEYWORDS_OF_TYPE.items() if not keywords.isdisjoint(node)]
    if len(names) == 1:
        return {"type": names[0]}
    return {"anyOf": [{"type": name} for name in names]} if names else _ANY_VALUE
