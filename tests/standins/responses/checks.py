"""Everything for which a Responses server answers 400."""

import json

from tests.standins.base import require
from tests.standins.responses.flavours import API, DEFAULT_ACCOUNT, FLAVOURS, PLAIN, PLAN
from tests.standins.responses.items import check_items, image_urls
from tests.standins.responses.models import MODELS
from tests.standins.responses.tools import check_tools
from tests.standins.script import Trouble

TIERS = ("auto", "default", "flex", "scale", "priority", "ultrafast")
SUMMARIES = ("auto", "concise", "detailed")


def check_request(body, flavour=API, *, models=None, account=DEFAULT_ACCOUNT):
    """Raise Refusal where a server of this flavour would refuse."""
    models = MODELS[flavour] if models is None else models
    require(body.get("model") in models, f"model {body.get('model')}", Trouble.UNKNOWN_MODEL)
    model = models[body["model"]]
    _check_fields(body, flavour)
    _check_reasoning_options(body.get("reasoning") or {}, model, flavour)
    _check_text_options(body.get("text") or {})
    check_tools(body, flavour)
    if isinstance(body["input"], list):
        check_items(body, flavour, account)
    require(len(prompt_of(body)) // 4 <= model.window, "the input is too long", Trouble.OVERFLOW)


def prompt_of(body):
    """Return the text by which the context is measured and cached. An image counts little, whatever its bytes."""
    prompt = json.dumps([body.get("tools"), body.get("instructions"), body["input"]])
    for url in image_urls(body):
        prompt = prompt.replace(url, url[-64:])
    return prompt


def _check_fields(body, flavour):
    known = FLAVOURS[flavour].fields
    unknown = sorted(set(body) - known) if known else []
    require(not unknown, f"Unsupported parameter: {unknown}")
    require(isinstance(body.get("input"), list if flavour == PLAN else list | str), "input must be a list")
    require(body["input"] or body.get("instructions"), "Missing required parameter: input")
    # The ordinary API would take the default, and keep the user's conversation.
    require(flavour == PLAIN or body.get("store") is False, "store must be set to false")
    require(flavour != PLAN or body.get("stream") is True, "stream must be set to true")
    require(len(body.get("prompt_cache_key") or "") <= 64, "prompt_cache_key: string too long")
    require(flavour == PLAIN or (body.get("service_tier") or "auto") in TIERS, "service_tier: invalid value")


def _check_reasoning_options(reasoning, model, flavour):
    require(reasoning.get("effort") in (None, *model.efforts), f"Unsupported effort {reasoning.get('effort')}")
    require(reasoning.get("summary") in (None, *SUMMARIES), "reasoning.summary: invalid value")
    require(reasoning.get("context") in (None, "auto", "current_turn", "all_turns"), "reasoning.context: invalid value")
    require(flavour == PLAIN or set(reasoning) <= {"effort", "summary", "context"}, "reasoning: Unknown parameter")


def _check_text_options(text):
    require(text.get("verbosity") in (None, "low", "medium", "high"), "text.verbosity: invalid value")
    output_format = text.get("format") or {"type": "text"}
    require(output_format["type"] in ("text", "json_object", "json_schema"), "text.format.type: invalid value")
    if output_format["type"] == "json_schema":
        require({"name", "schema"} <= set(output_format), "text.format: Missing required parameter")
