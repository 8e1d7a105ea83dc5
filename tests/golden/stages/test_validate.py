"""Which efforts, images and tool choices a model is sent, and which are refused."""

import pytest

from tests.golden import http_trips
from tests.golden.cases import each_case
from translate.core.config import ChatCompletions
from translate.core.conversation import Conversation, Options
from translate.core.models import ModelInfo
from translate.core.turn import Target
from translate.stages.validate.request import validate


@each_case("stages/validate")
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))


@pytest.mark.parametrize(
    ("levels", "sent"),
    [
        (["low", "high"], {"none": "low", "minimal": "low", "medium": "high", "max": "high", "odd": None}),
        (["none", "high"], {"none": "none", "minimal": "high", "low": "high"}),
        (["none", "own"], {"own": "own", "high": None}),
        ([], {"none": None, "high": None}),
    ],
    ids=str,
)
def test_on_chat_an_effort_becomes_the_nearest_that_the_model_has(levels, sent):
    target = Target("api", ChatCompletions(base_url=""), "model", ModelInfo(reasoning_efforts=tuple(levels)))
    asked = {effort: Conversation([], instructions="Go", options=Options(effort=effort)) for effort in sent}
    assert {effort: validate(conversation, target).effort for effort, conversation in asked.items()} == sent
