"""The check that a call passes before the caller sees it. Codex runs a call the moment that it arrives."""

from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.conversation import Call, Conversation, is_blank
from translate.core.events import CallMade
from translate.core.toolbox import Toolbox


class CallChecker:
    """Checks the tool calls of one answer against the declared tools and the tool choice."""

    def __init__(self, conversation: Conversation, toolbox: Toolbox | None) -> None:
        self._tools = conversation.tools
        self._choice = conversation.options.tool_choice
        self._toolbox = toolbox  # None if the upstream has used the caller's own names.
        self._ids: set[str] = set()

    def check(self, made: CallMade) -> Call:
        if not made.call_id or made.call_id in self._ids:
            raise failures.bad_call("made a tool call without an id of its own")
        self._ids.add(made.call_id)
        if not made.custom:
            made = replace(made, input=_object_text(made.input))
        if self._toolbox is None:
            call = Call(made.call_id, made.name, made.input, made.namespace, made.custom)
        else:
            call = self._toolbox.restore(made)
        tool = self._tools.get((call.namespace, call.name))
        if tool is None or tool.custom != call.custom:
            raise failures.bad_call("called a tool that was not offered")
        if self._choice.mode == "none" or (self._choice.only is not None and tool.key not in self._choice.only):
            raise failures.bad_call("called a tool that tool_choice rules out")
        return call

    def finish(self) -> None:
        """Raise if the tool choice required a call and none was made."""
        if self._choice.mode == "required" and not self._ids:
            raise failures.bad_call("did not make the tool call that tool_choice requires")


def _object_text(arguments: str) -> str:
    if jsontext.is_object(arguments):
        return arguments
    repaired = {} if is_blank(arguments) else jsontext.parse_object(arguments)
    if repaired is None:
        raise failures.bad_call("made a tool call whose arguments are not a JSON object")
    return jsontext.dumps(repaired)
