"""Real Codex in a long chat with each strict hosted service, and with a model that slips."""

import contextlib
import itertools

import pytest

from tests.harness.coding_task import FIRST_ANSWER, GREETING, CodingTask, shell
from tests.harness.gateway import Gateway
from tests.harness.providers import CHAT_MODEL, chat_provider
from tests.standins.chat import DIALECTS, ChatStandIn, without_markers
from tests.standins.script import Call, Fail, Reply, Stall, Think, Trouble

CLAUDE, GEMINI = "anthropic/claude-opus-5-5", "google/gemini-3-pro"
MODELS = {name: [DIALECTS[name].model] for name in ("mistral", "moonshot", "zai", "qwen", "gemini")}
MODELS["openrouter"] = [CLAUDE, GEMINI]
SUMMARY = "So far the greeting was mended."


@pytest.fixture(scope="module")
def services():
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(ChatStandIn(name, models=models)) for name, models in MODELS.items()}


@pytest.fixture(scope="module")
def hosted_gateway(services, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long-chats")
    providers = {name: chat_provider(standin, folder) for name, standin in services.items()}
    providers["qwen"]["modelMetadata"] = {model: {} for model in MODELS["qwen"]}  # It has no listing.
    with Gateway(folder, {"providers": providers}) as gateway:
        yield gateway.start()


@pytest.mark.parametrize("service", MODELS)
def test_codex_finishes_a_task_through_an_interrupt_and_an_overflow(new_codex, hosted_gateway, services, service):
    standin = services[service]
    standin.reset()
    # An effort that is left in Codex's settings goes to every model, and some of these lack it.
    codex = new_codex(hosted_gateway, settings={"model_reasoning_effort": "medium"})
    task = CodingTask(codex.workspace, standin, images=False)

    with codex.app_server() as server:
        thread = server.start_thread(f"{service}/{standin.models[0]}")
        task.first_turn(thread.turn)
        interrupt_after_a_tool_round(thread, standin)

        standin.always(overflow_until_compacted)
        overflowed = thread.turn("Go on.")
        assert standin.refusals == []
        assert overflowed.error["codexErrorInfo"] == "contextWindowExceeded", overflowed.error
        finished = thread.turn("Finish.")

    assert standin.refusals == []
    assert finished.answer == "Done."
    assert (codex.workspace / "done.py").read_text() == GREETING
    (compaction,) = [index for index, request in enumerate(standin.requests) if "tools" not in request.body]
    before_compaction, after_compaction = standin.requests[:compaction], standin.requests[compaction + 1 :]
    assert FIRST_ANSWER in standin.requests[compaction].text
    assert SUMMARY in after_compaction[0].text
    assert "One letter is missing." in before_compaction[-1].text, "earlier reasoning did not return"
    assert_prefix_kept(before_compaction)
    assert_prefix_kept(after_compaction)


def test_a_switch_of_model_on_openrouter_leaves_the_signatures_behind(new_codex, hosted_gateway, services):
    standin = services["openrouter"]
    standin.reset()
    standin.queue(Reply(Think("Look first."), shell("true")), "Seen.", "Agreed.")

    with new_codex(hosted_gateway).app_server() as server:
        thread = server.start_thread(f"openrouter/{CLAUDE}")
        assert thread.turn("Look.").answer == "Seen."
        switched = thread.turn("And you?", model=f"openrouter/{GEMINI}")

    assert standin.refusals == []
    assert switched.answer == "Agreed."


def test_a_models_slips_heal_and_an_empty_compaction_keeps_the_history(codex, chat):
    patch = "*** Begin Patch\n*** Add File: patched.txt\n+here\n*** End Patch\n"
    chat.queue(
        Reply(Call("read_file", {"path": "notes.txt"}, declared=False)),
        Reply(Call("exec_command", raw_arguments='{"cmd":"touch "unparsed.txt""}')),
        Reply(Call("apply_patch", {"patch": patch})),
        Reply(Call("exec_command", raw_arguments='{"cmd":"touch ran.txt","yield_time_ms":120000.0}')),
        "All healed.",
    )

    with codex.app_server() as server:
        thread = server.start_thread(CHAT_MODEL)
        assert thread.turn("Work.").answer == "All healed."
        results = [message["content"] for message in chat.requests[-1].body["messages"] if message["role"] == "tool"]
        assert "read_file" in results[0]
        assert "failed to parse" in results[1]
        assert sorted(file.name for file in codex.workspace.glob("*.txt")) == ["patched.txt", "ran.txt"]

        chat.queue(Reply(Think("Hmm.")), SUMMARY, "Still here.")
        assert thread.compact().status == "completed"
        assert thread.turn("Go on.").answer == "Still here."

    empty, retried, after = chat.requests[-3:]
    assert retried.body["messages"] == empty.body["messages"]
    assert "All healed." in retried.text
    assert SUMMARY in after.text


def interrupt_after_a_tool_round(thread, standin):
    """Leave a tool result as the last thing in the history, so that the user's next words follow it."""
    stall = Stall()
    standin.queue(Reply(shell("cat greet.py")), Reply(stall))
    thread.begin("Check it.")
    stall.wait_until_reached()
    assert thread.interrupt().status == "interrupted"


def overflow_until_compacted(request):
    if "tools" not in request.body:
        return Reply(Think("Sum it up."), SUMMARY)
    if FIRST_ANSWER in request.text:
        return Fail(Trouble.OVERFLOW)
    return "Done." if "done.py" in request.text else Reply(Think("Keep it."), shell("cp greet.py done.py"))


def assert_prefix_kept(requests):
    for earlier, later in itertools.pairwise(request.body for request in requests):
        assert later["tools"] == earlier["tools"]
        *sent, last = map(without_markers, earlier["messages"])
        *resent, grown = map(without_markers, later["messages"][: len(sent) + 1])
        assert resent == sent
        # A user message that got no answer merges with the next.
        assert grown == last or (grown["role"] == "user" and grown["content"].startswith(last["content"]))
