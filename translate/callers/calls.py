"""The check that a call passes before the caller sees it. Codex runs a call the moment that it arrives.

A slip is a call with an unknown name, or with arguments that do not parse. Where a route passes slips, the caller
gets the call as it came and answers it with an error, so that the model can try again. Such arguments are never
mended, because some hosts report a call that was cut as a whole one.
"""

from functools import cached_property

from translate.callers.spelling import respelled
from translate.core import failures, jsontext
from translate.core.conversation import Call, Conversation, Tool
from translate.core.events import CallMade
from translate.core.toolbox import Toolbox, object_text

_NO_NAME = "unnamed_tool"  # A call without a name would be refused when it comes back in the history.


class CallChecker:
    """Checks the tool calls of one answer against the declared tools and the tool choice."""

    def __init__(self, conversation: Conversation, toolbox: Toolbox | None, *, passes_slips: bool = False) -> None:
        self._conversation = conversation
        self._choice = conversation.options.tool_choice
        self._toolbox = toolbox  # None if the upstream has used the caller's own names.
        self._passes_slips = passes_slips
        self._ids: set[str] = set()
        self._seen: set[tuple[str, str | None, str, str]] = set()

    def check(self, made: CallMade) -> Call | None:
        """Return the call for the caller, or None if the upstream has only sent the same call again."""
        identity = made.call_id, made.namespace, made.name, made.input
        if self._passes_slips and made.call_id and identity in self._seen:
            return None
        self._seen.add(identity)
        call_id, tool = self._distinct_id(made), self._tool_of(made)
        if tool is None and not (self._passes_slips and self._conversation.tools):
            raise failures.bad_call("called a tool that was not offered")
        only = self._choice.only
        if self._choice.mode == "none" or (only is not None and (tool is None or tool.key not in only)):
            raise failures.bad_call("called a tool that tool_choice rules out")
        if tool is None:
            text = made.input if made.custom else object_text(made.input) or made.input
            return Call(call_id, made.name or _NO_NAME, text, made.namespace, made.custom)
        text = self._raw_text(made) if tool.custom else self._arguments(made, tool)
        return Call(call_id, tool.name, text, tool.namespace, tool.custom)

    def finish(self) -> None:
        """Raise if the tool choice required a call and none was made."""
        if self._choice.mode == "required" and not self._ids:
            raise failures.bad_call("did not make the tool call that tool_choice requires")

    def _distinct_id(self, made: CallMade) -> str:
        call_id = made.call_id
        while not call_id or call_id in self._ids or (self._passes_slips and call_id in self._earlier_ids):
            self._note_slip("made a tool call without an id of its own")
            call_id = f"call_{jsontext.digest((call_id, len(self._ids), len(self._earlier_ids)), 24)}"
        self._ids.add(call_id)
        return call_id

    @cached_property
    def _earlier_ids(self) -> set[str]:
        return {item.call_id for item in self._conversation.items if type(item) is Call}

    def _tool_of(self, made: CallMade) -> Tool | None:
        """A model that uses the caller's own name for a renamed tool has slipped, but the caller would run it."""
        if self._toolbox and (function := self._toolbox.function_named(made.name)):
            return function.tool
        knows_callers_names = self._toolbox is None or self._passes_slips
        return self._conversation.tools.get((made.namespace, made.name)) if knows_callers_names else None

    def _arguments(self, made: CallMade, tool: Tool) -> str:
        text = object_text(made.input)
        if text is None:
            self._note_slip("made a tool call whose arguments are not a JSON object")
            return made.input
        return respelled(self._toolbox.with_callers_properties(tool, text) if self._toolbox else text, tool.parameters)

    def _raw_text(self, made: CallMade) -> str:
        """Return the input of a custom tool. One that was called as a function has it in the argument `input`."""
        if made.custom:
            return made.input
        arguments = jsontext.parse_object(made.input) or {}
        if isinstance(text := arguments.get("input"), str):
            return text
        self._note_slip("called a free-form tool without its text")
        match list(arguments.values()):
            case [str(under_another_name)]:
                return under_another_name
        return made.input

    def _note_slip(self, problem: str) -> None:
        """Fail the request, unless the route passes slips."""
        if not self._passes_slips:
            raise failures.bad_call(problem)
