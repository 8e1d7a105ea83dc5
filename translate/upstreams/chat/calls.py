"""Tool calls from streamed fragments, whose `index` and `id` are not to be trusted."""

from msgspec import Struct

from translate.core import jsontext
from translate.core.jsontext import Json


class Function(Struct, gc=False):
    """The name and arguments in a fragment."""

    name: str | None = None
    arguments: str | Json | None = None


class GoogleContent(Struct):
    """Gemini's signature for a call."""

    thought_signature: str | None = None


class ExtraContent(Struct):
    """A vendor's additions to a fragment."""

    google: GoogleContent | None = None


class Fragment(Struct, gc=False):
    """One streamed piece of a tool call."""

    index: int | None = None
    id: str | None = None
    function: Function | None = None
    extra_content: ExtraContent | None = None


class PartialCall(Struct):
    """A tool call, as far as it has arrived."""

    id: str
    name: str
    pieces: list[str]
    signature: str | None = None

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)


class CallAssembler:
    """Joins streamed fragments into tool calls."""

    def __init__(self) -> None:
        self.calls: list[PartialCall] = []
        self._by_index: dict[int | None, PartialCall] = {}

    def add(self, fragment: Fragment) -> None:
        function = fragment.function or Function()
        call = self._continued(fragment, function)
        if call is None:
            call = PartialCall("", "", [])
            self.calls.append(call)
        self._by_index[fragment.index] = self._by_index[None] = call
        call.id = call.id or fragment.id or ""
        call.name = call.name or function.name or ""
        if arguments := function.arguments:
            call.pieces.append(arguments if isinstance(arguments, str) else jsontext.dumps(arguments))
        if fragment.extra_content and fragment.extra_content.google:
            call.signature = fragment.extra_content.google.thought_signature or call.signature

    def _continued(self, fragment: Fragment, function: Function) -> PartialCall | None:
        """Return the call that a fragment belongs to, or None if it starts one."""
        call = self._by_index.get(fragment.index)
        if call is None:
            return None
        if fragment.id and call.id and fragment.id != call.id:
            earlier = (earlier for earlier in reversed(self.calls) if earlier.id == fragment.id)
            return None if function.name else next(earlier, None)
        # Some servers repeat the name on every fragment, and some give whole calls no index or id of their own.
        starts_over = function.name and call.name and (function.name != call.name or function.arguments)
        return None if starts_over and jsontext.is_object(call.arguments) else call
