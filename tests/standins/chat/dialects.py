"""How the servers differ, and how each lists its models."""

from dataclasses import dataclass

WINDOW = 131_072


@dataclass(frozen=True)
class Dialect:
    model: str
    reasoning_field: str | None
    base_path: str = "/v1"
    hosted: bool = False  # Needs a key.
    whole_calls: bool = False  # A call comes in one chunk, under index 0 or none, and the finish reason is "stop".
    reports_cache: bool = True


DIALECTS = {
    "vllm": Dialect("Qwen/Qwen3-Coder", "reasoning"),
    "llamacpp": Dialect("qwen3-coder.gguf", "reasoning_content"),
    "ollama": Dialect("qwen3:30b", "reasoning", whole_calls=True, reports_cache=False),
    "lmstudio": Dialect("qwen/qwen3-30b", "reasoning_content", reports_cache=False),
    "deepseek": Dialect("deepseek-v4", "reasoning_content", hosted=True),
    "openrouter": Dialect("vendor/signed-model", "reasoning", base_path="/api/v1", hosted=True),
    "gemini": Dialect(
        "gemini-3-pro", None, base_path="/v1beta/openai", hosted=True, whole_calls=True, reports_cache=False
    ),
}


def listings(dialect, models, window):
    """Return the JSON at each path that tells about models."""
    rows = [{"id": model, "object": "model", **_listed_details(dialect, model, window)} for model in models]
    pages = {f"{DIALECTS[dialect].base_path}/models": {"object": "list", "data": rows}}
    if dialect == "ollama":
        pages["/api/ps"] = {"models": [{"name": model, "model": model, "context_length": window} for model in models]}
    if dialect == "lmstudio":
        pages["/api/v1/models"] = {"models": [_lmstudio_details(model, window) for model in models]}
    return pages


def _listed_details(dialect, model, window):
    return {
        "vllm": {"owned_by": "vllm", "max_model_len": window},
        "llamacpp": {"owned_by": "llamacpp", "meta": {"n_ctx": window, "n_ctx_train": window * 2}},
        "ollama": {"owned_by": "library"},
        "lmstudio": {"owned_by": "organization_owner"},
        "deepseek": {
            "owned_by": "deepseek",
            "context_window": window,
            "max_output_tokens": 32_768,
            "input_modalities": ["text"],
            "effort": {"supported_levels": ["low", "high", "max"]},
        },
        "openrouter": {
            "name": "Signed Model",
            "context_length": window,
            "top_provider": {"max_completion_tokens": 32_768},
            "architecture": {"input_modalities": ["text", "image", "file"]},
            "supported_parameters": ["tools", "tool_choice", "reasoning", "response_format"],
        },
        "gemini": {"id": f"models/{model}", "owned_by": "google"},
    }[dialect]


def _lmstudio_details(model, window):
    loaded = [{"id": model, "config": {"context_length": window}}]
    return {"type": "llm", "key": model, "max_context_length": window * 2, "loaded_instances": loaded}
