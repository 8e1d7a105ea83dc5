"""Each round of a tool loop reads the round before it from the simulated cache."""

from itertools import pairwise

from tests.end_to_end.claude.site import weather
from tests.harness.coding_task import shell
from tests.harness.items import image, png
from tests.standins.claude_plan import OPUS
from tests.standins.script import Call, Reply, Think

ROUNDS = 10
# The requests must be large beside a per-request tail, and each round must add more than the 2% that may be missed.
LONG_INSTRUCTIONS = "Follow the house rules. " * 2_000
LONG_RESULT = "Rain, then sun. " * 250
WIDER_THAN_THE_CLI_KEEPS = 2_100


def assert_each_round_reads_the_one_before(plan, rounds=ROUNDS):
    assert len(plan.requests) == rounds
    for earlier, later in pairwise(request.usage for request in plan.requests):
        assert later.input_tokens * 0.98 > earlier.input_tokens, "the round adds too little to prove anything"
        assert later.cached_tokens >= 0.98 * earlier.input_tokens


def test_a_codex_loop_with_thinking_and_images_is_cached(plan, codex, mode):
    picture = codex.workspace / "logo.png"
    picture.write_bytes(png())
    for number in range(ROUNDS - 1):
        look = [Call("view_image", {"path": str(picture)})] if number % 3 == 2 else []
        plan.queue(Reply(Think(f"Step {number}."), "On it.\n", shell("seq 1000 1600"), *look))
    plan.queue("Done.")

    run = codex.exec(f"{mode}/{OPUS}", "Work.")

    assert run.answer == "Done."
    assert_each_round_reads_the_one_before(plan)
    assert len(plan.images(plan.requests[-1])) == 3
    assert run.usage["cached_input_tokens"] == sum(request.usage.cached_tokens for request in plan.requests)
    assert run.usage["input_tokens"] == sum(request.usage.input_tokens for request in plan.requests)
    assert run.usage["output_tokens"] == sum(request.usage.output_tokens for request in plan.requests)


def test_a_one_shot_loop_with_a_forced_tool_is_cached(site, plan):
    plan.always(Reply(weather()))
    forced = {"type": "function", "name": "get_weather"}
    thread = site.thread("oneshot", instructions=LONG_INSTRUCTIONS, tool_choice=forced)

    thread.say("Watch the weather.")
    for _ in range(ROUNDS - 1):
        thread.answer(LONG_RESULT)

    assert_each_round_reads_the_one_before(plan)


def test_a_loop_is_cached_although_the_cli_scales_an_image_and_adds_a_note(site, plan, mode):
    plan.always(Reply(weather()))
    thread = site.thread(mode, instructions=LONG_INSTRUCTIONS)

    thread.say(LONG_RESULT, image(png(WIDER_THAN_THE_CLI_KEEPS)))
    thread.answer(LONG_RESULT)
    thread.answer(LONG_RESULT)

    assert_each_round_reads_the_one_before(plan, rounds=3)
