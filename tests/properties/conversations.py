"""Generators of Responses requests: any Unicode, odd ids and names, images, and histories in any disorder."""

import json

from hypothesis import strategies as st

from tests.harness.items import image, png, user

# Text that means something to one of the formats on the way.
AWKWARD = [
    *("", " ", "\n", "\r\n", "\u2028", "\x85", "\x00", "\\", '"', "%b %d", "{}", "😀", "```json\n", "data: [DONE]\n\n"),
    *("<<item 2 user>>", "\n<<item ", "\n<</item>>", "\n<</item>>\n", "\n\\<</item>>\n", "\n\\\\<<item 1"),
]
texts = st.text(max_size=12) | st.lists(st.sampled_from([*AWKWARD, "word"]), max_size=4).map("".join)
words = texts.map(lambda text: f"Word{text}")
cut_texts = texts | st.sampled_from(["\ud83d", "cut \ude00"])

# Small pools, so that ids and names meet again, and collide once they are flattened or cleaned.
call_ids = st.sampled_from(["call_1", "call_2", "toolu_01", "functions.grep:3", "", "a b>>\n", "é", "x" * 65])
names = st.sampled_from(["run", "b", "a__b", "a.b", "a_b", "apply_patch", "spawn_agent", "é ü", "n" * 64, "n" * 129])
namespaces = st.sampled_from(["a", "functions", "collaboration", "agent_collaboration", "mcp__x.y", "s" * 129])
property_names = st.sampled_from(["path", "input", "type", "a b", "a_b", "$filter", "é", "", "p" * 65])

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda values: st.lists(values, max_size=2) | st.dictionaries(texts, values, max_size=2),
    max_leaves=3,
)


def record(optional=None, /, **required):
    """A JSON object. A value that is no strategy stands for itself."""

    def strategies(fields):
        return {key: value if isinstance(value, st.SearchStrategy) else st.just(value) for key, value in fields.items()}

    return st.fixed_dictionaries(strategies(required), optional=strategies(optional or {}))


def _objects_of(schemas):
    def with_required(properties):
        return record({"required": list(properties)[:1], "additionalProperties": st.booleans()}, properties=properties)

    shapes = st.dictionaries(property_names, schemas, max_size=3).flatmap(with_required)
    return shapes.map(lambda shape: {"type": "object", **shape})


_leaves = st.sampled_from(
    [
        *({"type": "string"}, {"type": "string", "maxLength": 3, "pattern": "(?=a)"}, {"enum": [1, "a"]}, {}, True),
        *({"type": "integer", "minimum": 0}, {"type": ["object", "null"], "properties": {}}),
        *({"$ref": "#/$defs/point"}, {"$ref": "#"}, {"type": "array", "items": {"type": "number"}, "minItems": 2}),
    ]
)
_objects = _objects_of(_leaves | _objects_of(_leaves))
_unions = st.dictionaries(st.sampled_from(["anyOf", "oneOf", "allOf"]), st.lists(_objects, min_size=1, max_size=2))
_DEFINITIONS = {"$defs": {"point": {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]}}}
schemas = (_objects | _unions | st.just({"$ref": "#/$defs/point"})).map(lambda schema: schema | _DEFINITIONS)

_GRAMMAR = {"type": "grammar", "syntax": "lark", "definition": "start: /.+/"}
_callables = st.one_of(
    record({"parameters": schemas, "description": texts, "defer_loading": True}, type="function", name=names),
    record({"format": _GRAMMAR, "description": texts}, type="custom", name=names),
)
_groups = record({"description": texts}, type="namespace", name=namespaces, tools=st.lists(_callables, max_size=2))
_CLIENT_SEARCH = {"type": "tool_search", "execution": "client"}
tools = st.lists(
    _callables | _groups | st.sampled_from([{"type": "web_search"}, {"type": "tool_search"}, _CLIENT_SEARCH]),
    max_size=4,
)

_PICTURES = [png(), b"\xff\xd8\xff\xe0", b"GIF89a\1\0\1\0", b"RIFF\0\0\0\0WEBP"]
images = st.builds(
    lambda content, detail: image(content) | detail,
    st.sampled_from(_PICTURES),
    record({"detail": st.sampled_from(["auto", "high", "original"])}),
)
contents = cut_texts | st.lists(record(type="input_text", text=cut_texts) | images, max_size=3)
_arguments = st.dictionaries(property_names, json_values, max_size=2).map(json.dumps)
_BROKEN_ARGUMENTS = ['{"cut": ', "[]", "null", '{"a": "\\ud83d"}', '{"a": 1e999}', '{"a": NaN}', {"path": 1}]
_named = {"namespace": namespaces, "id": st.sampled_from(["fc_1", "ctc_1", "foreign"]), "status": "completed"}

questions = st.builds(user, words)
calls = st.one_of(
    record(
        _named,
        type="function_call",
        call_id=call_ids,
        name=names,
        arguments=_arguments | texts | st.sampled_from(_BROKEN_ARGUMENTS),
    ),
    record(_named, type="custom_tool_call", call_id=call_ids, name=names, input=cut_texts),
)
_result_types = st.sampled_from(["function_call_output", "custom_tool_call_output"])
_messages = st.one_of(
    record({"type": "message"}, role="user", content=contents),
    record(role=st.sampled_from(["system", "developer"]), content=cut_texts),
    record(
        {"phase": "commentary", "id": "msg_1"},
        role="assistant",
        content=st.lists(record(type="output_text", text=cut_texts), max_size=2),
    ),
)
_reasoning = record(
    {"encrypted_content": st.sampled_from([None, "gAAAAAforeign", "gw1.anthropic-api.0.e30="]), "id": "rs_1"},
    type="reasoning",
    summary=st.lists(record(type="summary_text", text=texts), max_size=2),
)
_others = st.one_of(
    record(type=_result_types, call_id=call_ids | st.none(), output=contents),
    record(type="agent_message", author=texts, content=contents),
    st.sampled_from(
        [
            {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search"}},
            {"type": "tool_search_call", "call_id": "search_1", "arguments": {}},
            {"type": "configuration_update"},
            # These are refused while they are new, and become notes later.
            {"type": "computer_call"},
            user({"type": "input_audio"}),
            user({"type": "input_image", "image_url": "https://pictures.example/cat.png"}),
        ]
    ),
)
declarations = record(type=st.sampled_from(["additional_tools", "tool_search_output"]), role="developer", tools=tools)


@st.composite
def rounds(draw):
    """Calls, and then their results in any order."""
    made = draw(st.lists(calls, min_size=1, max_size=3))
    results = [draw(record(type=f"{call['type']}_output", call_id=call["call_id"], output=contents)) for call in made]
    return made + draw(st.permutations(results))


def histories(*more_items):
    """A call on its own was interrupted."""
    single = st.one_of(_messages, _reasoning, calls, _others, *more_items).map(lambda item: [item])
    return st.lists(single | rounds(), max_size=6).map(lambda runs: [item for run in runs for item in run])


def declared(declarations):
    """Return each callable tool under its namespace and name. The last declaration wins."""
    found = {}
    for tool in declarations:
        namespace = tool["name"] if tool["type"] == "namespace" and tool["name"] != "functions" else None
        members = tool["tools"] if tool["type"] == "namespace" else [tool]
        found |= {(namespace, member["name"]): member for member in members if "name" in member}
    return found


def demands(declarations):
    """The options that some routes have to put in words."""
    offered = declared(declarations).items()
    entries = [{"type": tool["type"], "name": name, "namespace": group} for (group, name), tool in offered]
    choices = st.sampled_from(["auto", "none"])
    if entries:
        some = st.lists(st.sampled_from(entries), min_size=1, max_size=2)
        modes = st.sampled_from(["auto", "required"])
        choices |= st.sampled_from(["required", *entries]) | record(type="allowed_tools", mode=modes, tools=some)
    formats = record({"name": "answer", "strict": st.booleans()}, type="json_schema", schema=schemas)
    formats |= record(type=st.sampled_from(["text", "json_object"]))
    return record({"tool_choice": choices, "text": record({"verbosity": "low"}, format=formats)})


_options = record(
    {
        "instructions": cut_texts,
        "reasoning": record(
            {
                "effort": st.sampled_from(["low", "high", "max"]),
                "summary": st.sampled_from(["auto", "detailed", "none"]),
            }
        ),
        "parallel_tool_calls": st.booleans(),
        "service_tier": st.sampled_from(["auto", "flex", "fast"]),
        "max_output_tokens": st.sampled_from([16, 2048, 100_000]),
        "temperature": 0.5,
        "prompt_cache_key": st.sampled_from(["key", "k" * 65]),
    }
)


@st.composite
def requests(draw):
    """A whole request, but for its model."""
    offered = draw(tools)
    items = draw(histories(declarations)) + draw(st.lists(questions, max_size=1))
    return {"input": items, "tools": offered, **draw(_options), **draw(demands(offered))}
