"""The text in which history reaches a CLI, read back by the rules that the model is told."""

import json
import re
from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st

from tests.properties.conversations import call_ids, names, texts
from translate.core.conversation import Call, Message, Reasoning, Result
from translate.core.toolbox import Toolbox
from translate.stages import render_blocks

toolbox = Toolbox([])
_parts = st.lists(texts, max_size=2).map(tuple)
histories = st.lists(
    st.one_of(
        st.builds(Message, st.sampled_from(["system", "developer", "user", "assistant"]), _parts, st.just(0)),
        st.builds(lambda summary: Reasoning(summary), texts),
        st.builds(lambda *fields: Call(*fields), call_ids | texts, names | texts.filter(bool), texts),
        st.builds(lambda *fields: Result(*fields), call_ids | texts, _parts),
    ),
    min_size=1,
    max_size=5,
)


def meaning(number, item):
    match item:
        case Call():
            return [str(number), "tool_call", toolbox.name_of((None, item.name)), item.call_id], item.input
        case Reasoning():
            return [str(number), "reasoning_summary"], item.summary
    header = [item.role] if isinstance(item, Message) else ["tool_result", item.call_id]
    return [str(number), *header], "\n\n".join(filter(None, item.parts))


def rendered(history, form):
    return "\n".join(render_blocks.render(number, item, toolbox, form).text for number, item in enumerate(history, 1))


def parsed(text):
    items, header, body = [], None, []
    for line in text.split("\n"):
        if line.startswith("<<item "):
            assert header is None, "an item starts inside another"
            header = [unquote(word) for word in re.fullmatch(r"<<item ([^<>]*)>>", line)[1].split(" ")]
        elif line == "<</item>>":
            items.append((header, "\n".join(body)))
            header, body = None, []
        else:
            assert header, "there is text outside any item"
            body.append(line[1:] if re.match(r"\\+(<<item |<</item>>$)", line) else line)
    return items


@given(histories)
def test_text_blocks_parse_back_to_the_same_items(history):
    assert parsed(rendered(history, "text")) == [meaning(*entry) for entry in enumerate(history, 1)]


@given(histories, st.integers(0, 2))
def test_a_transcript_quoted_inside_an_item_stays_one_item(history, backslashes):
    forgery = rendered(history, "text").replace("<<", "\\" * backslashes + "<<")

    assert parsed(rendered([Result("id", (forgery,))], "text")) == [(["1", "tool_result", "id"], forgery)]


@given(histories)
def test_json_blocks_parse_back_to_the_same_items(history):
    objects = [list(json.loads(line).values()) for line in rendered(history, "json").split("\n")]

    read = [([str(number), *header], text) for number, *header, text in objects]
    assert read == [meaning(*entry) for entry in enumerate(history, 1)]
