"""Files that are saved, moved or deleted under a running server."""

import shutil

import pytest

from tests.harness.client import refusal
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from transport.storage.ledger import read_records


@pytest.mark.parametrize("pause", ["renamed", "emptied", "half-written"])
def test_the_last_good_settings_serve_through_a_save(new_gateway, providers, anthropic, chat, pause):
    gateway = new_gateway({"providers": providers}, env={"GATEWAY_LOCAL_PORTS": f"vllm={chat.port}"}).start()
    file = gateway.home / "gateway.toml"
    text = file.read_text()
    chat.always("Served.")

    if pause == "renamed":
        file.rename(file.with_suffix(".toml~"))
    else:
        file.write_text("" if pause == "emptied" else text[: text.index("[providers.local]") + 5])

    assert [provider["id"] for provider in gateway.status()["providers"]] == ["api", "local"]
    assert gateway.client.stream(CHAT_MODEL).text == "Served."
    assert "gateway.toml" in gateway.status()["config_problem"]
    file.write_text(f'aliases.new = "{CHAT_MODEL}"\n{text}')
    assert gateway.client.stream("new").text == "Served."
    assert gateway.status()["config_problem"] is None


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_removal_applies_to_the_next_request(new_gateway, providers, anthropic, by_hand):
    gateway = new_gateway({"providers": providers}).start()
    anthropic.queue("Kept.")
    if by_hand:
        gateway.configure({"providers": {"api": providers["api"]}})
    else:
        assert gateway.run("remove", "local", "--yes").returncode == 0

    assert refusal(gateway.client.post(CHAT_MODEL))[1] == "model_not_found"
    assert gateway.client.stream(CLAUDE_MODEL).text == "Kept."


@pytest.mark.parametrize("change", ["deleted", "all-deleted", "moved", "replaced", "overwritten"])
def test_no_row_is_lost_after_the_ledger_is_changed(new_gateway, providers, chat, tmp_path, change):
    gateway = new_gateway({"providers": providers}).start()
    ledger, other = gateway.home / "ledger.sqlite3", tmp_path / "other.sqlite3"
    chat.always("Served.")

    def ask_and_find(rows):
        gateway.client.stream(CHAT_MODEL)
        eventually(lambda: len(gateway.ledger()) == rows, f"{rows} rows in the ledger")

    ask_and_find(1)
    gateway.restart()
    shutil.copy(ledger, other)
    ask_and_find(2)
    ask_and_find(3)
    wal = ledger.with_name(f"{ledger.name}-wal")
    eventually(lambda: not (wal.exists() and wal.stat().st_size), "the rows to reach the ledger's own file")
    {
        "deleted": ledger.unlink,
        "all-deleted": lambda: [file.unlink(missing_ok=True) for file in gateway.home.glob("ledger.*")],
        "moved": lambda: ledger.replace(other),
        "replaced": lambda: other.replace(ledger),
        "overwritten": lambda: shutil.copy(other, ledger),
    }[change]()

    ask_and_find(2 if change in ("replaced", "overwritten") else 1)
    if change == "moved":
        assert len(read_records(other, 0)) == 3
