"""Cache markers on the Anthropic API."""

import json

from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw

from tests.properties.http_upstreams import without_markers
from translate.core import jsontext
from translate.stages.place_breakpoints import place_breakpoints
from translate.wire import anthropic as wire

TEXT, IMAGE = wire.Text("text"), wire.Image(wire.ImageSource("image/png", ""))
THINKING = [wire.Thinking("thought", "signature"), wire.RedactedThinking("data")]


def messages_of(role, blocks):
    """A long run puts the previous request's end beyond the cache's look-back."""
    runs = st.builds(list.__mul__, st.lists(st.sampled_from(blocks), min_size=1, max_size=3), st.sampled_from([1, 12]))
    return st.builds(wire.Message, st.just(role), runs)


prompts = st.builds(
    wire.Prompt,
    st.lists(st.just(wire.Tool("tool", {})), max_size=3),
    st.lists(st.just(TEXT), max_size=3),
    st.lists(
        messages_of("user", [TEXT, IMAGE, wire.ToolResult("id", [TEXT, IMAGE])])
        | messages_of("assistant", [TEXT, wire.ToolUse("id", "tool", Raw(b"{}")), *THINKING]),
        max_size=6,
    ),
)


def lists_of_blocks(prompt):
    sent = json.loads(jsontext.encode(prompt))
    return [sent["tools"], sent["system"], *(message["content"] for message in sent["messages"])]


@given(prompts)
def test_there_are_at_most_four_and_each_is_on_the_last_block_that_can_carry_it(prompt):
    marked = place_breakpoints(prompt)

    assert jsontext.encode(marked).count(b"cache_control") <= 4
    lists = lists_of_blocks(marked)
    for index, blocks in enumerate(lists):
        able = [place for place, block in enumerate(blocks) if "thinking" not in block.get("type", "")]
        places = [place for place, block in enumerate(blocks) if "cache_control" in block]
        assert places == able[-1:] or (not places and index not in (0, 1, len(lists) - 1))


@given(prompts)
def test_marking_twice_changes_nothing(prompt):
    marked = place_breakpoints(prompt)

    assert place_breakpoints(marked) == marked


@given(prompts)
def test_removing_them_gives_the_input_back(prompt):
    before = lists_of_blocks(prompt)

    marked = place_breakpoints(prompt)

    assert list(map(without_markers, lists_of_blocks(marked))) == before == lists_of_blocks(prompt)
    assert [message.role for message in marked.messages] == [message.role for message in prompt.messages]
