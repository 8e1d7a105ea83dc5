"""One Codex thread visits all six routes and comes back, with reasoning, calls and an image from each."""

import pytest

from tests.harness.chatgpt import signed_in
from tests.harness.coding_task import shell
from tests.harness.items import png
from tests.harness.routes import six_routes
from tests.standins.script import Call, Reply, Think


@pytest.fixture
def routes(tmp_path):
    with six_routes(tmp_path) as routes:
        yield routes


def script_for(stop, picture):
    patch = f"*** Begin Patch\n*** Add File: stop-{stop}.txt\n+visited\n*** End Patch\n"
    calls = shell(f"echo result-{stop}-end | tr a-z A-Z"), Call("view_image", {"path": str(picture)})
    return (
        Reply(Think(f"Thought {stop}."), "Looking.", *calls),
        Reply(Think("Leave a note."), Call("apply_patch", patch)),
        Reply(Think("That is all."), f"Answer {stop}."),
    )


def test_one_thread_goes_through_all_six_routes_and_back(routes, new_gateway, new_codex):
    gateway = signed_in(new_gateway({"providers": routes.providers}, clis=["codex"]), routes.issuer).start()
    standins = routes.standins
    codex = new_codex(gateway)
    picture = codex.workspace / "logo.png"
    picture.write_bytes(png())
    models = list(standins)
    journey = models + models[-2::-1]

    with codex.app_server() as server:
        thread = server.start_thread(journey[0])
        for stop, model in enumerate(journey):
            standin = standins[model]
            standin.queue(*script_for(stop, picture))

            turn = thread.turn(f"Question {stop}.", model=model, effort="medium", summary="auto")

            assert standin.refusals == [], model
            assert turn.answer == f"Answer {stop}."
            assert (codex.workspace / f"stop-{stop}.txt").read_text() == "visited\n"
            sent = standin.requests[-1]
            for earlier in range(stop):
                for words in (f"Question {earlier}.", f"RESULT-{earlier}-END", f"Answer {earlier}."):
                    assert sent.text.count(words) == 1, f"{model} did not get {words} once"
            assert len(standin.images(sent)) == stop + 1, model

    assert sum(len(standin.requests) for standin in standins.values()) == 3 * len(journey)
    assert gateway.telemetry("request_failed") == []
