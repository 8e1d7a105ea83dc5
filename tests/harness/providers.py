"""The gateway.toml tables that point at stand-ins."""

from tests.standins.anthropic import OPUS
from tests.standins.chat import DIALECTS

QWEN = DIALECTS["vllm"].model
CLAUDE_MODEL = f"api/{OPUS}"
CHAT_MODEL = f"local/{QWEN}"
SEES_IMAGES = {"inputModalities": ["text", "image"]}


def both_providers(anthropic, chat, folder):
    """Return the providers of CLAUDE_MODEL and CHAT_MODEL."""
    local = chat_provider(chat, folder, modelMetadata={QWEN: dict(SEES_IMAGES)})
    return {"api": anthropic_provider(anthropic, folder), "local": local}


def anthropic_provider(standin, folder, **settings):
    return {"type": "anthropic-api", "baseUrl": standin.base_url, **key_setting(standin, folder), **settings}


def chat_provider(standin, folder, **settings):
    table = {"type": "chat-completions", "baseUrl": standin.base_url, **key_setting(standin, folder)}
    # The hosted services are known by their host names, which a stand-in lacks.
    dialect = {"dialect": standin.dialect} if standin.key else {}
    return table | dialect | settings


def key_setting(standin, folder):
    if standin.key is None:
        return {}
    file = folder / f"key-{standin.port}"
    file.write_text(f"{standin.key}\n")
    return {"apiKeyFile": str(file)}
