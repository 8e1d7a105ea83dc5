"""The ways in which a chat with another vendor's model can go wrong in Claude Code."""

import json
import subprocess

import pytest

from tests.end_to_end.claude_code.conftest import DEEPSEEK_MODEL, MODELS, on_each_route
from tests.end_to_end.claude_code.prompts import assert_each_extends_the_last, prompt_of, thoughts_in
from tests.harness.claude_code import ClaudeCode
from tests.harness.programs import PATIENCE_SECONDS
from tests.harness.providers import CLAUDE_MODEL
from tests.harness.terminal import ENTER
from tests.standins.script import Call, Reply, Think


def echo(word):
    return Call("Bash", {"command": f"echo {word}"})


def test_the_window_is_the_one_that_the_provider_lists_and_a_chat_compacts_before_it(claude, standins):
    standin = standins[DEEPSEEK_MODEL]
    standin.queue(Reply(echo("one"), input_tokens=standin.window // 2))
    standin.queue(Reply(echo("two"), input_tokens=standin.window - 5000), "<summary>Counting.</summary>", "Three.")

    run = claude.ask(DEEPSEEK_MODEL, "Count.")

    (compaction,) = (event["compact_metadata"] for event in run.events if "compact_metadata" in event)
    assert run.answer == "Three." and standin.window // 2 + 5000 < compaction["pre_tokens"] < standin.window


@on_each_route
def test_later_system_messages_are_taken_and_stay_in_place(gateway, standins, model, tmp_path):
    note = json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Mind the gap."}})
    hooks = {"PostToolUse": [{"hooks": [{"type": "command", "command": f"echo '{note}'"}]}]}
    standin = standins[model]
    standin.queue(Reply(echo("one")), Reply(echo("two")), "Three.")

    assert ClaudeCode(tmp_path, gateway, settings={"hooks": hooks}).ask(model, "Count.").answer == "Three."

    assert [request.text.count("Mind the gap.") for request in standin.requests] == [0, 1, 2]
    assert_each_extends_the_last(standin.requests)


@pytest.mark.parametrize("route", ["chat", "responses", "copilot"])
def test_two_chats_share_the_prefix_before_their_first_prompt(claude, standins, route):
    """Only Anthropic is sent the billing line, which differs between chats."""
    model = MODELS[route]
    standin = standins[model]
    standin.always("Hello.")

    for prompt in ("Good morning to you, first chat.", "A wholly different second opening."):
        assert claude.ask(model, prompt).answer == "Hello."

    one, other = map(prompt_of, standin.requests)
    length = next(place for place, part in enumerate(one) if "Good morning" in part)
    assert one[:length] == other[:length] and "You are a Claude agent" in "".join(one[:length])


@on_each_route
def test_calls_between_thinking_and_text_arrive_with_their_whole_arguments(claude, standins, model):
    texts = {claude.workspace / "a.txt": 'é 😀 "quoted" \\ \u2028 {\n' * 400, claude.workspace / "b.txt": "%d }\n"}
    one, other = (Call("Write", {"file_path": str(file), "content": text}) for file, text in texts.items())
    standins[model].queue(Reply(Think("Two files."), "First.", one, "Second.", other), "Written.")

    assert claude.ask(model, "Write both.", "--allowedTools=Write").answer == "Written."

    assert {file: file.read_text() for file in texts} == texts


def test_no_action_waits_for_a_safety_classifier_or_passes_without_leave(claude, standins):
    standin, file = standins[DEEPSEEK_MODEL], claude.workspace / "made.txt"
    calls = iter([Reply(Call("Bash", {"command": f"touch {file}"}))])
    standin.always(lambda request: next(calls, "It is made.") if request.body.get("tools") else '{"title": "A file"}')

    with claude.terminal("--model", DEEPSEEK_MODEL, "Make a file.") as screen:
        screen.wait_for("Do you want to proceed?")
        assert not file.exists()
        screen.press(ENTER)
        screen.wait_for("It is made.")

    assert file.exists() and all(request.body.get("tools") or "title" in request.text for request in standin.requests)


def test_a_chat_visits_every_route_and_no_model_gets_anothers_thinking(claude, standins):
    others = [model for model in MODELS.values() if model != CLAUDE_MODEL]
    for stop, model in enumerate([CLAUDE_MODEL, *others, CLAUDE_MODEL]):
        standins[model].queue(Reply(Think(f"Thought {stop}."), echo(stop)), f"Answer {stop}.")

        run = (claude.resume if stop else claude.ask)(model, f"Question {stop}.")

        before, after = standins[model].requests[-2:]
        assert run.answer == f"Answer {stop}." and all(f"Answer {earlier}." in after.text for earlier in range(stop))
        assert len(thoughts_in(after)) == len(thoughts_in(before)) + 1
        assert not any(f"Thought {earlier}." in after.text for earlier in range(1, stop))


def test_a_beta_and_a_field_that_the_gateway_does_not_know_break_nothing(claude, standins):
    standin = standins[DEEPSEEK_MODEL]
    standin.queue("Hello.")
    claude.env |= {"ANTHROPIC_BETAS": "novelty-2099-01-01", "CLAUDE_CODE_EXTRA_BODY": '{"novelty": {"level": 3}}'}

    assert claude.ask(DEEPSEEK_MODEL, "Hi").answer == "Hello."

    (request,) = standin.requests
    assert "novelty" not in f"{request.headers} {request.body.keys()}"


def test_the_picker_has_the_models_of_every_route(claude):
    hello = {"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}
    flags = "-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--model", DEEPSEEK_MODEL
    process = claude.gateway.spawn("claude", *flags, env=claude.env, cwd=claude.workspace, stdin=subprocess.PIPE)

    printed, errors = process.communicate(json.dumps(hello) + "\n", timeout=PATIENCE_SECONDS)

    assert process.returncode == 0, errors
    rows = json.loads(printed.splitlines()[0])["response"]["response"]["models"]
    assert {row["value"].removesuffix("[1m]") for row in rows} >= set(MODELS.values())
