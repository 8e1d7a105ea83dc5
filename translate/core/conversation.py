"""The validated request, in the terms that all routes share.

Loops over a whole history test `type(item) is Call`, because a failing `isinstance` is slow on a struct.
"""

from typing import Literal, final

from msgspec import Struct

from translate.core.jsontext import Json

MADE_UP = -1
"""The `source` of an item that the gateway made or changed. Others give their index in the request's input."""

Role = Literal["system", "developer", "user", "assistant"]
SYSTEM_ROLES = ("system", "developer")
PDF = "application/pdf"

FAILED_CALL_NOTE = "[The tool call failed.]"


@final
class Image(Struct, frozen=True, gc=False):
    """An inline image."""

    media_type: str
    base64: str
    detail: str | None = None

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@final
class Document(Struct, frozen=True, gc=False):
    """An inline PDF. Only a model that takes one is given it; see `translate.stages.validate.documents`."""

    base64: str
    name: str = "document.pdf"

    @property
    def url(self) -> str:
        return f"data:{PDF};base64,{self.base64}"


Part = str | Image | Document


@final
class Message(Struct, frozen=True, gc=False):
    """Text, images and documents from one party."""

    role: Role
    parts: tuple[Part, ...]
    source: int = MADE_UP


@final
class Reasoning(Struct, frozen=True, gc=False):
    """A model's earlier reasoning."""

    summary: str
    sealed: str | None = None  # Opaque state that the upstream wants back; see `translate.upstreams.seal`.
    source: int = MADE_UP


@final
class Call(Struct, frozen=True, gc=False):
    """A tool call that the model made."""

    call_id: str
    name: str
    input: str  # JSON text for a function, and raw text for a custom tool.
    namespace: str | None = None
    custom: bool = False
    source: int = MADE_UP
    is_search: bool = False  # It asks the caller to search its deferred tools.


@final
class Result(Struct, frozen=True, gc=False):
    """What a tool call returned."""

    call_id: str
    parts: tuple[Part, ...]
    source: int = MADE_UP
    is_error: bool = False  # The tool failed, or the user refused the call.

    @property
    def marked_parts(self) -> tuple[Part, ...]:
        """The parts, for an upstream that has no flag for a failed call."""
        return (FAILED_CALL_NOTE, *self.parts) if self.is_error else self.parts


@final
class WebSearch(Struct, frozen=True, gc=False):
    """A search that an OpenAI model ran on its own side. Only a route that serves web search replays it."""

    source: int


@final
class Declaration(Struct, frozen=True, gc=False):
    """The place where tools were added in mid-thread, for the one route that can declare them there."""

    source: int


Item = Message | Reasoning | Call | Result | WebSearch | Declaration
ToolKey = tuple[str | None, str]


class Tool(Struct, frozen=True):
    """A tool that the caller offers to the model."""

    name: str
    description: str
    parameters: Json | None
    declaration: Json  # The tool as the caller wrote it.
    namespace: str | None = None
    namespace_description: str = ""
    custom: bool = False
    grammar: str | None = None

    @property
    def key(self) -> ToolKey:
        return self.namespace, self.name


class ToolSearch(Struct, frozen=True):
    """A search that the caller runs over the tools that it has not declared up front."""

    tool: Tool
    found: dict[ToolKey, Tool]  # These can be called, although they are not among the conversation's `tools`.
    dispatcher: Tool | None = None  # Found tools are called through it, unless the upstream can declare them in place.
    is_native: bool = False  # The upstream takes the search and its items as the caller wrote them.


class ToolChoice(Struct, frozen=True):
    """Whether the model may, must or must not call a tool."""

    mode: Literal["auto", "none", "required"] = "auto"
    only: tuple[ToolKey, ...] | None = None  # Narrows the choice to these tools.

    @property
    def forced_tool(self) -> ToolKey | None:
        return self.only[0] if self.mode == "required" and self.only and len(self.only) == 1 else None


class OutputFormat(Struct, frozen=True):
    """A request for an answer in JSON."""

    schema: Json | None = None  # Without a schema, any JSON object will do.
    name: str = "answer"
    strict: bool = False


class Options(Struct, frozen=True):
    """The caller's choices about how the model answers."""

    tool_choice: ToolChoice = ToolChoice()
    parallel_calls: bool = True
    effort: str | None = None
    summary: str | None = None
    tier: str | None = None
    output_format: OutputFormat | None = None
    verbosity: str | None = None
    max_output_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop_sequences: tuple[str, ...] = ()
    cache_key: str | None = None  # Requests that share it share a prefix, so a provider sends them to one cache.


class Original(Struct, frozen=True):
    """A Messages caller's request as it came, for an upstream that takes it in that form."""

    body: bytes | bytearray
    headers: dict[str, str]  # Those that name the protocol's version and betas.


class Conversation(Struct, frozen=True):
    """A request's history, tools, instructions and options."""

    items: list[Item]
    tools: dict[ToolKey, Tool] = {}
    instructions: str = ""
    options: Options = Options()
    search: ToolSearch | None = None  # Its own tool and its dispatcher are also in `tools`.
    original: Original | None = None  # If it is set, the upstream is sent this, and the rest serves the checks.

    @property
    def callable_tools(self) -> dict[ToolKey, Tool]:
        return self.search.found | self.tools if self.search else self.tools


def text_of(parts: tuple[Part, ...]) -> str:
    if len(parts) == 1 and isinstance(parts[0], str):
        return parts[0]
    return "\n\n".join(part for part in parts if isinstance(part, str) and part)


def images_of(parts: tuple[Part, ...]) -> list[Image]:
    return [part for part in parts if type(part) is Image]


def attachments_of(parts: tuple[Part, ...]) -> list[Image | Document]:
    return [part for part in parts if not isinstance(part, str)]


def is_blank(text: str) -> bool:
    return not text or text.isspace()


def is_from_model(item: Item) -> bool:
    return item.role == "assistant" if type(item) is Message else type(item) not in (Result, Declaration)


def split_system_prompt(conversation: Conversation) -> tuple[list[str], list[Item]]:
    """Return the texts of the system prompt, and the items that follow it.

    Only the leading messages join the prompt: hoisting a later one would rewrite the cached prefix.
    """
    texts = [conversation.instructions]
    for item in conversation.items:
        if not (isinstance(item, Message) and item.role in SYSTEM_ROLES):
            break
        texts.append(text_of(item.parts))
    return [text for text in texts if not is_blank(text)], conversation.items[len(texts) - 1 :]
