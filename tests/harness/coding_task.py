"""One piece of real work that every route must carry: a shell command, a patch, MCP calls, an image, two turns."""

import base64

from tests.harness import mcp_server
from tests.harness.codex import MCP_NAMESPACE
from tests.harness.items import png
from tests.standins.script import Call, Reply, Think

FIRST_PROMPT = "Fix the greeting."
FIRST_ANSWER = "The greeting is fixed."
SECOND_PROMPT = "Now add a farewell."
SECOND_ANSWER = "The farewell is there."

ORIGINAL = 'print("helo")\n'
# Quotes, a backslash and text beyond ASCII must survive being wrapped in JSON and unwrapped again.
GREETING = 'print("héllo\\t\\"wörld\\" 🌍")\n'
FAREWELL = 'print("goodbye")\n'


def run_coding_task(codex, standin, model, *, images=True):
    """Do both turns with `codex exec`, the second in a new process. Return the two runs."""
    task = CodingTask(codex.workspace, standin, images=images)
    first = task.first_turn(lambda prompt: codex.exec(model, prompt))
    second = task.second_turn(lambda prompt: codex.resume(model, prompt))
    assert first.warnings + second.warnings == []
    return first, second


class CodingTask:
    """Each turn takes a function from the prompt to a finished turn, such as an app-server thread's `turn`."""

    def __init__(self, workspace, standin, *, images=True):
        self._standin = standin
        self._images = images
        self._source = workspace / "greet.py"
        self._picture = workspace / "logo.png"
        self._source.write_text(ORIGINAL)
        self._picture.write_bytes(png())

    def first_turn(self, ask):
        look = [Call("view_image", {"path": str(self._picture)})] if self._images else []
        self._standin.queue(
            Reply(Think("I should read it first."), "Let me look.", shell("tr a-z A-Z < greet.py")),
            Reply(Think("One letter is missing."), _patch(f"-{ORIGINAL}+{GREETING}")),
            Reply(_reverse(mcp_server.TOOL, "gateway"), *look, _reverse(mcp_server.LONG_TOOL, "lengthy")),
            Reply(Think("All is well."), FIRST_ANSWER),
        )
        turn = self._run(ask, FIRST_PROMPT, FIRST_ANSWER)
        assert self._source.read_text() == GREETING
        self._check_results_reached_the_model()
        return turn

    def second_turn(self, ask):
        self._standin.queue(Reply(Think("One more line."), _patch(f" {GREETING}+{FAREWELL}")), SECOND_ANSWER)
        turn = self._run(ask, SECOND_PROMPT, SECOND_ANSWER)
        assert self._source.read_text() == GREETING + FAREWELL
        self._check_results_reached_the_model()
        assert FIRST_ANSWER in self._standin.requests[-1].text
        return turn

    def _run(self, ask, prompt, answer):
        expected_requests = len(self._standin.requests) + len(self._standin.unused_answers)
        turn = ask(prompt)
        assert self._standin.refusals == []
        assert turn.answer == answer
        assert len(self._standin.requests) == expected_requests
        return turn

    def _check_results_reached_the_model(self):
        request = self._standin.requests[-1]
        for result in ("HELO", "yawetag", "yhtgnel"):
            assert result in request.text, f"the tool result {result} did not reach the model"
        if self._images:
            assert [base64.b64decode(data)[:4] for data in self._standin.images(request)] == [b"\x89PNG"]


def shell(command):
    return Call("exec_command", {"cmd": command})


def search_tools(query, **options):
    return Call("tool_search", {"query": query, **options})


def call_found(name, arguments):
    return Call("call_tool", {"name": name, "arguments": arguments})


def _patch(hunk):
    return Call("apply_patch", f"*** Begin Patch\n*** Update File: greet.py\n@@\n{hunk}*** End Patch\n")


def _reverse(tool, word):
    return Call(tool, {"word": word}, namespace=MCP_NAMESPACE)
