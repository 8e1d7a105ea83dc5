"""A Messages caller's request, passed on with only what has to change."""

import msgspec
from msgspec.structs import replace

from translate.core import jsontext
from translate.core.config import AnthropicApi
from translate.core.conversation import Original
from translate.core.failures import describe_unreadable
from translate.core.jsontext import Json
from translate.core.turn import Turn
from translate.profiles.messages_hosts import Host, can_stop_thinking, takes_thinking_budget
from translate.upstreams import prompted
from translate.upstreams.anthropic import render
from translate.upstreams.anthropic.budgets import effort_to_send, max_tokens_for, thinking_for
from translate.upstreams.anthropic.forwarded_history import ForwardedHistory, add_user_text, blocks_of
from translate.upstreams.anthropic.relay import RelayReader
from translate.upstreams.anthropic.signatures import Signatures
from translate.upstreams.credentials import Access
from translate.upstreams.exchange import Exchange
from translate.upstreams.seal import Seal
from translate.wire.anthropic import BILLING_LINE

# They hold a device's id and local paths, and mean nothing to another vendor.
_FOR_ANTHROPIC_ALONE = ("metadata", "safeguards")

_fields = msgspec.json.Decoder(Json)


def forward(original: Original, turn: Turn, provider: AnthropicApi, host: Host, access: Access) -> Exchange:
    try:
        given = jsontext.decode(_fields, original.body)
    except jsontext.UNREADABLE as error:  # The caller skips the fields that it does not know.
        raise describe_unreadable(error) from None
    options, target = turn.conversation.options, turn.target
    signatures = Signatures(None if host.is_anthropic else Seal(provider.route, provider.base_url, access.account))
    messages = ForwardedHistory(target, host, signatures).fitted(given["messages"])
    is_native = host.serves_claude or target.info.structured_output
    if format_prompt := None if is_native else prompted.output_format(options.output_format):
        add_user_text(messages, [{"type": "text", "text": format_prompt}])
    max_tokens = max_tokens_for(replace(options, max_output_tokens=given.get("max_tokens")), target)
    changed = {
        "model": target.model,
        "stream": True,
        "max_tokens": max_tokens,
        "thinking": _thinking(given.get("thinking"), turn, max_tokens),
        "output_config": _output_config(given.get("output_config") or {}, turn, keeps_format=not format_prompt),
        "messages": messages,
        **({} if host.leads_to_anthropic else _for_another_vendor(given)),
        **({} if host.runs_hosted_tools else _without_hosted_tools(given)),
    }
    return Exchange(
        url=f"{provider.base_url}/messages",
        headers=render.headers(access) | original.headers,
        body=jsontext.encode({key: value for key, value in (given | changed).items() if value is not None}),
        reader=RelayReader(signatures, keeps_stop_reasons=host.serves_claude),
        toolbox=None,
        prompted_json=format_prompt is not None,
    )


def _thinking(wanted: Json | None, turn: Turn, max_tokens: int) -> Json | None:
    """Return the caller's own setting, unless the model is known to refuse it. An alias hides that from the caller."""
    target = turn.target
    match wanted, target.info.thinking:
        case {"type": "disabled"}, _ if not can_stop_thinking(target.model):
            return None
        case {"type": "enabled"}, "adaptive" if not takes_thinking_budget(target.model):
            pass
        case {"type": "enabled", "budget_tokens": int(budget)}, _ if budget >= max_tokens:
            pass
        case ({"type": "adaptive"}, "budget") | ({"type": "adaptive" | "enabled"}, "none"):
            pass
        case _:
            return wanted
    return thinking_for(target, turn.conversation.options.effort, max_tokens)


def _output_config(wanted: Json, turn: Turn, *, keeps_format: bool) -> Json | None:
    levels, config = turn.target.info.reasoning_efforts, dict(wanted)
    if "effort" in config and levels is not None and config["effort"] not in levels:
        config["effort"] = effort_to_send(turn.conversation.options)
    if not keeps_format:
        del config["format"]
    return {key: value for key, value in config.items() if value is not None} or None


def _for_another_vendor(given: Json) -> Json:
    system = [block | {"text": BILLING_LINE.sub("", block["text"])} for block in blocks_of(given.get("system") or "")]
    return dict.fromkeys(_FOR_ANTHROPIC_ALONE) | {"system": [block for block in system if block["text"]] or None}


def _without_hosted_tools(given: Json) -> Json:
    return {"tools": [tool for tool in given.get("tools") or () if tool.get("type") in (None, "custom")] or None}
