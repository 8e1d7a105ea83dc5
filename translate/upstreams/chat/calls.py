"""Tool calls from streamed fragments, whose `index` and `id` are not to be trusted."""

import re

from msgspec import Struct

from translate.core import jsontext
from translate.core.jsontext import Json

_STRUCTURE = re.compile(r'\\.?|["{}]', re.DOTALL)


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
    id: str | int | None = None
    function: Function | None = None
    extra_content: ExtraContent | None = None

    @property
    def call_id(self) -> str:
        return "" if self.id is None else str(self.id)


class _Braces:
    """Follows the braces of JSON text that comes in pieces, so that no piece is read twice."""

    def __init__(self) -> None:
        self._depth = 0
        self._in_string = False
        self._backslash = ""  # One that ended the last piece, and so escapes the start of the next.

    def close_in(self, piece: str) -> bool:
        """Take the next piece, and return whether the outermost brace closes in it."""
        marks = _STRUCTURE.findall(self._backslash + piece)
        self._backslash = "\\" if marks[-1:] == ["\\"] else ""
        for mark in marks:
            if mark == '"':
                self._in_string = not self._in_string
            elif mark in ("{", "}") and not self._in_string:
                self._depth += 1 if mark == "{" else -1
                if self._depth == 0:
                    return True
        return False


class PartialCall:
    """A tool call, as far as it has arrived."""

    def __init__(self) -> None:
        self.id = ""
        self.name = ""
        self.pieces: list[str] = []
        self.signature: str | None = None
        self._braces = _Braces()
        self._pieces_followed = 0
        self._is_object: bool | None = None  # It is settled when the outermost brace closes.

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)

    def has_whole_object(self) -> bool:
        """Return whether the arguments so far are a JSON object. Asking after every fragment stays cheap."""
        for piece in self.pieces[self._pieces_followed :]:
            if self._is_object is None:
                self._is_object = jsontext.is_object(self.arguments) if self._braces.close_in(piece) else None
            elif not piece.isspace():
                self._is_object = False
        self._pieces_followed = len(self.pieces)
        return bool(self._is_object)

    def may_be_cut(self) -> bool:
        return self.arguments.strip() not in ("", "null") and not self.has_whole_object()


class CallAssembler:
    """Joins streamed fragments into tool calls."""

    def __init__(self) -> None:
        self.calls: list[PartialCall] = []
        self._by_index: dict[int | None, PartialCall] = {}
        self._by_id: dict[str, PartialCall] = {}

    def add(self, fragment: Fragment) -> None:
        function = fragment.function or Function()
        google = fragment.extra_content.google if fragment.extra_content else None
        signature = google.thought_signature if google else None
        arguments = function.arguments or ""
        if not isinstance(arguments, str):
            arguments = jsontext.dumps(arguments)
        if not (fragment.call_id or function.name or arguments or signature):
            return
        call = self._continued(fragment, function.name, arguments)
        if call is None:
            call = PartialCall()
            self.calls.append(call)
        call.id = call.id or fragment.call_id
        call.name = call.name or function.name or ""
        call.signature = signature or call.signature
        if arguments:
            call.pieces.append(arguments)
        self._by_index[fragment.index] = self._by_index[None] = self._by_id[call.id] = call

    def _continued(self, fragment: Fragment, name: str | None, arguments: str) -> PartialCall | None:
        """Return the call that a fragment belongs to, or None if it starts one."""
        call = self._by_index.get(fragment.index)
        if call and fragment.call_id and call.id and fragment.call_id != call.id:
            return None if name else self._by_id.get(fragment.call_id)
        if not (call and name and call.name):
            return call
        # Some servers repeat the name on every fragment, and some give whole calls no index or id of their own.
        starts_over = call.pieces if name != call.name else arguments.strip() and call.has_whole_object()
        return None if starts_over else call
