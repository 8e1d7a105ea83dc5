"""Why a session could not serve. All are final: a silent replay would be paid for twice."""

from translate.core.config import CliProvider
from translate.core.failures import Code, Failure
from translate.profiles.routes import cli_of


def missing(provider: CliProvider) -> Failure:
    cli = cli_of(provider)
    return Failure(Code.CLI_UNAVAILABLE, f"The {cli.title} CLI was not found. {cli.install_advice}")


def thread_is_busy() -> Failure:
    return _refused("This chat already has a request running. Wait for it to end, or interrupt it.")


def no_room(provider: CliProvider) -> Failure:
    table = cli_of(provider).sessions_key
    return _refused(f"Every session of this provider is at work. Wait for one to finish, or raise {table}.max.")


def start_failed(program: str, cause: Exception | None = None) -> Failure:
    advice = "Check that it runs in a terminal; `gateway doctor` tests it."
    return _refused(f"The {program} CLI did not start{_system_words(cause)}. {advice}")


def delivery_failed(program: str, cause: Exception | None = None) -> Failure:
    advice = "Send the message again to start a new session."
    return _refused(f"The {program} CLI did not take the input{_system_words(cause)}. {advice}")


def died(program: str) -> Failure:
    return _refused(f"The {program} CLI ended before its answer did. Send the message again to start a new session.")


def unreadable(program: str) -> Failure:
    return _refused(f"The {program} CLI's output could not be read. `gateway doctor` checks its version.")


def _system_words(cause: Exception | None) -> str:
    """Return the operating system's reason in brackets, such as "(No space left on device)"."""
    return f" ({cause.strerror})" if isinstance(cause, OSError) and cause.strerror else ""


def _refused(message: str) -> Failure:
    return Failure(Code.SESSION_REFUSED, message)
