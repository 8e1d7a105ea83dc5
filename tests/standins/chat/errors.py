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
}
GOOGLE_STATUSES = {401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


def http_error(dialect, trouble, prose=""):
    status, wording = ERRORS[trouble]
    message = f"{wording or OVERFLOW_WORDING[dialect]} {prose}".strip()
    body = {"error": _error(dialect, status, message, overflow=trouble is Trouble.OVERFLOW)}
    return HttpError(status, [body] if dialect == "gemini" else body)


def _error(dialect, status, message, overflow):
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
    kind = "invalid_request_error" if status < 500 else "api_error"
    return {"message": message, "type": kind, "param": None, "code": None}
