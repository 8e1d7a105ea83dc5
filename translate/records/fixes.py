"""What to do about each kind of failure, as `gateway doctor` and the usage page say it."""

from translate.core.failures import Code

FAILURE_FIXES: dict[str, str] = {
    Code.MODEL_NOT_FOUND: "Use a name from `gateway models`. Map those that Codex picks itself under [aliases].",
    Code.LOGIN_REQUIRED: "Sign in with `gateway login ID`, or store a new key with `gateway add ID`.",
    Code.CLI_UNAVAILABLE: "Install the provider's CLI, or set its `command` in gateway.toml.",
    Code.INSUFFICIENT_QUOTA: "Check the provider's billing settings.",
    Code.USAGE_LIMIT_REACHED: "Use another model until the limit resets. `gateway status` says when.",
    Code.DAILY_CAP_REACHED: "Raise dailyDollars under [limits], or use a model that is not billed until midnight.",
    Code.CACHE_MISS_STOP: "Compact the chat or start a new one. `gateway usage` shows why the cache was missed.",
    Code.RATE_LIMIT_EXCEEDED: "Codex waits and retries. If it keeps happening, run fewer chats at once.",
    Code.CONTEXT_LENGTH_EXCEEDED: "Set the model's true contextWindow under modelMetadata, so Codex compacts in time.",
    Code.REQUEST_TOO_LARGE: "Give a local model a larger context window. Otherwise compact the chat or drop images.",
    Code.SESSION_REFUSED: "Close some chats, or raise `max` in the provider's session settings.",
    Code.UNSUPPORTED_INPUT: "Check the model's inputModalities in `gateway models`.",
    Code.INVALID_REQUEST: "Pick the model and its effort again in /model. Codex showed the exact reason.",
    Code.NETWORK_BLOCKED: "Check the proxy and certificate variables, and whether the network has a sign-in page.",
    Code.UPSTREAM_REJECTED: "Try another model or effort. `gateway explain` shows what is sent.",
    Code.INVALID_TOOL_CALL: "Pick a model that is better at calling tools.",
    Code.OUTPUT_TRUNCATED: "Ask for smaller steps, or lower the effort.",
    Code.UPSTREAM_TIMEOUT: "Raise upstreamSilenceSeconds if the model is just slow.",
    Code.UPSTREAM_UNAVAILABLE: "Check the network and the provider's status page.",
    Code.UPSTREAM_DISCONNECTED: "Check the network, and any proxy that ends long connections.",
    Code.GATEWAY_BUSY: "Raise maxConcurrentRequests, unless the server was just being stopped.",
    Code.INTERNAL_ERROR: "Please report this, with the end of server.log.",
}
GENERAL_FIX = "Ask again, or pick another model."
