"""The real Codex after `gateway setup codex`, driven as the desktop app and editors drive it."""

import tomlkit

from tests.harness.codex import UNATTENDED
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL


def test_the_picker_a_turn_a_live_refresh_and_the_way_back(new_gateway, new_codex, providers, anthropic):
    gateway = new_gateway({"defaultModel": CLAUDE_MODEL, "providers": providers}).start()
    codex = new_codex(gateway)
    own = '# Mine.\nmodel = "gpt-5.5" # for now\n' + tomlkit.dumps(UNATTENDED)
    (codex.home / "config.toml").write_text(own)
    anthropic.always("Hello there.")

    assert gateway.run("setup", "codex", "--yes", env={"CODEX_HOME": str(codex.home)}).returncode == 0

    with codex.app_server() as app:
        assert {CLAUDE_MODEL, CHAT_MODEL} <= set(app.models())
        providers["local"]["modelMetadata"]["newcomer"] = {}
        gateway.configure({"defaultModel": CLAUDE_MODEL, "providers": providers})
        assert app.start_thread().turn("Hello.").answer == "Hello there."
        eventually(lambda: "local/newcomer" in app.models(), "the picker to follow")
        app.call("config/value/write", keyPath="model", value=CHAT_MODEL, mergeStrategy="replace")

    assert gateway.run("setup", "codex", "--undo", "--yes", env={"CODEX_HOME": str(codex.home)}).returncode == 0
    assert (codex.home / "config.toml").read_text() == own
