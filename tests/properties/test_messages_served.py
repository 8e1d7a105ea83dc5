"""Messages requests through the server's own code, ledger and telemetry."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.harness.messages_grammar import message_in
from tests.harness.trip import events_in
from tests.properties.answers import TOOLS
from tests.properties.damage import damaged
from tests.properties.routes import body_of, on_routes
from tests.properties.test_messages_caller import ROUTES, TOOL, answers, requests
from tests.properties.test_served import leaking, saying, serial_numbers
from translate.callers.messages.caller import MessagesCaller


def answer_in(body):
    """Return the message or the error, streamed or not."""
    return message_in(events_in(body, check=message_in)) if body.startswith(b"event:") else json.loads(body)


@on_routes(*ROUTES)
@given(data=st.data())
def test_streamed_and_whole_answers_agree(server, variants, data):
    variant, speak, request = data.draw(st.sampled_from(variants)), saying(data.draw(answers)), data.draw(requests)

    _, _, stream = server.post(variant, body_of(variant, request | {"stream": True}), speak, caller=MessagesCaller)
    status, _, body = server.post(variant, body_of(variant, request), speak, caller=MessagesCaller)

    streamed, whole = answer_in(stream), answer_in(body)
    if streamed["type"] == "error":
        assert status not in (200, 500) and whole["error"]["message"] == streamed["error"]["message"]
    else:
        assert (status, _without_its_id(whole)) == (200, _without_its_id(streamed))


def _without_its_id(message):
    return json.dumps(message, sort_keys=True).replace(message["id"].removeprefix("msg_"), "ID")


@on_routes(*ROUTES)
@given(data=st.data())
def test_a_planted_marker_reaches_no_message_log_or_ledger(server, caplog, variants, data):
    variant, marker = data.draw(st.sampled_from(variants)), f"secret{next(serial_numbers)}marker"
    call = {"type": "tool_use", "id": marker, "name": TOOL["name"], "input": {marker: marker}}
    result = {"type": "tool_result", "tool_use_id": marker, "content": marker, "is_error": True}
    turns = ("user", marker), ("system", marker), ("assistant", [call]), ("user", [result])
    request = {
        "system": marker,
        "messages": [{"role": role, "content": content} for role, content in turns],
        "tools": [TOOL | {"name": tool["name"], "description": f"{tool['description']} {marker}"} for tool in TOOLS],
        "metadata": {"user_id": marker},
        "max_tokens": 4096,
        "stream": data.draw(st.booleans()),
    }
    is_damaged = data.draw(st.sampled_from([False, False, False, True]))
    body = body_of(variant, request)
    body = data.draw(damaged(json.loads(body), moves=False)) if is_damaged else body
    speak = leaking(data, marker, may_call=not is_damaged)

    _, headers, answer = server.post(variant, body, speak, token=marker, caller=MessagesCaller)

    # The marker is also the key, so it is masked where the provider's words are quoted.
    assert marker not in f"{answer_in(answer).get('error')} {headers} {caplog.text}"
    records = server.records()
    assert "request_" in records and marker not in records
    assert "fault" not in caplog.text
