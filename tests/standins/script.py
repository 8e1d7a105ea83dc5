"""What a scripted model says and does, in words that belong to no wire format."""

import json
import re
import threading
from dataclasses import dataclass, field
from enum import Enum, auto

RECOGNISABLE_LENGTH = 32


class Stop(Enum):
    FINISHED = auto()
    OUTPUT_LIMIT = auto()
    REFUSED = auto()


class Trouble(Enum):
    """Failures that every upstream has, each in its own words."""

    OVERFLOW = auto()
    TOO_LARGE = auto()
    THROTTLE = auto()
    OUTAGE = auto()
    BAD_KEY = auto()
    NO_CREDIT = auto()
    UNKNOWN_MODEL = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class Think:
    text: str


@dataclass(frozen=True)
class Redacted:
    """Reasoning that only the upstream can read."""


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Call:
    """A call by the caller's own name. `input` is an object, or the raw text of a custom tool."""

    name: str
    input: dict | str = field(default_factory=dict)
    namespace: str | None = None
    id: str | None = None
    raw_arguments: str | None = None  # Sent as is, to script broken JSON.
    declared: bool = True  # False sends the name as is, like a model that invents a tool.

    def arguments(self):
        if self.raw_arguments is not None:
            return self.raw_arguments
        return json.dumps({"input": self.input} if isinstance(self.input, str) else self.input)

    def wire_name(self, declared_names):
        """Find the tool under the name that it reached the upstream with: flattened, prefixed or shortened."""
        flat = f"{self.namespace}__{self.name}" if self.namespace else self.name
        if not self.declared or flat in declared_names:
            return flat
        matches = [name for name in declared_names if name.endswith(f"_{flat}")]
        if not matches:
            # A shortened name may have lost its namespace. It keeps the start of its own name, and ends in a hash.
            start = re.sub(r"[^a-zA-Z0-9_-]", "_", self.name)[:RECOGNISABLE_LENGTH]
            rest = ".*" if len(self.name) > RECOGNISABLE_LENGTH else ""
            matches = [name for name in declared_names if re.search(rf"{start}{rest}_[0-9a-f]{{8}}$", name)]
        if len(matches) != 1:
            raise LookupError(f"the script calls {flat}, which matches {matches} of {list(declared_names)}")
        return matches[0]


@dataclass(frozen=True)
class Cite:
    """The upstream searches the web itself and finds one page. The model says `text`, and cites the page."""

    text: str
    url: str
    title: str = "A page"


@dataclass(frozen=True)
class StreamError:
    """An error inside a 200 stream, which ends it."""

    trouble: Trouble = Trouble.OUTAGE
    prose: str = ""


@dataclass(frozen=True)
class Cut:
    """The stream ends here. A tidy cut ends the HTTP body properly; otherwise the connection drops."""

    tidy: bool = False


@dataclass(frozen=True)
class Raw:
    data: bytes


class Stall:
    """Silence, until the test releases it or the peer closes. One stall can hold many streams."""

    def __init__(self):
        self.released = threading.Event()
        self._arrivals = threading.Semaphore(0)

    def arrive(self):
        self._arrivals.release()

    def wait_until_reached(self, streams=1, timeout=60):
        for count in range(streams):
            assert self._arrivals.acquire(timeout=timeout), f"only {count} of {streams} streams reached the stall"

    def release(self):
        self.released.set()


class Reply:
    """A 200 stream. `input_tokens` raises the measured size; `before_head` stalls before any byte."""

    def __init__(self, *steps, stop=Stop.FINISHED, input_tokens=None, before_head=None):
        self.steps = tuple(Say(step) if isinstance(step, str) else step for step in steps)
        self.stop = stop
        self.input_tokens = input_tokens
        self.before_head = before_head

    @property
    def calls(self):
        return [step for step in self.steps if isinstance(step, Call)]

    @property
    def drops_connection(self):
        return any(isinstance(step, Cut) and not step.tidy for step in self.steps)

    @property
    def output_tokens(self):
        return 1 + sum(len(repr(step)) // 4 for step in self.steps if isinstance(step, Think | Say | Call))


@dataclass(frozen=True)
class Fail:
    """An HTTP error in the upstream's own shape. `prose` joins its message."""

    trouble: Trouble
    prose: str = ""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class HttpError:
    """An exact HTTP error. The body is bytes or a JSON value."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Usage:
    """`input_tokens` is the whole context, cache reads and writes included."""

    input_tokens: int = 10
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 5


def fragments(text, count=3):
    """Split text as a stream would, without regard for words or JSON tokens."""
    size = max(1, -(-len(text) // count))
    return [text[start : start + size] for start in range(0, len(text), size)]
