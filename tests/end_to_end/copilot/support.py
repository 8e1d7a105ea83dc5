"""What the Copilot tests share. Both CLI routes are driven by the same kind of thread."""

from tests.end_to_end.claude.site import Site, Thread, assert_final, assert_retryable
from tests.harness.items import WEATHER
from tests.harness.programs import eventually
from tests.standins.copilot import GPT
from tests.standins.script import Call

__all__ = ["assert_final", "assert_retryable"]

LIVE, ONESHOT, NPM_LIVE, NPM_ONESHOT = "live", "oneshot", "npm-live", "npm-oneshot"
PRIVATE_PROSE = "words-that-only-the-upstream-knows"


def thread_on(gateway, provider=LIVE, model=GPT, **fields):
    return Thread(Site(gateway, cli=None, plan=None), f"{provider}/{model}", **fields)


def weather(city="Oslo", **fields):
    return Call(WEATHER["name"], {"city": city}, **fields)


def session_of(request):
    return request.headers["x-client-session-id"]


def session_folders(gateway):
    return {path for path in (gateway.home / "sessions").glob("*") if path.is_dir()}


def wait_until_gone(cli):
    """Wait for the end of every process of the CLI's newest start."""
    group = cli.started()[-1]
    eventually(lambda: not cli.members(group), "the CLI's process group to end")


def wait_until_removed(folder):
    eventually(lambda: not folder.exists(), "the session's folder to go")
