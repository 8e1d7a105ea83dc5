"""The Claude Code CLI's start, its input and its output. fixtures/README.md describes the files."""

import json
import shlex
from datetime import timedelta, timezone

from tests.golden import caller
from tests.golden.cases import each_case, full_case, one_line
from tests.golden.differences import changed_keys, changed_lines
from tests.golden.turns import changed, trip_of
from tests.harness.trip import in_chunks, messages_in
from translate.core.conversation import Result
from translate.core.failures import Failure
from translate.stages import render_blocks
from translate.upstreams.claude import PROGRAM, launch, lines, plan_limits, prompt
from translate.upstreams.claude.reader import ClaudeReader, is_unasked_work, survives_interrupt
from translate.upstreams.claude.tool_server import ToolServer
from translate.upstreams.sessions.continuation import Reason, history_after, next_step, seed

HOST_ZONE = timezone(timedelta(hours=9), "JST")


@each_case("upstreams/claude/launch")
def test_command_line_and_environment(case, snapshot):
    def start():
        command, baseline = launch_of(case), launch_of(full_case("upstreams/claude/launch"))
        return "\n".join(command if case.is_full else changed_lines(command, baseline))

    case.expect(snapshot, {"launch.txt": outcome_of(start)})


@each_case("upstreams/claude/prompt")
def test_what_the_model_reads(case, snapshot):
    request = session_request(case)
    first, baseline = seed_of(request), seed_of(session_request(full_case("upstreams/claude/prompt")))
    outputs = {"seed.json": first if case.is_full else changed_keys(first, baseline, depth=3)}
    if case.owns("next.json"):
        later = session_request(case, case.json("next.json"))
        delivered = later.items[len(request.items) : len(request.items) + 1]
        step = next_step(history_after(request, seed(request), delivered, interrupted=False), later)
        outputs["next.json"] = {"starts over": step} if isinstance(step, Reason) else delivery(later, step)
    case.expect(snapshot, outputs)


@each_case("upstreams/claude/lines")
def test_reading_a_turn(case, snapshot):
    output = case.bytes("cli.jsonl")
    received = read_turn(case, output, chunk_size=len(output))

    assert read_turn(case, output, chunk_size=1) == received
    case.expect(snapshot, {"caller.txt": received})


@each_case("upstreams/claude/idle")
def test_reading_between_requests(case, snapshot):
    unasked = [number for number, line in enumerate(lines_in(case.bytes("cli.jsonl")), 1) if is_unasked_work(line)]

    case.expect(snapshot, {"outcome.txt": f"Lines that show unasked work: {unasked}"})


@each_case("upstreams/claude/after-interrupt")
def test_reading_after_an_interrupt(case, snapshot):
    survives = survives_interrupt(list(lines_in(case.bytes("cli.jsonl"))))

    case.expect(snapshot, {"outcome.txt": "The session goes on." if survives else "The session ends."})


@each_case("upstreams/claude/tool-server")
def test_tool_server(case, snapshot):
    request = session_request(case)
    server, transcript = ToolServer(request.toolbox.functions), []
    results = {item.call_id: item for item in request.items if isinstance(item, Result)}
    for number, step in enumerate(case.json("steps.json"), 1):
        if "deliver" in step:
            sent = server.deliver([results[call_id] for call_id in step["deliver"]])
        else:
            [asked] = lines_in(lines.control_request(f"step-{number}", step))
            sent = server.serve(asked)
        answers = [json.loads(line)["response"] for line in sent.splitlines()]
        transcript.append({"step": number, "sent": answers, "calls are open": server.has_open_calls})
    case.expect(snapshot, {"answers.json": transcript})


def launch_of(case):
    """Return the arguments and the variables, one a line."""
    request = session_request(case)
    variables = launch.environment(case.json("environ.json"), request.provider, request)
    command = shlex.join(launch.arguments(request, "FILE")).replace(" --", "\n--")
    return [*command.splitlines(), "", *(f"{name}={value}" for name, value in variables.items())]


def seed_of(request):
    described = launch.describe(request)
    system = described["system prompt"].replace(render_blocks.guidance(request.provider.sessions.replay_format), "…")
    return {"system prompt": system, "line": json.loads(lines.user(described["message"], "ID"))}


def request_of(case):
    return changed(case.json("request.json"), case.json("changes.json", {}))


def outcome_of(action):
    try:
        return action()
    except Failure as failure:
        return one_line({"final" if failure.code.final else "retryable": failure.code, "message": failure.message})


def delivery(request, step):
    return {
        "settings": prompt.changed_settings(request, step),
        "message": prompt.content(request, step),
        "results": [result.call_id for result in step.results],
    }


def session_request(case, later=None):
    return trip_of(case, changed(request_of(case), later or {})).translation.render_session()


def lines_in(output, chunk_size=1 << 20):
    return messages_in(lines.Lines(), in_chunks(output, chunk_size))


def read_turn(case, output, chunk_size):
    """Also say which line was read last, and what becomes of the CLI."""
    trip = trip_of(case, request_of(case))
    reader = ClaudeReader(trip.render_session(), lambda time: time.astimezone(HOST_ZONE))
    line = trip.answer_cli(PROGRAM, reader, lines_in(output, chunk_size))
    is_idle = reader.is_idle_after_failure if trip.translation.failure else reader.is_idle
    place = line.event.type if isinstance(line, lines.Stream) else line and line.__struct_config__.tag
    notes = [f"Last line read: {place or 'none was left'}. The CLI is {'quiet' if is_idle else 'killed'}."]
    if case.folder.parent.name == "limits":
        reports = [line.rate_limit_info for line in lines_in(output) if isinstance(line, lines.RateLimit)]
        notes += [f"Limits: {one_line(plan_limits.limits_in(report))}" for report in reports]
    return "\n".join([caller.transcript(trip, is_full=case.is_full), "", *notes])
