"""Chat Completions, as vLLM, llama.cpp, Ollama, LM Studio, DeepSeek, OpenRouter and Gemini serve it."""
