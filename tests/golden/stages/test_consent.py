"""Which provider an errand of Codex's may reach."""

import json

import pytest

from tests.harness.trip import Trip
from translate.core.failures import Failure
from translate.core.turn import Thread
from translate.settings.config_file import parse_config
from translate.stages.route import consent
from translate.stages.route.index import ModelIndex
from translate.stages.route.search import route_search

CLAUDE = 'providers.claude = { type = "claude-subscription", modelMetadata = { opus = {}, shared = {} } }\n'
OPENAI = 'providers.openai = { type = "codex-subscription", modelMetadata = { luna = {}, shared = {} } }\n'
BOTH = CLAUDE + OPENAI
ALIASED = BOTH + 'aliases.luna = "openai/luna"'
CONFINED = 'subAgents = "same-provider"\n' + BOTH

CHAT = {"thread-id": "chat", "session-id": "chat"}
CHILD = {"thread-id": "child", "session-id": "chat", "x-codex-parent-thread-id": "chat"}
SUB_AGENT = CHILD | {"x-openai-subagent": "collab_spawn"}
APPROVAL = CHILD | {"x-openai-subagent": "guardian"}
REVIEW = CHILD | {"x-openai-subagent": "review"}
EXTRACTION = CHAT | {"x-codex-turn-metadata": '{"request_kind": "memory"}'}
CONSOLIDATION = {"thread-id": "own", "x-codex-turn-metadata": '{"thread_source": "memory_consolidation"}'}
ERRANDS = {
    "sub-agent": SUB_AGENT,
    "new kind of sub-agent": CHILD | {"x-openai-subagent": "new"},
    "approval": APPROVAL,
    "extraction": EXTRACTION,
    "consolidation": CONSOLIDATION,
}
ON_CLAUDE, ON_OPENAI = ("claude/opus", CHAT), ("openai/luna", CHAT)

each_errand = pytest.mark.parametrize("errand", ERRANDS.values(), ids=ERRANDS)


def outcome(configuration, *requests):
    """Return the target of the last request, or the message with which it is refused."""
    index, providers = ModelIndex(parse_config(configuration), {}), consent.ThreadProviders()
    for model, headers in requests:
        translation = Trip(
            index, json.dumps({"model": model, "input": "Go"}).encode(), headers, threads=providers
        ).translation
    return translation.failure.message if translation.failure else translation.turn.target.slug


@each_errand
@pytest.mark.parametrize("earlier", [[ON_CLAUDE], []], ids=["known chat", "unknown chat"])
def test_a_bare_name_that_another_provider_lists_is_refused_with_the_line_to_add(errand, earlier):
    assert '[aliases] in gateway.toml: "luna" = "' in outcome(BOTH, *earlier, ("luna", errand))


def test_the_line_to_add_names_the_chats_provider_or_else_the_default():
    assert outcome(OPENAI + CLAUDE, ON_CLAUDE, ("luna", APPROVAL)).endswith('"luna" = "claude/opus"')
    assert outcome(BOTH, ("luna", APPROVAL)).endswith('"luna" = "claude/opus"')


@pytest.mark.parametrize("earlier", [[ON_CLAUDE], []], ids=["known chat", "unknown chat"])
def test_a_refused_sub_agent_gives_the_model_no_other_provider_to_try(earlier):
    message = outcome(OPENAI + CLAUDE, *earlier, ("luna", SUB_AGENT))
    assert "again without a model" in message and "openai" not in message


def test_a_search_under_a_bare_name_stays_with_its_chats_provider():
    index, providers, chat = ModelIndex(parse_config(BOTH), {}), consent.ThreadProviders(), Thread("chat")
    providers.note(chat, "claude")

    assert route_search("shared", chat, index, providers).slug == "claude/shared"
    with pytest.raises(Failure, match="chosen no provider"):
        route_search("luna", chat, index, providers)


@each_errand
@pytest.mark.parametrize(
    ("configuration", "name"),
    [(BOTH, "openai/luna"), (ALIASED, "luna"), (OPENAI, "luna")],
    ids=["in full", "alias", "only"],
)
def test_a_provider_that_the_user_chose_is_reached(errand, configuration, name):
    assert outcome(configuration, ON_CLAUDE, (name, errand)) == "openai/luna"


@pytest.mark.parametrize("errand", [SUB_AGENT, APPROVAL, REVIEW], ids=["sub-agent", "approval", "review"])
def test_a_bare_name_goes_to_the_chats_own_provider_even_if_others_list_it(errand):
    assert outcome(BOTH, ON_CLAUDE, ("shared", errand)) == "claude/shared"
    assert outcome(BOTH, ON_CLAUDE, ON_OPENAI, ("shared", errand)) == "openai/shared"


def test_memories_come_from_other_chats_so_this_chats_provider_does_not_count():
    assert "(memories)" in outcome(BOTH, ON_OPENAI, ("luna", EXTRACTION))


def test_an_errand_does_not_become_its_chats_provider():
    assert "nothing was sent" in outcome(BOTH, ON_CLAUDE, ("openai/luna", EXTRACTION), ("luna", APPROVAL))


def test_a_provider_without_a_listed_model_still_counts_as_another():
    unlisted = 'providers.claude.type = "claude-subscription"\n' + OPENAI
    assert "nothing was sent" in outcome(unlisted, ("luna", EXTRACTION))


def test_a_code_review_may_open_a_chat_under_a_bare_name_but_not_leave_one():
    assert outcome(BOTH, ("luna", REVIEW)) == "openai/luna"
    assert "(code review)" in outcome(BOTH, ON_CLAUDE, ("luna", REVIEW))


def test_a_sub_agent_keeps_its_provider_when_its_parent_moves():
    assert outcome(CONFINED, ON_CLAUDE, ("opus", SUB_AGENT), ON_OPENAI, ("opus", SUB_AGENT)) == "claude/opus"


def test_the_setting_confines_sub_agents_and_nothing_else():
    assert outcome(CONFINED, ON_CLAUDE, ("openai/luna", SUB_AGENT)).startswith('subAgents = "same-provider"')
    assert outcome(CONFINED, ON_CLAUDE, ("claude/shared", SUB_AGENT)) == "claude/shared"
    assert outcome(CONFINED, ON_CLAUDE, ("openai/luna", APPROVAL)) == "openai/luna"


def test_another_callers_session_header_names_its_thread():
    assert outcome(BOTH, ("claude/opus", {"x-session-id": "chat"}), ("shared", SUB_AGENT)) == "claude/shared"


def test_only_recent_threads_are_remembered():
    providers = consent.ThreadProviders()
    for number in (0, 1, 0, *range(2, consent.REMEMBERED_THREADS + 1)):
        providers.note(Thread(str(number)), "api")
    assert [providers.of_own(Thread(name)) for name in "01"] == ["api", None]
