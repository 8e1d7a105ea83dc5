"""Which models can read a PDF. A caller gives all others a note in its place, as it reads the request."""

from translate.core.config import AnthropicApi, ChatCompletions, ResponsesApi
from translate.core.turn import Target
from translate.profiles.chat import dialect_of
from translate.profiles.hosts import service_of
from translate.profiles.messages_hosts import host_of

DOCUMENT_NOTE = "[A PDF is left out here, because this model cannot read one. Extract its text with a tool instead.]"

# A refused PDF would stay in the history and end the chat, so one goes only where it is known to be taken.
_RESPONSES_SERVICES_THAT_TAKE_FILES = ("openai", "azure", "openrouter")


def takes_documents(target: Target) -> bool:
    """Return whether a PDF may be sent to the model. Its pages are shown as images, so the model must take those."""
    if not target.info.takes_images:
        return False
    match provider := target.provider:
        case AnthropicApi():
            return (host := host_of(target)) is not None and host.serves_claude
        case ChatCompletions():
            return dialect_of(provider, target).takes_files
        case ResponsesApi():
            return service_of(provider) in _RESPONSES_SERVICES_THAT_TAKE_FILES
        case _:
            return False
