"""Each server's error bodies."""

from tests.standins.script import HttpError, Trouble

ERRORS = {
    Trouble.OVERFLOW: (400, None),
    Trouble.TOO_LARGE: (413, "Request entity too large."),
    Trouble.THROTTLE: (429, "Too many requests."),
    Trouble.OUTAGE: (503, "Service unavailable."),
    Trouble.BAD_KEY: (401, "Invalid API key."),
    Trouble.NO_CREDIT: (402, "Insufficient balance."),
    Trouble.UNKNOWN_MODEL: (404, "The model does not exist."),
    Trouble.REJECTED: (400, "Invalid request."),
}
OVERFLOW_WORDING = {
    "vllm": "This model's maximum context length is 131072 tokens.",
    "llamacpp": "The request exceeds the available context size.",
    "ollama": "The input length exceeds the context length.",
    "lmstudio": "Trying to keep the first 140000 tokens when context overflows.",
    "deepseek": "This model's maximum context length is 131072 tokens.",
    "openrouter": "Provider returned error.",
    "gemini": "The input token count (140000) exceeds the maximum number of tokens allowed (131072).",
    "mistral": "Prompt contains 140000 tokens, too large for model with 131072 maximum context length",
    "moonshot": "Invalid request: Your request exceeded model token limit: 131072",
    "zai": "Prompt exceeds max length",
    "qwen": "Range of input length should be [1, 131072]",
}
# Where a service departs from ERRORS: its status, its words, and the code or type that goes with them.
OWN_ERRORS = {
    ("moonshot", Trouble.NO_CREDIT): (
        429,
        "Your account is suspended due to insufficient balance",
        "exceeded_current_quota_error",
    ),
    ("moonshot", Trouble.THROTTLE): (429, "The engine is currently overloaded", "engine_overloaded_error"),
    ("zai", Trouble.OVERFLOW): (400, None, "1261"),
    ("zai", Trouble.NO_CREDIT): (429, "Insufficient balance or no resource package. Please recharge.", "1113"),
    ("zai", Trouble.THROTTLE): (429, "High concurrency usage of this API.", "1302"),
    ("qwen", Trouble.OVERFLOW): (400, None, "invalid_parameter_error"),
    ("qwen", Trouble.NO_CREDIT): (
        400,
        "Access denied, please make sure your account is in good standing.",
        "Arrearage",
    ),
    ("qwen", Trouble.THROTTLE): (
        429,
        "Allocated quota exceeded, please increase your quota limit.",
        "insufficient_quota",
    ),
    ("mistral", Trouble.REJECTED): (422, "Invalid request.", None),
}
GOOGLE_STATUSES = {401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


def http_error(dialect, trouble, prose=""):
    status, wording, code = OWN_ERRORS.get((dialect, trouble), (*ERRORS[trouble], None))
    message = f"{wording or OVERFLOW_WORDING[dialect]} {prose}".strip()
    error = _error(dialect, status, message, code, overflow=trouble is Trouble.OVERFLOW)
    body = {"object": "error", **error} if dialect == "mistral" else {"error": error}
    return HttpError(status, [body] if dialect == "gemini" else body)


def _error(dialect, status, message, code, overflow):
    match dialect:
        case "vllm":
            kind = "BadRequestError" if status < 500 else "InternalServerError"
            return {"message": message, "type": kind, "param": None, "code": status}
        case "llamacpp" if overflow:
            sizes = {"n_prompt_tokens": 140_000, "n_ctx": 131_072}
            return {"code": status, "message": message, "type": "exceed_context_size_error", **sizes}
        case "llamacpp":
            kind = "invalid_request_error" if status < 500 else "unavailable_error"
            return {"code": status, "message": message, "type": kind}
        case "lmstudio":
            return message
        case "openrouter":
            metadata = {"raw": message} | ({"error_type": "context_length_exceeded"} if overflow else {})
            return {"code": status, "message": message, "metadata": metadata}
        case "gemini":
            return {"code": status, "message": message, "status": GOOGLE_STATUSES.get(status, "INVALID_ARGUMENT")}
        case "moonshot" if code:
            return {"message": message, "type": code}
        case "zai":
            return {"code": code or str(status), "message": message}
        case "qwen" if code:
            return {"message": message, "type": code, "param": None, "code": code}
    kind = "invalid_request_error" if status < 500 else "api_error"
    return {"message": message, "type": kind, "param": None, "code": None}
