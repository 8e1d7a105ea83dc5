"""Input items, from the wire to the conversation.

Codex replays a refused item for ever. So an item is refused only in the newest input, where the user can
still act on the message. Once a user message follows it, a fixed note stands in its place.
"""

import re

from translate.callers.dispatch import search_input
from translate.callers.replayed import UNREADABLE_IMAGE, UNWANTED_IMAGE, left_out
from translate.callers.responses.tool_search import result_text
from translate.core import failures, jsontext
from translate.core.conversation import (
    MADE_UP,
    Call,
    Declaration,
    Item,
    Message,
    Part,
    Reasoning,
    Result,
    Role,
    ToolSearch,
    WebSearch,
    text_of,
)
from translate.core.failures import Code, Failure
from translate.core.quoting import quoted
from translate.stages.validate.request import read_image
from translate.wire import responses as wire
from translate.wire.responses_tools import TOOL_SEARCH, namespace_of

_ROLES: dict[str | None, Role] = {
    "user": "user",
    "assistant": "assistant",
    "developer": "developer",
    "system": "system",
}
_TEXT_PARTS = {"input_text", "output_text", "text", "summary_text", "reasoning_text"}
_CIPHERTEXT_PREFIX = "gAAAAA"

# Codex answers a sub-agent's unknown model with a list of every provider's models, and a model would try one of them.
_OFFER_OF_MODELS = re.compile(r"Unknown model `.{0,256}` for spawn_agent\. Available models: ")
_ONLY_IF_ASKED = (
    "\n\nEach prefix is a separate provider, which would get this chat's text and bill the user. "
    "Name a model only if the user asked for it. Otherwise leave `model` out."
)


class ItemReader:
    """Converts a request's input items to the items of a conversation."""

    def __init__(
        self, *, text_only: str | None, keeps_searches: bool, keeps_declarations: bool, search: ToolSearch | None
    ) -> None:
        self._text_only = text_only  # The message with which images are refused, if they are.
        self._keeps_searches = keeps_searches
        self._keeps_declarations = keeps_declarations
        self._search = search
        self._newest_start = 0
        self._index = 0
        self._source = 0

    def read(self, wire_items: list[wire.Item]) -> list[Item]:
        self._newest_start = wire.newest_input_start(wire_items)
        items: list[Item] = []
        for index, wire_item in enumerate(wire_items):
            self._index = self._source = index
            if wire_item.type == "tool_search_output" and _ran_in_caller(wire_item):
                items.append(Result(wire_item.call_id or "", (result_text(wire_item, self._search),), index))
            if (item := self._item(wire_item)) is not None:
                items.append(item)
        return items

    def _item(self, item: wire.Item) -> Item | None:
        match _type_of(item):
            case "message":
                return self._message(item)
            case "function_call":
                return self._call(item, item.arguments, custom=False)
            case "function_call_output" | "custom_tool_call_output":
                return self._result(item)
            case "reasoning":
                summary = _readable(item.summary) or _readable(item.content)
                return Reasoning(summary, item.encrypted_content, self._source)
            case "custom_tool_call":
                return self._call(item, item.input, custom=True)
            case "agent_message":
                sender = item.author if isinstance(item.author, str) else "another agent"
                return Message("user", (f"[Message from {sender}]", *self._parts(item.content)))
            case "web_search_call":
                return WebSearch(self._source) if self._keeps_searches else None
            case "additional_tools" | "tool_search_output":
                return Declaration(self._source) if self._keeps_declarations else None
            case "item_reference":  # A note in its place would silently drop what the model has said.
                raise failures.unsupported(
                    "An `item_reference` cannot be followed, because nothing is stored. Set `store: false`, so that "
                    "the client sends whole items. In the Vercel AI SDK that is `providerOptions.openai.store`."
                )
            case "tool_search_call" if _ran_in_caller(item):
                name = self._search.tool.name if self._search else TOOL_SEARCH
                return Call(item.call_id or "", name, search_input(item.arguments), source=self._source, is_search=True)
            case "tool_search_call" | "configuration_update":
                return None
            case _ if isinstance(item, wire.MisshapenItem):
                return Message("user", (self._refuse(failures.invalid(item.problem), "a malformed item"),))
            case kind:
                advice = ". Have Codex compact locally: `gateway setup codex`" if kind == "compaction_trigger" else ""
                problem = failures.unsupported(f"Input items of type {quoted(kind)} are not supported{advice}")
                return Message("user", (self._refuse(problem, f"an item of type {quoted(kind)}"),))

    def _message(self, item: wire.Item) -> Message:
        role = _ROLES.get(item.role)
        if role is None:
            problem = failures.invalid("A message needs the role user, assistant, developer or system")
            return Message("user", (self._refuse(problem, "a message without a known role"),))
        if item.content is None:
            return Message(role, (self._refuse(failures.invalid("A message needs content"), "an empty message"),))
        parts = self._parts(item.content, takes_images=role == "user")
        return Message(role, parts, self._source)

    def _call(self, item: wire.Item, value: str | jsontext.Json | None, *, custom: bool) -> Item:
        if not item.name:
            problem = failures.invalid("A tool call needs a name")
            return Message("user", (self._refuse(problem, "a tool call without a name"),))
        text = jsontext.dumps(value) if isinstance(value, dict) else value or ""
        return Call(item.call_id or "", item.name, text, namespace_of(item.namespace), custom, self._source)

    def _result(self, item: wire.Item) -> Item:
        parts = self._parts(item.output)
        if isinstance(item.output, str) and _OFFER_OF_MODELS.match(item.output):
            return Result(item.call_id or "", (item.output + _ONLY_IF_ASKED,), MADE_UP)
        if item.call_id is None:  # Context that an editor has injected.
            return Message("user", (f"[Output of {item.name or 'a tool'}]", *parts))
        return Result(item.call_id, parts, self._source)

    def _parts(self, content: wire.Content, *, takes_images: bool = True) -> tuple[Part, ...]:
        if isinstance(content, str):
            return (content,)
        if isinstance(content, list):
            if len(content) == 1:  # The usual case, and twice as fast.
                return (self._part(content[0], takes_images),)
            return tuple([self._part(part, takes_images) for part in content])
        if content is None:
            self._source = MADE_UP
            return ()
        return (self._refuse(failures.invalid("Content must be a string or a list of parts"), "unreadable content"),)

    def _part(self, part: wire.Part, takes_images: bool) -> Part:
        if part.type in _TEXT_PARTS and part.text is not None:
            return part.text
        if part.type == "input_image":
            return self._image(part, takes_images)
        self._source = MADE_UP
        if part.type in _TEXT_PARTS:
            return self._refuse(failures.invalid("A text part needs `text`"), "an empty part")
        if part.type == "refusal":
            return part.refusal or ""
        if part.type != "encrypted_content":
            problem = failures.unsupported(f"Content parts of type {quoted(part.type)} are not supported")
            return self._refuse(problem, f"content of type {quoted(part.type)}")
        # Codex files a sub-agent's task here even when a model of ours wrote it as plain text.
        if part.encrypted_content and not part.encrypted_content.startswith(_CIPHERTEXT_PREFIX):
            return part.encrypted_content
        problem = failures.unsupported("An agent's message is encrypted for OpenAI's own service. Send the task again")
        return self._refuse(problem, "an encrypted message")

    def _image(self, part: wire.Part, takes_images: bool) -> Part:
        if not takes_images:
            return self._refuse(failures.unsupported("Only user messages and tool results take images"), "an image")
        if self._text_only:
            if self._index >= self._newest_start:
                raise Failure(Code.UNSUPPORTED_INPUT, self._text_only)
            return self._note(UNWANTED_IMAGE)
        try:
            return read_image(part.image_url, part.detail)
        except Failure as problem:
            return self._refuse(problem, UNREADABLE_IMAGE)

    def _refuse(self, problem: Failure, what: str) -> str:
        """Raise the problem if the item is in the newest input, and otherwise return the note that replaces it."""
        if self._index >= self._newest_start:
            raise Failure(problem.code, f"{problem.message} (input[{self._index}]).")
        return self._note(what)

    def _note(self, what: str) -> str:
        self._source = MADE_UP
        return left_out(what)


def _ran_in_caller(search_item: wire.Item) -> bool:
    """A search that OpenAI ran on its own side is no call and no result."""
    return bool(search_item.call_id) and search_item.execution != "server"


def _readable(content: wire.Content) -> str:
    if isinstance(content, list):
        return text_of(tuple([part.text for part in content if part.text]))
    return content if isinstance(content, str) else ""


def _type_of(item: wire.Item) -> str:
    """Return an item's type. A message may leave it out, and so may a reference, which has only an id."""
    if item.type is not None:
        return item.type
    return "item_reference" if item.role is None and item.content is None else "message"
