"""History in the order that strict upstreams demand, however untidy it arrived.

A round is the model's output, then one result for each of its calls, then any messages. Codex resends
the whole thread each time, so nothing here refuses: a history that cannot be sent would end the chat.
Every repair depends only on earlier items, which keeps the upstream's cached prefix as the thread grows.
"""

import re
from collections.abc import Callable

from msgspec.structs import replace

from translate.core import jsontext
from translate.core.conversation import Call, Item, Message, Reasoning, Result, is_blank, is_from_model
from translate.profiles.families import family_of

MISSING_RESULT = "[No result was recorded for this call.]"
EMPTY_RESULT = "(no output)"
OPENING = "[The conversation begins.]"
GO_ON = "Continue."
_STRAY_RESULT = "[The result of a tool call that is no longer shown:]"

AFTER_RESULTS = "[Tool results received.]"
"""What the assistant says between a tool result and a user message.

Strict templates want the two to take turns, and Mistral's leaves calls and results out of its count.
"""

IdRule = Callable[[str], object]
"""Tests whether an upstream takes a call id."""

is_portable_id = re.compile(r"[a-zA-Z0-9_-]{1,64}").fullmatch
is_short_id = re.compile(r"[a-zA-Z0-9]{9}").fullmatch


def id_rule(model: str, usual: IdRule = is_portable_id) -> IdRule:
    """Return a route's usual rule for call ids, unless the model has a stricter one."""
    return is_short_id if family_of(model).needs_short_ids else usual


def in_strict_order(items: list[Item], is_legal_id: IdRule) -> list[Item]:
    """Return the items with exactly one result after each call, and with unique, legal call ids."""
    return items if is_tidy(items, is_legal_id) else repair(items, is_legal_id)


def is_tidy(items: list[Item], is_legal_id: IdRule) -> bool:
    """Return whether there is nothing to repair, as in most threads. This is several times as fast as `repair`."""
    ids: list[str] = []
    answered, results_began = 0, False
    for item in items:
        if type(item) is Result:
            if answered == len(ids) or item.call_id != ids[answered]:
                return False
            answered += 1
            results_began = answered < len(ids)
        elif answered < len(ids) and (results_began or not is_from_model(item)):
            return False
        elif type(item) is Call:
            ids.append(item.call_id)
    return answered == len(ids) == len(set(ids)) and all(map(is_legal_id, ids))


def repair(items: list[Item], is_legal_id: IdRule) -> list[Item]:
    """Move results to their calls, fill in missing ones, turn stray ones into messages, and replace bad ids."""
    repaired: list[Item] = []
    calls: list[tuple[str, str]] = []  # Of the model's current run: each id as it came, and as it is sent.
    waiting: dict[str, list[int]] = {}  # For each id as it came, where in `repaired` its results belong.
    taken: set[str] = set()
    user_spoke = False

    def end_run() -> None:
        for original, sent in calls:
            waiting.setdefault(original, []).append(len(repaired))
            repaired.append(Result(sent, (MISSING_RESULT,)))
        calls.clear()

    for item in items:
        if is_from_model(item):
            if user_spoke:  # The model has answered without the missing results, so they stay missing.
                waiting.clear()
                user_spoke = False
            if isinstance(item, Call):
                sent = _unique_id(item.call_id, taken, is_legal_id)
                calls.append((item.call_id, sent))
                waiting.pop(item.call_id, None)
                item = item if sent == item.call_id else replace(item, call_id=sent)
            repaired.append(item)
            continue
        if calls:
            end_run()
        if not isinstance(item, Result):
            user_spoke = True
            repaired.append(item)
        elif places := waiting.get(item.call_id):
            place = places.pop(0)
            repaired[place] = _in_place_of(repaired[place], item)
        else:
            repaired.append(Message("user", (_STRAY_RESULT, *item.marked_parts)))
    end_run()
    return repaired


def summary_as_text(reasoning: Reasoning) -> str:
    """Return the text that stands in for reasoning whose state belongs to another upstream."""
    return "" if is_blank(reasoning.summary) else f"[Summary of earlier reasoning]\n{reasoning.summary}"


def _in_place_of(placeholder: Item, result: Result) -> Result:
    assert isinstance(placeholder, Result)
    return result if result.call_id == placeholder.call_id else replace(result, call_id=placeholder.call_id)


def _unique_id(call_id: str, taken: set[str], is_legal_id: IdRule) -> str:
    while call_id in taken or not is_legal_id(call_id):
        digest = jsontext.digest((call_id, len(taken)), 24)
        call_id = f"call_{digest}" if is_legal_id(f"call_{digest}") else digest[:9]
    taken.add(call_id)
    return call_id
