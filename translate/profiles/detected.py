"""What detection tells routing about the providers that it has added."""

from translate.core.config import Config


class DetectedConfig(Config, frozen=True, kw_only=True):
    """A configuration with detected providers in it. No file can set these fields."""

    # Providers that may not be there: CLIs on PATH, the usual local ports.
    guessed: frozenset[str] = frozenset()
    # Providers that version 0.1.0 did not find. They yield to all others, so that an upgrade reroutes nothing.
    yielding: frozenset[str] = frozenset()
    # Providers that were found by a token which may be set for another purpose.
    incidental: frozenset[str] = frozenset()
