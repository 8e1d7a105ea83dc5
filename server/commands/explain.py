"""`gateway explain`, which shows a request's way through the pipeline without sending it."""

import contextlib
import re
import sys
from datetime import datetime
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from server.commands import terminal
from translate.commands import explain as stages
from translate.core import jsontext
from translate.core.config import KeyedProvider, Provider
from translate.core.failures import Failure
from translate.core.user_error import UserError
from translate.records.failed_request import FailedRequest
from translate.settings import presets
from translate.stages.route.index import ModelIndex
from translate.upstreams.credentials import key_of
from transport.host import files, instance
from transport.host.home import Home
from transport.storage.listings import load_listings
from transport.storage.settings import load_settings
from transport.upstreams.access import read_key

_LONG_BASE64 = re.compile(r"[A-Za-z0-9+/]{400,}=*")


def explain(file: Path | None = None, /, *, model: str | None = None, last: bool = False) -> None:
    """Show what a Responses request becomes upstream, stage by stage, with no account or network.

    Parameters
    ----------
    file
        A request body as JSON, or an object with its `headers` and `body`.
    model
        Route to this model instead of the request's. A preset works unconfigured, as in `anthropic/claude-opus-5-6`.
    last
        In place of a file, show what the running server sent for its last failed request. It keeps up to 4 MiB of
        that, in memory only.
    """
    home = Home.locate()
    if last and not (file or model):
        _show_last_failure(home)
    elif file and not last:
        _show_stages(home, file, model)
    else:
        terminal.warn("gateway: Give either a request's FILE, or --last alone.")
        sys.exit(2)  # The parser's status for a missing argument.


def _show_stages(home: Home, file: Path, model: str | None) -> None:
    try:
        headers, body = _read(file, model)
        for stage, outcome in stages.explain(body, headers, partial(_index, home), partial(_account, home)):
            _show(stage, jsontext.dumps(outcome))
    except Failure as failure:
        raise UserError(f"{file}: {failure.code}: {failure}") from None


def _show_last_failure(home: Home) -> None:
    body = instance.fetch(home, load_settings(home).config.port, "/gateway/last-failure")
    if body is None:
        raise UserError("The server is not running, and only it remembers a request. Ask while Codex is still open.")
    failed: FailedRequest | None = msgspec.json.decode(body, type=FailedRequest | None)
    if failed is None:
        terminal.say("No request has failed since the server started.")
        return
    terminal.say(f"{datetime.fromtimestamp(failed.time):%b %d %H:%M:%S}  {failed.log_line()}", "red")
    terminal.say(f"{failed.message}\n")
    if failed.destination:
        _show(failed.destination, failed.sent)
    else:
        terminal.say("Nothing was sent to a provider.")


def _show(title: str, document: str) -> None:
    terminal.say(f"# {title}", "bold")
    text = msgspec.json.format(document, indent=2) if jsontext.is_object(document) else document
    terminal.say(_LONG_BASE64.sub(lambda match: f"<{len(match[0]):,} characters of base64>", text) + "\n")


def _read(file: Path, model: str | None) -> tuple[dict[str, str], bytes]:
    text = files.read_text(file)
    match jsontext.parse_object(text):
        case {"headers": dict(headers), "body": dict(body)}:
            headers = {name.lower(): str(value) for name, value in headers.items()}
        case dict(body):
            headers = {}
        case _:
            return {}, text.encode()  # Decoding it says what is wrong.
    return headers, jsontext.encode(body | ({"model": model} if model else {}))


def _index(home: Home, model: str) -> ModelIndex:
    config, name = load_settings(home).config, model.partition("/")[0]
    if name not in config.providers and (provider := presets.example_provider(name)):
        config = replace(config, providers=config.providers | {name: provider})
    return ModelIndex(config, load_listings(home))


def _account(home: Home, provider: Provider) -> str:
    """Return the account of the provider's key, if it has one, so that sealed reasoning replays as it really would."""
    with contextlib.suppress(Failure):
        return read_key(key_of(provider), home).account if isinstance(provider, KeyedProvider) else ""
    return ""
