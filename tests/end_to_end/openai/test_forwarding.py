"""What goes upstream unchanged, what is mended first, and what comes back."""

import json

import pytest

from tests.harness.chatgpt import OPENAI_MODEL, PLAIN_MODEL, PLAN_MODEL
from tests.harness.client import output_text, refusal
from tests.harness.items import PATCH, WEATHER, image, result_of, user
from tests.standins.responses import CODE_MODE_GPT, GPT, HIDDEN_GPT, SMALL_GPT, TURN_STATE, declared_tools, frame
from tests.standins.script import Call, Cut, Raw, Reply, Think

NOTES = {"type": "namespace", "name": "notes", "description": "Notes.", "tools": [WEATHER | {"name": "find"}]}
SUMMARIES = {"summary": "auto"}
OPTIONS = {
    "temperature": 0.5,
    "top_p": 0.9,
    "max_output_tokens": 100,
    "metadata": {"run": "7"},
    "truncation": "disabled",
    "user": "ada",
    "safety_identifier": "ada",
    "prompt_cache_retention": "24h",
}


def call(call_id, **fields):
    return {"type": "function_call", "call_id": call_id, "name": "get_weather", "arguments": "{}", **fields}


def assistant(text, **fields):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}], **fields}


def thought(text, **fields):
    return {"type": "reasoning", "summary": [{"type": "summary_text", "text": text}], **fields}


UNTIDY_HISTORIES = {
    "system role": [{"role": "system", "content": "KEPT"}],
    "foreign reasoning": [thought("KEPT", id="rs_1", encrypted_content="gAAAA-foreign"), assistant("So.")],
    "reasoning with only an id": [thought("KEPT", id="rs_1", status="completed"), assistant("So.")],
    "raw reasoning": [thought("", content=[{"type": "reasoning_text", "text": "KEPT"}]), assistant("So.")],
    "foreign ids": [assistant("KEPT", id="chatcmpl-1"), assistant("So.", id="msg_" + "x" * 80)],
    "repeated ids": [assistant("KEPT", id="msg_1"), assistant("So.", id="msg_1")],
    "long call id": [call("c" * 90, id="toolu_1"), result_of(call("c" * 90), "KEPT")],
    "status on a result": [call("c1"), result_of(call("c1"), "KEPT") | {"status": "completed"}],
    "call without a result": [call("c1", arguments='{"city": "KEPT"}')],
    "result without a call": [result_of(call("c1"), "KEPT")],
    "result of the other kind": [call("c1"), {"type": "custom_tool_call_output", "call_id": "c1", "output": "KEPT"}],
    "injected context": [{"type": "function_call_output", "name": "editor", "output": "KEPT"}],
    "broken arguments": [call("c1", arguments='{"city": "KEPT'), result_of(call("c1"), "")],
    "invented tool name": [call("c1", name="multi_tool.use"), result_of(call("c1"), "KEPT")],
    "assistant input text": [{"role": "assistant", "content": [{"type": "input_text", "text": "KEPT"}]}],
    "agent message": [{"type": "agent_message", "author": "/a", "content": [{"type": "input_text", "text": "KEPT"}]}],
    "configuration update": [{"type": "configuration_update", "reasoning": {"effort": "low"}}, assistant("KEPT")],
    "old audio": [user("KEPT", {"type": "input_audio", "audio_url": "data:audio/wav;base64,AAAA"})],
    "old unknown item": [{"type": "local_shell_call"}, assistant("KEPT")],
}


@pytest.mark.parametrize("history", UNTIDY_HISTORIES.values(), ids=UNTIDY_HISTORIES)
def test_an_untidy_history_is_mended_and_its_words_are_kept(client, route, history):
    route.standin.queue("Fine.")

    stream = client.stream(route.model, [user("Begin."), *history, user("Go on.")], tools=[WEATHER])

    assert route.standin.refusals == []
    assert stream.text == "Fine."
    assert "KEPT" in route.standin.requests[0].text


def test_calls_return_with_the_callers_own_name_namespace_and_kind(client, route):
    tools = [WEATHER, PATCH, NOTES]
    calls = Call("get_weather", {"city": "Oslo"}), Call("apply_patch", 'raw "text"'), Call("find", namespace="notes")
    route.standin.queue(Reply(*calls), "Done.")

    output = client.stream(route.model, tools=tools).output

    assert [(item["type"], item.get("namespace"), item["name"]) for item in output] == [
        ("function_call", None, "get_weather"),
        ("custom_tool_call", None, "apply_patch"),
        ("function_call", "notes", "find"),
    ]
    assert output[1]["input"] == 'raw "text"'
    history = [user("Hello"), *output, *(result_of(item, "ok") for item in output)]
    assert client.stream(route.model, history, tools=tools).text == "Done."


@pytest.mark.parametrize(
    "choice",
    [
        "required",
        {"type": "custom", "name": "apply_patch"},
        {"type": "allowed_tools", "mode": "required", "tools": [{"type": "custom", "name": "apply_patch"}]},
    ],
    ids=["any", "named", "allowed"],
)
def test_a_forced_choice_is_accepted_and_enforced(client, route, choice):
    route.standin.queue(Reply(Call("apply_patch", "text")), "I would rather talk.")

    assert client.stream(route.model, tools=[WEATHER, PATCH], tool_choice=choice).output[0]["name"] == "apply_patch"
    assert client.stream(route.model, tools=[WEATHER, PATCH], tool_choice=choice).error["type"] == "invalid_tool_call"


def test_a_tool_that_a_search_loaded_stays_callable(client, route):
    deferred = NOTES | {"tools": [NOTES["tools"][0] | {"defer_loading": True}]}
    search = {"type": "tool_search_call", "call_id": "s1", "execution": "client", "arguments": {"query": "notes"}}
    found = {"type": "tool_search_output", "call_id": "s1", "execution": "client", "tools": [deferred]}
    route.standin.queue(Reply(Call("find", namespace="notes")))

    stream = client.stream(route.model, [user("Find."), search, found], tools=[{"type": "tool_search"}])

    assert stream.output[0]["namespace"] == "notes"


def test_the_api_gets_options_and_tools_as_they_came(client, api):
    tools = [WEATHER | {"strict": False}, PATCH, NOTES]
    options = OPTIONS | {"text": {"verbosity": "low"}, "reasoning": {"effort": "high", "context": "all_turns"}}
    api.queue("Fine.")

    client.stream(OPENAI_MODEL, tools=tools, store=True, **options)

    body = api.requests[0].body
    assert {name: body[name] for name in options} == options
    assert (body["model"], body["tools"], body["store"]) == (GPT, tools, False)


def test_the_plan_gets_none_of_the_options_that_it_refuses(client, plan):
    plan.queue("Fine.")

    reply = client.post(PLAN_MODEL, "Text input.", tools=[WEATHER], prompt_cache_key="k" * 100, **OPTIONS)

    assert plan.refusals == []
    assert output_text(reply.json()["output"]) == "Fine."
    assert list(declared_tools(plan.requests[0].body).values()) == [WEATHER]


def test_images_keep_their_place_and_detail(client, route):
    detailed = image() | {"detail": "low"}
    route.standin.queue("Red.")

    client.stream(route.model, [user("Look:", detailed), call("c1"), result_of(call("c1"), [detailed])])

    message, _, result = route.standin.requests[0].body["input"]
    assert message["content"][1] == result["output"][0] == detailed


def test_phase_citations_and_end_turn_pass_both_ways(client, gpt):
    citation = {"type": "url_citation", "url": "https://example.com", "title": "E", "start_index": 0, "end_index": 2}
    part = {"type": "output_text", "text": "So far.", "annotations": [citation]}
    item = {"type": "message", "id": "msg_up", "role": "assistant", "phase": "commentary", "content": [part]}
    done = frame("response.output_item.done", output_index=0, item=item)
    completed = frame("response.completed", response={"id": "resp_up", "end_turn": False})
    gpt.standin.queue(Reply(Raw(done + completed), Cut(tidy=True)), "The end.")

    first = client.stream(gpt.model)
    client.stream(gpt.model, [user("Hello"), *first.output])

    assert (first.text, first.response["end_turn"]) == ("So far.", False)
    assert first.output[0]["content"][0]["annotations"] == [citation]
    assert gpt.standin.requests[1].body["input"][-1]["phase"] == "commentary"


def test_hidden_reasoning_still_carries_its_state(client, gpt):
    gpt.standin.queue(Reply(Think("Secret."), "One."), "Two.")

    first = client.stream(gpt.model, reasoning={"summary": "none"})
    client.stream(gpt.model, [user("Hello"), *first.output, user("More.")])

    assert first.output[0]["summary"] == []
    assert gpt.standin.requests[1].body["input"][1]["encrypted_content"]


def test_summary_none_hides_a_local_servers_raw_reasoning(client, plain):
    plain.queue(Reply(Think("Secret."), "One."))

    assert "Secret" not in str(client.stream(PLAIN_MODEL, reasoning={"summary": "none"}).events)


def test_state_outlives_a_refresh_but_never_reaches_another_account(client, issuer, plan, login):
    plan.always(Reply(Think("Ada's thought."), "Fine."))
    first = client.stream(PLAN_MODEL, reasoning=SUMMARIES)
    history, headers = [user("Hello"), *first.output, user("More.")], {TURN_STATE: first.headers[TURN_STATE]}

    login.expire()
    client.stream(PLAN_MODEL, history, headers=headers)
    login.sign_in(issuer, user="bob")
    client.stream(PLAN_MODEL, history, headers=headers)

    _, refreshed, other = plan.requests
    assert [TURN_STATE in request.headers for request in (refreshed, other)] == [True, False]
    assert ["gAAAA" in request.text for request in (refreshed, other)] == [True, False]
    assert "Ada's thought." in other.text


def test_the_plans_turn_state_does_not_reach_the_api(client, plan, api):
    plan.queue("One.")
    api.queue("Two.")

    client.stream(OPENAI_MODEL, headers={TURN_STATE: client.stream(PLAN_MODEL).headers[TURN_STATE]})

    assert TURN_STATE not in api.requests[0].headers


def test_only_known_response_headers_reach_the_caller(client, plan):
    limit = {"x-codex-primary-used-percent": "12", "x-codex-primary-window-minutes": "300"}
    plan.extra_headers = {"openai-model": GPT, "set-cookie": "a=b", **limit}
    plan.queue("Fine.")

    headers = client.stream(PLAN_MODEL).headers

    assert {name: headers[name] for name in plan.extra_headers if name in headers} == limit


@pytest.mark.parametrize(
    ("requested", "sent"),
    [(None, None), ("auto", "auto"), ("default", "default"), ("flex", "flex"), ("fast", "priority")],
)
def test_a_tier_is_forwarded_and_the_served_one_is_reported(client, gpt, requested, sent):
    gpt.standin.always("Fine.")

    assert client.stream(gpt.model, service_tier=requested).response["service_tier"] == (
        sent if sent in ("flex", "priority") else "default"
    )
    gpt.standin.served_tier = "default"
    assert client.stream(gpt.model, service_tier=requested).response["service_tier"] == "default"
    assert gpt.standin.requests[0].body.get("service_tier") == sent


def test_a_tier_or_effort_that_the_model_is_known_to_lack_is_refused_before_inference(client, plan, api):
    small = f"chatgpt/{SMALL_GPT}"
    plan.queue("Flex.")
    api.queue("Scale.")

    assert refusal(client.post(small, service_tier="priority")) == (400, "invalid_request")
    assert refusal(client.post(PLAN_MODEL, service_tier="scale")) == (400, "invalid_request")
    assert refusal(client.post(PLAN_MODEL, reasoning={"effort": "none"})) == (400, "invalid_request")
    assert plan.requests == []
    assert client.stream(small, service_tier="flex").text == "Flex."
    assert client.stream(OPENAI_MODEL, service_tier="scale").text == "Scale."


def test_the_plans_rows_keep_the_upstreams_metadata(client, plan):
    catalog = client.catalog()

    upstream, row = plan.models[GPT].catalog_row(), catalog[PLAN_MODEL]
    kept = ("context_window", "truncation_policy", "model_messages", "service_tiers", "default_reasoning_level")
    assert {name: row[name] for name in kept} == {name: upstream[name] for name in kept}
    assert catalog.get(f"chatgpt/{HIDDEN_GPT}", {}).get("visibility") != "list"
    code_mode = catalog[f"chatgpt/{CODE_MODE_GPT}"]
    assert code_mode["tool_mode"] == "code_mode_only"
    assert (code_mode["input_modalities"], code_mode["supports_search_tool"]) == (["text", "image"], True)


def test_a_gpt_model_by_api_key_has_the_window_and_efforts_that_codex_knows(codex, client):
    bundled = {row["slug"]: row for row in json.loads(codex.run("debug", "models", "--bundled").stdout)["models"]}

    row = client.catalog()[OPENAI_MODEL]

    assert row["context_window"] == bundled[GPT]["context_window"]
    assert "high" in [level["effort"] for level in row["supported_reasoning_levels"]]


def test_codex_offers_gpt_models_beside_the_others(codex):
    with codex.app_server() as server:
        offered = server.models()

    assert {PLAN_MODEL, OPENAI_MODEL, PLAIN_MODEL} <= set(offered)
    assert {slug.partition("/")[0] for slug in offered} >= {"api", "local"}
