"""Every way in which a request can fail.

A failure is final or retryable. Codex repeats a retryable one five times, so a wrong choice here either
repeats a charge or gives up on a hiccup. Messages are our own and say what to do: an upstream's prose may
quote prompts or keys, so it never goes into a message.
"""

import enum
import math
from collections.abc import Callable

import msgspec

from translate.core.quoting import quoted


class Code(enum.StrEnum):
    """A kind of failure, with its HTTP status and whether it is final."""

    status: int
    final: bool

    def __new__(cls, value: str, status: int, final: bool) -> "Code":
        code = str.__new__(cls, value)
        code._value_, code.status, code.final = value, status, final
        return code

    # The request itself
    UNAUTHORIZED = "unauthorized", 401, True
    FORBIDDEN = "forbidden", 403, True
    INVALID_REQUEST = "invalid_request", 400, True
    UNSUPPORTED_INPUT = "unsupported_input", 400, True
    MODEL_NOT_FOUND = "model_not_found", 404, True
    CONTEXT_LENGTH_EXCEEDED = "context_length_exceeded", 400, True
    REQUEST_TOO_LARGE = "request_too_large", 413, True
    # The account and the CLIs
    LOGIN_REQUIRED = "login_required", 401, True
    CLI_UNAVAILABLE = "cli_unavailable", 424, True
    INSUFFICIENT_QUOTA = "insufficient_quota", 402, True
    USAGE_LIMIT_REACHED = "usage_limit_reached", 429, True
    SESSION_REFUSED = "session_refused", 409, True
    # The user's own limits
    DAILY_CAP_REACHED = "daily_cap_reached", 402, True
    CACHE_MISS_STOP = "cache_miss_stop", 402, True
    # The way to the upstream: a proxy, a captive portal, a certificate or an address
    NETWORK_BLOCKED = "network_blocked", 424, True
    # What the upstream or its model answered
    UPSTREAM_REJECTED = "upstream_rejected", 400, True
    INVALID_TOOL_CALL = "invalid_tool_call", 422, True
    OUTPUT_TRUNCATED = "output_truncated", 422, True
    CONTENT_REFUSED = "content_refused", 422, True
    INCOMPLETE_TURN = "incomplete_turn", 422, True
    # A fault of ours may come after the upstream has charged, so it is not retried.
    INTERNAL_ERROR = "internal_error", 500, True
    # Worth another attempt
    RATE_LIMIT_EXCEEDED = "rate_limit_exceeded", 429, False
    UPSTREAM_UNAVAILABLE = "upstream_unavailable", 503, False
    UPSTREAM_DISCONNECTED = "upstream_disconnected", 502, False
    UPSTREAM_TIMEOUT = "upstream_timeout", 504, False
    GATEWAY_BUSY = "gateway_busy", 503, False


class Failure(Exception):
    """The reason that a request failed, with a message for the user."""

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        retry_after: int | None = None,
        upstream_code: str | None = None,
        plain_http: bool = False,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retry_after = retry_after
        self.upstream_code = upstream_code  # It comes from a fixed list.
        self.plain_http = plain_http  # Asks for an HTTP error even when the caller streams.
        self.provider_words = ""  # For the caller alone, and only if the cause is unknown. They may hold a secret.

    def with_upstream_code(self, upstream_code: str | None) -> "Failure":
        self.upstream_code = upstream_code
        return self

    @property
    def codex_code(self) -> str:
        """The error code that Codex is given in a stream.

        `invalid_prompt` is the one code on which Codex both stops and shows the message.
        """
        if self.code.final and self.code is not Code.CONTEXT_LENGTH_EXCEEDED:
            return "invalid_prompt"
        return self.code.value


Verdict = Callable[[], Failure]
"""A function that makes a failure. Tables contain these, because an exception must be new for each raise."""


def invalid(message: str) -> Failure:
    return Failure(Code.INVALID_REQUEST, message)


def unsupported(message: str) -> Failure:
    return Failure(Code.UNSUPPORTED_INPUT, message)


def bad_call(problem: str) -> Failure:
    return Failure(Code.INVALID_TOOL_CALL, f"The model {problem}. Ask again, or pick another model.")


def overflow() -> Failure:
    message = "The conversation is too large for this model. Compact it, or start a new chat."
    return Failure(Code.CONTEXT_LENGTH_EXCEEDED, message)


def throttled(wait_seconds: float | None = None) -> Failure:
    """Return the failure for a rate limit. Codex reads the wait from the words "try again in Ns"."""
    wait = None if wait_seconds is None else math.ceil(wait_seconds)
    advice = "try again shortly" if wait is None else f"try again in {wait}s"
    return Failure(Code.RATE_LIMIT_EXCEEDED, f"The provider is throttling requests; {advice}.", retry_after=wait)


def out_of_credit() -> Failure:
    message = "The provider reports that the credit or spending limit is used up. Check its billing settings."
    return Failure(Code.INSUFFICIENT_QUOTA, message)


def allowance_spent() -> Failure:
    message = "The account has reached a usage limit of its plan. Wait for the reset, or pick another model."
    return Failure(Code.USAGE_LIMIT_REACHED, message)


def daily_cap_reached(spent: str, cap: str, *, is_extra_usage: bool) -> Failure:
    plan = " This plan is on paid extra usage, which counts until its limit resets." if is_extra_usage else ""
    return Failure(
        Code.DAILY_CAP_REACHED,
        f"Today's billed requests come to {spent}, which reaches your daily cap of {cap}, so this one was not sent."
        f"{plan} To go on, raise dailyDollars under [limits] in gateway.toml (no restart is needed), pick a model "
        "that is not billed, or wait until midnight.",
    )


def keeps_missing_cache(misses: int, tokens: int) -> Failure:
    return Failure(
        Code.CACHE_MISS_STOP,
        f"This chat missed the prompt cache {misses} times in a row, the last time on {tokens:,} tokens, so this "
        "request was not sent. `gateway usage` shows the causes. To go on, run /compact, pick another model, start a "
        "new chat, or remove stopOnCacheMisses under [limits] in gateway.toml (no restart is needed).",
    )


def over_token_rate() -> Failure:
    return Failure(
        Code.USAGE_LIMIT_REACHED,
        "This one request is larger than the account's tokens-per-minute limit, so waiting cannot help. "
        "Raise that limit with the provider, or pick another model.",
    )


def key_refused() -> Failure:
    return Failure(Code.LOGIN_REQUIRED, "The provider refused the API key. Check the key; `gateway doctor` tests it.")


def access_denied() -> Failure:
    message = "The provider denied access. Check that this account may use this model."
    return Failure(Code.UPSTREAM_REJECTED, message)


def unknown_upstream_model() -> Failure:
    message = "The provider has no such model or endpoint. Check `gateway models` and the provider's baseUrl."
    return Failure(Code.MODEL_NOT_FOUND, message)


def rejected() -> Failure:
    message = (
        "The provider rejected the request. Try another model or effort; `gateway explain --last` shows what was sent."
    )
    return Failure(Code.UPSTREAM_REJECTED, message)


def template_fault() -> Failure:
    message = "The server's chat template failed on this conversation. Check its template and tool-calling flags."
    return Failure(Code.UPSTREAM_REJECTED, message)


def no_tool_support() -> Failure:
    return Failure(
        Code.UPSTREAM_REJECTED,
        "This model or server is not set up for tool calls. Pick another model, or start vLLM with "
        "--enable-auto-tool-choice and --tool-call-parser, or llama.cpp with --jinja.",
    )


def no_image_support() -> Failure:
    message = "This model or server does not take images. Pick a model that does, or start a chat without them."
    return Failure(Code.UPSTREAM_REJECTED, message)


def image_refused() -> Failure:
    message = "The provider refused an image in this chat. Compact the chat, or pick another model."
    return Failure(Code.UPSTREAM_REJECTED, message)


def no_such_effort() -> Failure:
    message = "This model does not support thinking, or not at this reasoning effort. Pick another effort or model."
    return Failure(Code.UPSTREAM_REJECTED, message)


def required_call_missing() -> Failure:
    return bad_call("did not make the tool call that was required")


def malformed_call() -> Failure:
    """Return the failure for a call that the provider could not parse. The model's next attempt is usually sound."""
    return Failure(Code.UPSTREAM_DISCONNECTED, "The model wrote a malformed tool call, which was dropped; retry.")


def shutting_down() -> Failure:
    return Failure(Code.GATEWAY_BUSY, "The gateway is shutting down; retry shortly.")


def unavailable() -> Failure:
    return Failure(Code.UPSTREAM_UNAVAILABLE, "The provider is overloaded or failing; retry shortly.")


def unreachable(provider_id: str) -> Failure:
    advice = "Check that it is running, and its baseUrl, network and proxy."
    return Failure(Code.UPSTREAM_UNAVAILABLE, f"The provider {quoted(provider_id)} could not be reached. {advice}")


def disconnected() -> Failure:
    return Failure(Code.UPSTREAM_DISCONNECTED, "The provider's answer broke off before its end; retry.")


def garbled() -> Failure:
    return Failure(Code.UPSTREAM_DISCONNECTED, "The provider sent an answer that could not be read; retry.")


def silent(seconds: float) -> Failure:
    message = f"The provider sent nothing for {seconds:g} seconds. Retry, or raise upstreamSilenceSeconds."
    return Failure(Code.UPSTREAM_TIMEOUT, message)


def truncated() -> Failure:
    message = "The model reached its output limit before it finished. Ask for a smaller step, or lower the effort."
    return Failure(Code.OUTPUT_TRUNCATED, message)


def refused() -> Failure:
    message = "The provider declined to answer under its content policy. Rephrase the request, or pick another model."
    return Failure(Code.CONTENT_REFUSED, message)


def incomplete() -> Failure:
    return Failure(Code.INCOMPLETE_TURN, "The model stopped without finishing its turn. Ask it to go on.")


def busy() -> Failure:
    message = "The gateway is at its limit of requests in progress; retry shortly."
    return Failure(Code.GATEWAY_BUSY, message, retry_after=1, plain_http=True)


def internal() -> Failure:
    return Failure(Code.INTERNAL_ERROR, "The gateway hit a fault of its own. Its server.log says where.")


def unreadable(problem: str) -> Failure:
    return Failure(Code.INVALID_REQUEST, f"The request body {problem}.", plain_http=True)


def describe_unreadable(error: Exception) -> Failure:
    match error:
        case RecursionError():
            return unreadable("is nested too deeply")
        case msgspec.ValidationError() if str(error).startswith("Expected"):
            return unreadable("is not a JSON object")
        case _:
            return unreadable(f"is not valid JSON: {error}")


def too_large() -> Failure:
    message = "The request is over the limit of 64 MiB or 1.5 million JSON values. Compact the chat or drop images."
    return Failure(Code.REQUEST_TOO_LARGE, message, plain_http=True)
