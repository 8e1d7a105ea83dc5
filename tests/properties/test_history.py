"""The short cut past the repair of a history."""

from hypothesis import example, given
from hypothesis import strategies as st

from translate.core.conversation import Call, Declaration, Message, Reasoning, Result
from translate.upstreams import history

A, B, ILLEGAL = (Call(call_id, "run", "{}") for call_id in ("a", "b", "no spaces"))
SAID, ASKED = Message("assistant", ("Said",)), Message("user", ("Asked",))


def result(call):
    return Result(call.call_id, ("Done",))


ITEMS = [SAID, ASKED, Reasoning("Hm"), Declaration(0), A, B, ILLEGAL, result(A), result(B), result(ILLEGAL)]


@given(st.lists(st.sampled_from(ITEMS), max_size=6))
@example([ASKED, A, SAID, B, result(A), result(B), SAID])
@example([A, B, result(A), SAID, result(B)])
@example([A, B, result(B), result(A)])
@example([A, ASKED, result(A)])
@example([A, result(A), A, result(A)])
@example([ILLEGAL, result(ILLEGAL)])
def test_a_history_is_tidy_exactly_when_its_repair_changes_nothing(items):
    repaired = history.repair(items, history.is_portable_id)

    assert history.is_tidy(items, history.is_portable_id) == (repaired == items)
