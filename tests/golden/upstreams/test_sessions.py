"""What the two CLI routes share. fixtures/README.md describes the files."""

import msgspec
from msgspec.structs import replace

from tests.golden.cases import each_case
from tests.golden.inputs import index_of
from tests.golden.session_requests import session_request, shown
from tests.golden.turns import changed
from translate.core.conversation import text_of
from translate.settings.config_file import parse_config
from translate.upstreams.sessions import demands, seating
from translate.upstreams.sessions.continuation import Reason, history_after, next_step, seed
from translate.upstreams.sessions.seating import Seat


@each_case("upstreams/sessions/continuation")
def test_continue_or_start_over(case, snapshot):
    given = case.json("case.json")
    first = changed(case.json("request.json"), given.get("first", {}))
    known = history_of(case, first, given["said"], interrupted=given.get("interrupted", False))
    history = given.get("history", first["input"] + given["said"])
    prepared = session_request(case, changed(first | {"input": history}, given["next"]))

    step = next_step(known, replace(prepared, has_native_format=given.get("native_format", False)))

    if isinstance(step, Reason):
        outcome = {"starts over": step}
    else:
        words = [demands.tool_choice(prepared, step), demands.output_format(prepared, step)]
        results = [[result.call_id, text_of(result.parts)] for result in step.results]
        outcome = {"results": results, "blocks": shown(prepared, step), "in words": list(filter(None, words))}
    case.expect(snapshot, {"step.json": outcome})


@each_case("upstreams/sessions/seating")
def test_next_move(case, snapshot):
    given, first = case.json("case.json"), case.json("request.json")
    known = history_of(case, first, [], interrupted=False)
    seats = {name: replace(msgspec.convert(seat, Seat), history=known) for name, seat in given["seats"].items()}
    names = {seat: name for name, seat in seats.items()}
    request = changed(first, {"input": [{"role": "user", "content": "More."}], **given.get("next", {})})

    match seating.next_move(session_request(case, request), list(seats.values())):
        case seating.Resume(seat):
            move = f"Resume {names[seat]}"
        case seating.Close(seat, reason):
            move = f"Close {names[seat]}: {reason}"
        case seating.Refuse(failure):
            move = f"Refuse with {failure.code}: {failure.message}"
        case other:
            move = type(other).__name__
    case.expect(snapshot, {"move.txt": move})


@each_case("upstreams/sessions/lifetimes")
def test_how_long_an_idle_session_stays(case, snapshot):
    edited = parse_config(case.text("edited.toml")).providers
    outcome = {
        name: {
            **{state: seating.idle_limit(Seat("chat", state), provider) for state in ("finished", "waiting")},
            "outlives the edit": seating.outlives_edit(provider, edited.get(name)),
        }
        for name, provider in index_of(case).config.providers.items()
    }
    case.expect(snapshot, {"lifetimes.json": outcome})


def history_of(case, request, said, *, interrupted):
    prepared = session_request(case, request)
    answered = session_request(case, changed(request, {"input": said}))
    return history_after(prepared, seed(prepared), answered.items[len(prepared.items) :], interrupted=interrupted)
