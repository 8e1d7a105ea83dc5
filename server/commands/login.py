"""`gateway login` and `gateway logout`, which sign in to a plan and out of it."""

import asyncio
import contextlib
import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from typing import NoReturn

from server.commands import terminal
from server.commands.advice import no_such_provider
from server.commands.models import run_discovery
from translate.core.config import CliProvider, CodexSubscription, KeyedProvider
from translate.core.quoting import quoted
from translate.core.user_error import UserError
from translate.profiles.routes import cli_of
from translate.settings.presets import PRESETS
from translate.upstreams import routes
from translate.upstreams.sessions import refusals
from transport.host.home import Home
from transport.host.http import Clients
from transport.storage.listings import store_listing
from transport.storage.settings import load_settings
from transport.upstreams.login.account import Account, SignOut
from transport.upstreams.sessions.connection import find_program

TERMS = """OpenAI lets local open-source apps use a ChatGPT Plus or Pro plan, but not as
general API access for other tools. It has not said whether a gateway for Codex
qualifies. Read its terms before you continue:
https://openai.com/policies/sign-in-with-chatgpt-terms"""

# What a sign-in needs in order to draw on the terminal and open a browser, or to see that the browser is elsewhere.
_DESKTOP = (
    *("TERM", "COLORTERM", "BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_CURRENT_DESKTOP"),
    *("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "CODESPACES", "REMOTE_CONTAINERS"),
)

_SIGNED_OUT = {
    SignOut.NOT_SIGNED_IN: "Not signed in.",
    SignOut.REVOKED: "Signed out. ChatGPT has revoked the login.",
    SignOut.UNCONFIRMED: "Signed out, but ChatGPT did not confirm the revocation. Disconnect the app in its settings.",
}


def login(provider_id: str, /, *, no_browser: bool = False) -> None:
    """Sign in to a plan. For Claude and Copilot, this runs that CLI's own sign-in.

    Parameters
    ----------
    provider_id
        The provider, as gateway.toml names it.
    no_browser
        Only print the address of the ChatGPT sign-in, to open on another machine.
    """
    home = Home.locate()
    provider = _plan(home, provider_id)
    if not isinstance(provider, CodexSubscription):
        _hand_over(home, provider)
    terminal.say(f"{TERMS}\n")
    asyncio.run(_sign_in(home, provider_id, provider, opens_browser=not no_browser))
    terminal.say("Signed in.")
    if run_discovery(home, [provider_id], may_refresh=False, verbose=True):
        terminal.warn(f"The login is saved. To ask for its models again, run `gateway discover {provider_id}`.")


def logout(provider_id: str, /, *, forget: bool = False) -> None:
    """Sign out of a ChatGPT plan: delete its tokens, and have them revoked.

    Parameters
    ----------
    provider_id
        The provider, as gateway.toml names it.
    forget
        Also forget which account it was, so that another one can sign in.
    """
    home = Home.locate()
    provider = _plan(home, provider_id)
    if not isinstance(provider, CodexSubscription):
        raise UserError(f"This login belongs to {quoted(provider.command)}. Sign out in that program.")
    sign_out(home, provider_id, provider, forget=forget)


def sign_out(home: Home, provider_id: str, provider: CodexSubscription, *, forget: bool) -> None:
    async def revoke() -> SignOut:
        async with _account(home, provider_id, provider) as account:
            return await account.sign_out(forget=forget)

    terminal.say(_SIGNED_OUT[asyncio.run(revoke())])
    store_listing(home, provider_id, None)


def _plan(home: Home, provider_id: str) -> CodexSubscription | CliProvider:
    providers = load_settings(home).config.providers
    provider = providers.get(provider_id)
    if provider is None:
        adder = f"gateway add {provider_id}" if provider_id in PRESETS else "gateway add"
        raise UserError(f"{no_such_provider(provider_id, providers)} `{adder}` adds one.")
    if isinstance(provider, KeyedProvider):
        raise UserError(f"{quoted(provider_id)} has no sign-in. Its key comes from apiKeyEnv or apiKeyFile.")
    return provider


def _hand_over(home: Home, provider: CliProvider) -> NoReturn:
    """Replace this process with the CLI's own sign-in.

    The CLI gets the environment of its sessions, so that the login lands where they look for it.
    """
    env = routes.cli_environment(os.environ, provider)
    program = find_program(provider.command, env, home)
    if program is None:
        raise refusals.missing(provider)
    words = cli_of(provider).login_arguments
    os.execve(program, [program, *words], {name: os.environ[name] for name in _DESKTOP if name in os.environ} | env)


async def _sign_in(home: Home, provider_id: str, provider: CodexSubscription, *, opens_browser: bool) -> None:
    def show_url(url: str) -> None:
        terminal.say(f"Continue with ChatGPT:\n{url}\n")
        terminal.say("If the browser is on another machine, its last page will not load. Paste that address here.")
        if opens_browser:  # In a thread, since some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    def report_stranger() -> None:
        terminal.say("That address does not have this sign-in's `state`. Still waiting; use the link above.")

    async with _account(home, provider_id, provider) as account:
        signed_in = await account.sign_in(show_url, report_stranger)
    if not signed_in.covers_plan:
        raise UserError(f"You signed in without allowing plan usage. To allow it, run `gateway login {provider_id}`.")


@contextlib.asynccontextmanager
async def _account(home: Home, provider_id: str, provider: CodexSubscription) -> AsyncIterator[Account]:
    clients = Clients()
    try:
        yield Account(home, provider_id, provider.issuer, clients)
    finally:
        await clients.close()
