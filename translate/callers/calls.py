"""The check that a call passes before the caller sees it. Codex runs a call the moment that it arrives.

A slip is a call with an unknown name, or with arguments that do not parse. Where a route passes slips, the caller
gets the call as it came and answers it with an error, so that the model can try again. Such arguments are never
mended, because some hosts report a call that was cut as a whole one.
"""

from functools import cached_property

from msgspec.structs import replace

from translate.callers import dispatch
from translate.callers.spelling import respelled
from translate.core import failures, jsontext
from translate.core.conversation import Call, Conversation, Tool, ToolSearch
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
        self._search = conversation.search
        self._ids: set[str] = set()
        self._seen: set[tuple[str, str | None, str, str]] = set()

    def check(self, made: CallMade) -> Call | None:
        """Return the call for the caller, or None if the upstream has only sent the same call again."""
        identity = made.call_id, made.namespace, made.name, made.input
        if self._passes_slips and made.call_id and identity in self._seen:
            return None
        self._seen.add(identity)
        call_id, tool = self._distinct_id(made), self._tool_of(made)
        toolbox = self._toolbox if tool and tool.key in self._conversation.tools else None
        if tool and self._search and tool == self._search.dispatcher and (outer := object_text(made.input)):
            (made, tool), toolbox = self._inner_call(made, outer, self._search), None
        if tool is None and not (self._passes_slips and self._conversation.tools):
            raise failures.bad_call("called a tool that was not offered")
        only = self._choice.only
        if self._choice.mode == "none" or (only is not None and (tool is None or tool.key not in only)):
            raise failures.bad_call("called a tool that tool_choice rules out")
        if tool is None:
            text = made.input if made.custom else object_text(made.input) or made.input
            return Call(call_id, made.name or _NO_NAME, text, made.namespace, made.custom)
        text = self._raw_text(made) if tool.custom else self._arguments(made, tool, toolbox)
        if self._search and tool == self._search.tool:
            return Call(call_id, tool.name, dispatch.search_input(text), is_search=True)
        return Call(call_id, tool.name, text, tool.namespace, tool.custom)

    def as_replayed(self, call: Call) -> Call:
        """Return a checked call as the next request's history will have it."""
        return dispatch.as_model_sees(call, self._conversation)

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
        if knows_callers_names and (tool := self._conversation.callable_tools.get((made.namespace, made.name))):
            return tool
        if self._search and self._search.dispatcher:
            name = made.name.removeprefix(self._toolbox.prefix) if self._toolbox else made.name
            return dispatch.tool_named(dispatch.full_name((made.namespace, name)), self._search.found)
        return None

    def _inner_call(self, made: CallMade, arguments: str, search: ToolSearch) -> tuple[CallMade, Tool]:
        """Return the call that the dispatcher was asked to make.

        One that cannot be passed on becomes a search for its name. That runs nothing, and shows the model the
        definitions with which to try again, as it must after a compaction has removed them.
        """
        name, text = dispatch.unwrap(arguments)
        tool = dispatch.tool_named(name, self._conversation.callable_tools)
        if tool and tool != search.dispatcher and (self._passes_slips or dispatch.is_readable(text, tool)):
            return replace(made, input=text, custom=tool.custom and jsontext.parse_object(text) is None), tool
        return replace(made, input=dispatch.search_for(name)), search.tool

    def _arguments(self, made: CallMade, tool: Tool, toolbox: Toolbox | None) -> str:
        """`toolbox` is the one through which the model saw the tool's parameters, if it did."""
        text = object_text(made.input)
        if text is None:
            self._note_slip("made a tool call whose arguments are not a JSON object")
            return made.input
        return respelled(toolbox.with_callers_properties(tool, text) if toolbox else text, tool.parameters)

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
