"""The limits on tool schemas and on the schemas that constrain output."""

import json
import re
from functools import lru_cache

from jsonschema import Draft202012Validator, SchemaError

from tests.standins.base import Refusal, require

UNSUPPORTED_WHEN_STRICT = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "nullable",
)
LOOKAROUND_OR_BACK_REFERENCE = re.compile(r"\(\?<?[=!]|\\[1-9]")


def check_input_schema(schema, path):
    require(schema.get("type") == "object", f"{path}.type: Input should be 'object'")
    require(not {"oneOf", "anyOf", "allOf"} & set(schema), f"{path}: no oneOf, allOf or anyOf at the top level")
    _check_valid(json.dumps(schema))
    for name in schema.get("properties", {}):
        require(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name), f"{path}.properties: keys should match the pattern")


def check_strict_schemas(schemas):
    """These limits hold for the output format and the strict tools of one request together."""
    nodes = []
    for schema in schemas:
        _check_valid(json.dumps(schema))
        _check_references(schema, schema, ())
        nodes += _nodes(schema)
    for node in nodes:
        _check_strict_node(node)
    optional = sum(len(set(node.get("properties", {})) - set(node.get("required", []))) for node in nodes)
    require(optional <= 24, "schemas contain too many optional parameters")
    unions = sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes)
    require(unions <= 16, "schemas contain too many parameters with union types")


@lru_cache(maxsize=1024)  # Validation is slow, and every request of a thread repeats its tools.
def _check_valid(schema_text):
    try:
        Draft202012Validator.check_schema(json.loads(schema_text))
    except SchemaError as error:
        raise Refusal(f"JSON schema is invalid. It must match draft 2020-12: {error.message}") from None


def _check_strict_node(node):
    if node.get("type") == "object":
        require(node.get("additionalProperties") is False, "'additionalProperties' must be explicitly set to false")
    for keyword in UNSUPPORTED_WHEN_STRICT:
        require(keyword not in node, f"schema keyword '{keyword}' is not supported")
    require(node.get("minItems", 0) <= 1, "'minItems' values other than 0 or 1 are not supported")
    require(not LOOKAROUND_OR_BACK_REFERENCE.search(node.get("pattern", "")), "unsupported regex feature")


def _check_references(schema, root, trail):
    for reference in (node["$ref"] for node in _nodes(schema) if "$ref" in node):
        require(reference.startswith("#"), "external $ref is not supported")
        require(reference not in trail, "recursive schemas are not supported")
        target = root
        for key in reference.split("/")[1:]:
            require(key in target, f"$ref {reference} leads nowhere")
            target = target[key]
        _check_references(target, root, (*trail, reference))


def _nodes(schema):
    if not isinstance(schema, dict):
        return []
    children = [schema.get("items")]
    for keyword in ("properties", "$defs", "definitions"):
        children += schema.get(keyword, {}).values()
    for keyword in ("anyOf", "allOf", "oneOf", "prefixItems"):
        children += schema.get(keyword, [])
    return [schema, *(node for child in children for node in _nodes(child))]
