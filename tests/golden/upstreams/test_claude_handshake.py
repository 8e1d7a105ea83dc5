"""What the Claude Code CLI says of its version, its login and its models."""

import json

import msgspec

from tests.golden.cases import each_case
from tests.golden.upstreams.test_claude import outcome_of
from translate.core import jsontext
from translate.upstreams.claude import handshake, lines


@each_case("upstreams/claude/handshake")
def test_handshake_and_discovery(case, snapshot):
    given = case.json("case.json")

    def discover():
        greeting = handshake.read_greeting(control_reply(given["initialize"]))
        handshake.check_version(greeting.claude_code_version or given["--version"])
        handshake.check_account(greeting.account)
        return {row.model: discovered(row) for row in handshake.distinct_rows(greeting)}

    def discovered(row):
        selection = json.loads(lines.control_request("ID", handshake.apply_settings({"model": row.value})))
        settings, window = control_reply(given["get_settings"][row.value]), given.get("windows", {}).get(row.model)
        return {"asked": selection["request"], "found": handshake.model_info(row, settings, window)}

    case.expect(snapshot, {"models.json": outcome_of(lambda: {"models": discover()})})


def control_reply(response):
    """None is a request that the CLI declined."""
    outcome = {"subtype": "error"} if response is None else {"subtype": "success", "response": response}
    return msgspec.json.decode(jsontext.encode(outcome), type=lines.Outcome)
