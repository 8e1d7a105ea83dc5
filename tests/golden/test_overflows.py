"""When an overflow is reported, and when Codex is made to compact instead."""

import pytest

from tests.golden import caller
from translate import pipeline
from translate.callers.responses.overflows import Overflows
from translate.core import failures
from translate.core.config import AnthropicApi
from translate.core.conversation import Conversation
from translate.core.events import TextDelta, Usage
from translate.core.models import ModelInfo
from translate.core.turn import Target, Thread, Turn
from translate.wire import responses as wire

WINDOW = 8192
FIRST = Thread("a", window="0")


def turn(thread, window=WINDOW):
    return Turn(Conversation([]), Target("api", AnthropicApi(), "model", ModelInfo(context_window=window)), thread)


@pytest.mark.parametrize(
    ("turns", "sizes"),
    [
        pytest.param([turn(FIRST)] * 4, [None, WINDOW, None, WINDOW], id="never twice in a row"),
        pytest.param([turn(FIRST), turn(Thread("a", window="1"))], [None, None], id="compacted in between"),
        pytest.param([turn(FIRST), turn(Thread("b", window="0"))], [None, None], id="another thread"),
        pytest.param([turn(FIRST), turn(Thread("a", kind="compaction", window="0"))], [None, None], id="a compaction"),
        pytest.param([turn(Thread("a"))] * 2, [None, None], id="another caller than Codex"),
        pytest.param([turn(FIRST, window=None)] * 2, [None, None], id="unknown window"),
    ],
)
def test_only_a_repeated_overflow_reports_a_full_window(turns, sizes):
    overflows = Overflows()

    assert [overflows.full_window(each, failures.overflow()) for each in turns] == sizes


def test_another_failure_after_an_overflow_is_reported():
    overflows = Overflows()
    overflows.full_window(turn(FIRST), failures.overflow())

    assert overflows.full_window(turn(FIRST), failures.unavailable()) is None


def test_the_full_window_reaches_codex_and_not_the_ledger():
    reply = pipeline.begin_reply(wire.Request("api/model"), "0", lambda: 0)
    reply.accept([TextDelta("Half"), Usage(input_tokens=5)])

    reply.ask_for_compaction(failures.overflow(), WINDOW)
    reply.ask_for_compaction(failures.overflow(), WINDOW)
    reply.fail(failures.internal())

    response = caller.response_of(reply)
    assert (response["status"], response["end_turn"], response["usage"]["total_tokens"]) == ("completed", False, WINDOW)
    assert (reply.failure.code, reply.usage.input_tokens) == ("context_length_exceeded", 5)
    assert caller.transcript(reply, streams=True).count("response.completed") == 1
