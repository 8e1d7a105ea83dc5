"""Generators of Messages requests: any Unicode, odd ids and names, files, and histories in any disorder."""

import base64

from hypothesis import strategies as st

from tests.properties import conversations
from tests.properties.conversations import call_ids, cut_texts, json_values, names, record, texts, words
from tests.standins.pictures import SIGNATURES


def _file(kind, media_type, data):
    return {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}}


def _image(part):
    """Return an image under its true type. Forwarding leaves a wrong one for the upstream to refuse."""
    data = part["image_url"].partition(",")[2]
    media_type = next(name for name, start in SIGNATURES.items() if base64.b64decode(data).startswith(start))
    return _file("image", media_type, data)


def _message(role, content):
    return {"role": role, "content": content}


_texts = record(type="text", text=cut_texts)
_PDF = _file("document", "application/pdf", base64.b64encode(b"%PDF-1.4").decode())
_files = conversations.images.map(_image) | st.just(_PDF)
contents = cut_texts | st.lists(_texts | _files, max_size=3)
_inputs = st.dictionaries(conversations.property_names, json_values, max_size=2)
_calls = record(type="tool_use", id=call_ids, name=names, input=_inputs)
_thinking = st.one_of(
    record(type="thinking", thinking=texts, signature=st.sampled_from(["", "foreign", "gw1.anthropic-api.0.e30="])),
    record(type="redacted_thinking", data="foreign"),
)
questions = words.map(lambda text: _message("user", text))


def results_of(call_id):
    return record({"content": contents, "is_error": st.booleans()}, type="tool_result", tool_use_id=call_id)


@st.composite
def rounds(draw):
    """Calls, then their results in any order, and perhaps a system message."""
    made = draw(st.lists(_calls, min_size=1, max_size=3))
    results = draw(st.permutations([draw(results_of(call["id"])) for call in made]))
    notes = draw(st.lists(record(role="system", content=cut_texts), max_size=1))
    return [
        _message("assistant", draw(st.lists(_thinking | _texts, max_size=2)) + made),
        _message("user", results),
        *notes,
    ]


_singles = st.one_of(
    record(role="user", content=contents),
    record(role="system", content=cut_texts),
    record(role="assistant", content=cut_texts | st.lists(_thinking | _texts | _calls, max_size=3)),
    record(role="user", content=st.lists(results_of(call_ids), min_size=1, max_size=2)),
)
histories = st.lists(_singles.map(lambda message: [message]) | rounds(), max_size=5).map(
    lambda runs: [message for run in runs for message in run]
)
"""A call on its own was interrupted, and a result on its own has lost its call."""


@st.composite
def orderly_histories(draw):
    """A chat in the order that the Messages API demands, with the ids, thinking and blank texts of other models."""
    history = [draw(questions)]
    for call in draw(st.lists(_calls, max_size=3, unique_by=lambda call: call["id"])):
        said = draw(st.lists(_thinking | _texts, max_size=3))
        result = draw(results_of(call["id"]))
        history += draw(st.lists(record(role="system", content=words), max_size=1))
        if draw(st.booleans()):
            history += [_message("assistant", [*said, call]), _message("user", [result])]
        else:
            history += [_message("assistant", said), draw(questions)]
    return history


tools = st.lists(
    record({"description": texts}, name=names, input_schema=conversations.schemas),
    max_size=3,
    unique_by=lambda tool: tool["name"],
)
_options = record(
    {
        "system": cut_texts | st.lists(_texts, max_size=2),
        "thinking": st.sampled_from(
            [
                *({"type": "adaptive"}, {"type": "adaptive", "display": "omitted"}),
                *({"type": "enabled", "budget_tokens": 2000}, {"type": "disabled"}),
            ]
        ),
        "output_config": record({"effort": st.sampled_from(["low", "high", "max"])}),
        "stop_sequences": ["END"],
    },
    max_tokens=st.sampled_from([1, 4096, 32_000, 200_000]),
)


@st.composite
def requests(draw):
    """A whole request, but for its model."""
    return {"messages": [*draw(histories), draw(questions)], "tools": draw(tools), **draw(_options)}
