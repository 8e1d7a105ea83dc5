"""The advice that commands print when a model, a provider or Codex is not found."""

from collections.abc import Iterable

from translate.core.quoting import quoted

NOTHING_FOUND = """No model was found. Do one of these, then try again:
  - sign in to Claude Code (`claude auth login`) or to the Copilot CLI (`copilot login`)
  - set an API key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY
  - start Ollama, LM Studio, vLLM, llama.cpp or SGLang on its usual port, with a model that can use tools
  - run `gateway add` to see every provider and its key variable, and the ChatGPT plan"""

NO_CODEX = "Codex is not on PATH. Install it with `npm install -g @openai/codex`, then try again."


def no_such_provider(provider_id: str, known: Iterable[str]) -> str:
    return f"There is no provider {quoted(provider_id)}. There are: {', '.join(known) or 'none'}."
