"""The advice that commands print when no model or no Codex is found."""

NOTHING_FOUND = """No model was found. Do one of these, then try again:
  - sign in to Claude Code (`claude auth login`) or to the Copilot CLI (`copilot login`)
  - set an API key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY
  - start Ollama, LM Studio, vLLM or llama.cpp on its usual port
  - run `gateway add` for any other provider, or for a ChatGPT plan"""

NO_CODEX = "Codex is not on PATH. Install it with `npm install -g @openai/codex`, then try again."
