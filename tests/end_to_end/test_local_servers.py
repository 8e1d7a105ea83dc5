"""A local server that loads its model on demand, is restarted with another context window, or is stopped."""

from tests.end_to_end.test_launch import EXEC, User
from tests.standins.chat import ChatStandIn

MODEL = "local/qwen3:30b"


class Ollama(ChatStandIn):
    """Tells its context window only once a request has loaded the model, and never reports an overflow."""

    def __init__(self, window):
        super().__init__("ollama")
        self.restart(window)
        self.always("Hello.")

    def restart(self, window):
        self._served_window, self._is_loaded = window, False

    def check(self, request):
        self._is_loaded = True
        super().check(request)

    def lookup(self, path, query, headers):
        if path != "/api/ps":
            return super().lookup(path, query, headers)
        return {"models": [{"name": self.models[0], "context_length": self._served_window}] if self._is_loaded else []}


def config_for(server):
    return {"providers": {"local": {"type": "chat-completions", "baseUrl": server.base_url}}}


def test_codex_shows_a_small_window_and_goes_on_after_a_restart(new_gateway, new_codex):
    with Ollama(2048) as ollama:
        gateway = new_gateway(config_for(ollama)).start()
        with new_codex(gateway).app_server() as codex:
            thread = codex.start_thread(MODEL)
            for _ in range(2):
                failure = thread.turn("word " * 3000).failure
                assert "2,048 tokens" in failure and "OLLAMA_CONTEXT_LENGTH=65536" in failure
            assert len(ollama.requests) == 1

            ollama.restart(65_536)
            assert thread.turn("Again.").answer == "Hello."
        assert gateway.client.catalog()[MODEL]["context_window"] == 65_536

        ollama.restart(65_536)
        assert gateway.run("discover").returncode == 0
        assert gateway.client.catalog()[MODEL]["context_window"] == 65_536


def test_codex_is_not_started_on_a_stopped_server(new_gateway):
    with Ollama(65_536) as ollama:
        user = User(new_gateway(config_for(ollama), clis=["codex"]))
        assert user.codex(*EXEC).returncode == 0
    finished = user.codex(*EXEC)

    assert (finished.returncode, finished.stdout) == (1, "")
    assert "'local' is not running" in finished.stderr and "gateway codex -m" in finished.stderr


def test_the_running_gateway_tells_a_launch_that_its_model_is_gone(new_gateway):
    with Ollama(65_536) as ollama:
        user = User(new_gateway(config_for(ollama), clis=["codex"]))
        assert user.codex(*EXEC).returncode == 0
        ollama.models = ["another:8b"]
        user.env["PYTHONPROFILEIMPORTTIME"] = "1"
        finished = user.codex(*EXEC)

    assert finished.returncode == 1 and len(ollama.requests) == 1
    assert "no provider has it now" in finished.stderr and "gateway codex -m local/another:8b" in finished.stderr
    assert "msgspec" in finished.stderr and "aiohttp" not in finished.stderr
