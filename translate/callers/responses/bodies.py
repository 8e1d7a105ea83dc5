"""The JSON objects of an answer: the response, its usage and its errors."""

from msgspec import Raw

from translate.core import jsontext
from translate.core.events import Usage
from translate.core.failures import Code, Failure
from translate.core.jsontext import Json
from translate.wire import responses as wire
from translate.wire.http import HttpResponse, error_response

_FUNCTION_DEFAULTS = {"description": None, "parameters": None, "strict": None}


def response_in_progress(request: wire.Request, response_id: str, created_at: int) -> Json:
    """Return the response object as it is before any output.

    Strict clients want every one of these keys, with null where there is no value.
    """
    reasoning, text = request.reasoning or wire.Reasoning(), request.text or wire.Text()
    tools = [_FUNCTION_DEFAULTS | tool if tool.get("type") == "function" else tool for tool in request.tools or []]
    return {
        "id": response_id,
        "object": "response",
        "created_at": created_at,
        "completed_at": None,
        "status": "in_progress",
        "model": request.model,
        "output": [],
        "error": None,
        "incomplete_details": None,
        "usage": None,
        "service_tier": "auto",
        "instructions": request.instructions,
        "tools": Raw(jsontext.encode(tools)),  # Encoded once, for every event that repeats the response.
        "tool_choice": _echo_choice(request.tool_choice),
        "parallel_tool_calls": request.parallel_tool_calls is not False,
        "reasoning": {
            "effort": reasoning.effort,
            "summary": None if reasoning.summary == "none" else reasoning.summary,
        },
        "text": {"format": _echo_format(text.format)},
        "temperature": 1 if request.temperature is None else request.temperature,
        "top_p": 1 if request.top_p is None else request.top_p,
        "max_output_tokens": request.max_output_tokens,
        "metadata": Raw(jsontext.encode(request.metadata or {})),
        "prompt_cache_key": request.prompt_cache_key,
        "previous_response_id": None,
        "safety_identifier": None,
        "max_tool_calls": None,
        "presence_penalty": 0,
        "frequency_penalty": 0,
        "top_logprobs": 0,
        "truncation": "disabled",
        "store": False,
        "background": False,
    }


def usage_object(usage: Usage) -> Json:
    """Return the usage in the shape of the Responses API.

    Codex repeats a request whose usage it cannot parse, so every count is always there.
    """
    return {
        "input_tokens": usage.input_tokens,
        "input_tokens_details": {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens},
        "output_tokens": usage.output_tokens,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }


def stream_error(failure: Failure) -> Json:
    return {"type": failure.code.value, "code": failure.codex_code, "message": failure.message}


def http_error(failure: Failure, *, accepts_stream: bool = False) -> HttpResponse:
    """Return a failure as a plain HTTP error. Codex retries a 413 in vain, but compacts after an overflow."""
    code = failure.code
    if code is Code.REQUEST_TOO_LARGE and accepts_stream:
        code = Code.CONTEXT_LENGTH_EXCEEDED
    error = {"type": code.value, "code": code.value, "message": failure.message, "param": None}
    return error_response(failure, code.status, jsontext.encode({"error": error}))


def _echo_choice(choice: str | wire.ToolChoice | None) -> str | Json:
    if not isinstance(choice, wire.ToolChoice):
        return choice or "auto"
    if choice.type == "allowed_tools":
        entries = [{"type": entry.type, "name": entry.name} for entry in choice.tools]
        return {"type": choice.type, "mode": choice.mode, "tools": entries}
    return {"type": choice.type, "name": choice.name}


def _echo_format(wanted: wire.Format | None) -> Json:
    if wanted is None or wanted.type != "json_schema":
        return {"type": wanted.type if wanted else "text"}
    echo = {"name": wanted.name or "answer", "description": None, "schema": None, "strict": bool(wanted.strict)}
    return {"type": wanted.type, **echo}
