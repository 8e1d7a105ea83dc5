"""The real Codex on the two Responses routes."""

from itertools import pairwise

from tests.end_to_end.test_codex_work import interrupt_after_a_thought, work
from tests.harness.chatgpt import OPENAI_MODEL, PLAN_MODEL
from tests.harness.coding_task import run_coding_task, shell
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins.responses import CODE_MODE_GPT, GPT, TURN_STATE, Search
from tests.standins.script import Call, Reply, Think

CODE_MODE_MODEL = f"chatgpt/{CODE_MODE_GPT}"


def test_codex_runs_patches_calls_tools_and_continues(codex, route):
    first, _ = run_coding_task(codex, route.standin, route.model)

    thoughts = [item["text"] for item in first.items("reasoning")]
    assert thoughts == ["I should read it first.", "One letter is missing.", "All is well."]
    requests = route.standin.requests
    assert first.usage["input_tokens"] == sum(request.usage.input_tokens for request in requests[:4])
    for earlier, later in pairwise(requests):
        assert later.body["input"][: len(earlier.body["input"])] == earlier.body["input"]
        assert later.usage.cached_tokens >= earlier.usage.input_tokens - 1


def test_a_thread_goes_through_the_http_routes_and_back(codex, anthropic, api, chat, plan):
    stops = [(anthropic, CLAUDE_MODEL), (api, OPENAI_MODEL), (chat, CHAT_MODEL), (plan, PLAN_MODEL)]

    with codex.app_server() as server:
        thread = server.start_thread(CLAUDE_MODEL)
        for number, (standin, model) in enumerate([*stops, *stops[-2::-1], stops[-1]]):
            work(thread, standin, f"stop-{number}", model=model)
            assert all(f"STOP-{earlier}" in standin.requests[-1].text for earlier in range(number))
            assert all(f"About stop-{earlier}." in standin.requests[-1].text for earlier in range(number))

    assert (len(sealed_reasoning(api.requests[-1])), len(sealed_reasoning(plan.requests[-1]))) == (2, 2)


def test_a_thread_survives_an_interrupt_and_compaction(codex, route):
    with codex.app_server() as server:
        thread = server.start_thread(route.model)
        interrupt_after_a_thought(thread, route.standin)
        work(thread, route.standin, "after-interrupt")

        route.standin.queue("A summary.")
        assert thread.compact().status == "completed"
        work(thread, route.standin, "after-compaction")


def test_the_plan_gets_the_threads_headers_and_each_turns_own_state(codex, plan):
    plan.queue(Reply(shell("true")), "One.", "Two.")

    thread_id = codex.exec(PLAN_MODEL, "First.").thread_id
    assert codex.resume(PLAN_MODEL, "Second.").answer == "Two."

    assert [TURN_STATE in request.headers for request in plan.requests] == [False, True, False]
    assert {request.headers[name] for request in plan.requests for name in ("session-id", "thread-id")} == {thread_id}


def test_a_web_search_is_shown_and_replayed_only_where_it_is_served(codex, plan, api):
    plan.queue(Reply(Think("I need news."), Search("weather in Oslo"), "It rains."))
    api.queue("Without.", "With.")

    with codex.app_server() as server:
        thread = server.start_thread(PLAN_MODEL)
        assert [item["query"] for item in thread.turn("Look.").items if item["type"] == "webSearch"] == [
            "weather in Oslo"
        ]
        assert thread.turn("Again.", model=OPENAI_MODEL).answer == "Without."
        assert thread.turn("Again.", model=f"searching/{GPT}").answer == "With."

    assert ['"web_search_call"' in request.text for request in api.requests] == [False, True]
    assert ['"web_search"' in request.text for request in api.requests] == [False, True]


def test_a_code_mode_model_runs_its_script_and_the_thread_moves_on(codex, plan, chat):
    script = 'text((await tools.exec_command({cmd: "echo scripted | tr a-z A-Z"})).output)'
    plan.queue(Reply(Think("A script."), Call("exec", script)), "Ran it.")

    with codex.app_server() as server:
        thread = server.start_thread(CODE_MODE_MODEL)
        turn = thread.turn("Run.", effort="ultra")
        assert plan.refusals == []
        assert turn.answer == "Ran it."
        assert "SCRIPTED" in plan.requests[-1].text

        work(thread, chat, "elsewhere", model=CHAT_MODEL, effort="medium")
        work(thread, plan, "plain-tools", model=PLAN_MODEL)


def test_a_code_mode_model_hands_a_readable_task_to_a_subagent(codex, plan):
    def answer(request):
        if request.headers["thread-id"] != request.headers["session-id"]:
            return "The count is 42."
        if "The count is 42." in request.text:
            return "My sub-agent says 42."
        if "Count the files." in request.text:
            return Reply(Call("wait_agent", namespace="collaboration"))
        task = {"task_name": "counter", "message": "Count the files.", "fork_turns": "none"}
        return Reply(Call("spawn_agent", task, namespace="collaboration"))

    plan.always(answer)

    assert codex.exec(CODE_MODE_MODEL, "Delegate.").answer == "My sub-agent says 42."

    (child,) = [request for request in plan.requests if request.headers["thread-id"] != request.headers["session-id"]]
    assert "Count the files." in child.text
    assert '"encrypted":' not in plan.requests[0].text


def sealed_reasoning(request):
    return [item for item in request.body["input"] if item.get("encrypted_content")]
