"""How a history is written for a CLI to read."""

from msgspec.structs import replace

from tests.golden.cases import each_case
from tests.golden.session_requests import request_for, session_request, shown
from translate.stages import render_blocks
from translate.upstreams.sessions.continuation import seed


@each_case("stages/render_blocks")
def test_history_in_both_formats(case, snapshot):
    prepared = session_request(case, case.json("request.json"))
    outputs = {}
    for form in ("text", "json"):
        provider = replace(prepared.provider, sessions=replace(prepared.provider.sessions, replay_format=form))
        in_form = request_for(prepared.turn, provider)
        system = (
            in_form.system if case.owns("show-guidance") else in_form.system.replace(render_blocks.guidance(form), "…")
        )
        outputs[f"{form}.txt"] = "\n\n".join([f"# System prompt\n{system}", "# Blocks", *shown(in_form, seed(in_form))])
    case.expect(snapshot, outputs)
