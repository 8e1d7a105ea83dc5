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
    always_reports_usage: bool = False  # Usage comes without `stream_options`.
    usage_with_finish: bool = False  # Usage is in the finish chunk, and not in one of its own.
    lists_content: bool = False  # Thinking comes, and returns, as a part of a `content` list.
    takes_markers: bool = False  # A content part may have `cache_control`.
    efforts: tuple[str, ...] | None = None  # The only ones that `model` takes. None stands for any.
    lists_models: bool = True
    lists_window: bool = True


DIALECTS = {
    "vllm": Dialect("Qwen/Qwen3-Coder", "reasoning"),
    "llamacpp": Dialect("qwen3-coder.gguf", "reasoning_content"),
    "ollama": Dialect("qwen3:30b", "reasoning", whole_calls=True, reports_cache=False),
    "lmstudio": Dialect("qwen/qwen3-30b", "reasoning_content", reports_cache=False),
    "deepseek": Dialect("deepseek-v4", "reasoning_content", hosted=True),
    "openrouter": Dialect(
        "vendor/signed-model",
        "reasoning",
        base_path="/api/v1",
        hosted=True,
        always_reports_usage=True,
        takes_markers=True,
        efforts=("xhigh", "high", "medium", "low"),
    ),
    "gemini": Dialect(
        "gemini-3.1-pro-preview",
        None,
        base_path="/v1beta/openai",
        hosted=True,
        whole_calls=True,
        reports_cache=False,
        lists_window=False,
    ),
    "mistral": Dialect(
        "mistral-medium-latest",
        None,
        hosted=True,
        always_reports_usage=True,
        usage_with_finish=True,
        lists_content=True,
        efforts=("none", "high"),
    ),
    "moonshot": Dialect("kimi-k3", "reasoning_content", hosted=True, efforts=("low", "high", "max")),
    "zai": Dialect(
        "glm-5.3",
        "reasoning_content",
        base_path="/api/paas/v4",
        hosted=True,
        usage_with_finish=True,
        lists_window=False,
    ),
    "qwen": Dialect(
        "qwen3.7-plus",
        "reasoning_content",
        base_path="/compatible-mode/v1",
        hosted=True,
        takes_markers=True,
        lists_models=False,
        lists_window=False,
    ),
}


def listings(dialect, models, window):
    """Return the JSON at each path that tells about models."""
    if not DIALECTS[dialect].lists_models:
        return {}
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
            "reasoning": {
                "supported_efforts": DIALECTS["openrouter"].efforts,
                "default_effort": "medium",
                "mandatory": True,
            },
        },
        "gemini": {"id": f"models/{model}", "owned_by": "google"},
        "mistral": {
            "owned_by": "mistralai",
            "max_context_length": window,
            "reasoning_efforts": DIALECTS["mistral"].efforts,
            "aliases": [],
            "capabilities": {"completion_chat": True, "function_calling": True, "vision": True},
        },
        "moonshot": {
            "owned_by": "moonshot",
            "context_length": window,
            "supports_image_in": True,
            "supports_reasoning": True,
        },
        "zai": {"owned_by": "z-ai"},
    }[dialect]


def _lmstudio_details(model, window):
    loaded = [{"id": model, "config": {"context_length": window}}]
    return {"type": "llm", "key": model, "max_context_length": window * 2, "loaded_instances": loaded}
