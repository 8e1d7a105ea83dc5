"""Which of Codex's saved chats to resume, and the commands that lead back to one.

Codex binds a chat to its provider, yet its picker and `--last` take the chats of every provider.
"""

from collections.abc import Sequence

from msgspec import Struct

from translate.commands.codex_arguments import CodexArguments
from translate.commands.codex_settings import PROVIDER_ID
from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.core.user_error import UserError

FORK_HINT = "A chat that was made without the gateway cannot be resumed through it. To copy one: gateway codex fork"
_INTERACTIVE = ["cli", "vscode"]


class Chat(Struct, frozen=True, rename="camel"):
    """A thread, as Codex's app server describes it."""

    id: str
    model_provider: str
    updated_at: int = 0
    model: str | None = None  # An older Codex does not say.


def listing(folder: str | None, *, with_scripts: bool, provider_ids: Sequence[str] = (PROVIDER_ID,)) -> Json:
    """Return the parameters of `thread/list` for the two latest chats. No provider ids means every provider."""
    sources = _INTERACTIVE + ["exec", "appServer"] * with_scripts
    return {"modelProviders": provider_ids, "sourceKinds": sources, "cwd": folder, "sortKey": "updated_at", "limit": 2}


def searches_for_last(arguments: CodexArguments, folder: str) -> list[Json]:
    """Return the listings to try for `--last`, in order. The last finds another provider's chat, only to name it."""
    where = None if arguments.has("--all") else folder
    prefers_interactive = not (arguments.is_exec or arguments.has("--include-non-interactive"))
    return [
        *[listing(where, with_scripts=False)] * prefers_interactive,
        listing(where, with_scripts=True),
        listing(where, with_scripts=True, provider_ids=()),
    ]


def resumable(chat: Chat | None, arguments: CodexArguments) -> Chat:
    """Return the chat if it is the gateway's. Forking sends a chat to a new provider, so that is left to the user."""
    if chat and chat.model_provider == PROVIDER_ID:
        return chat
    none = "No chat has been made through the gateway" + ("." if arguments.has("--all") else " in this folder.")
    if chat is None:
        raise UserError(f"{none} `gateway codex resume --all` lists every folder's. {FORK_HINT}")
    which = f"{none} The last one" if arguments.has("--last") else "That chat"
    raise UserError(
        f"{which} belongs to Codex's provider {quoted(chat.model_provider)}, so the gateway cannot resume it.\n"
        f"  To go on with a copy, on a gateway model: gateway codex {'exec ' * arguments.is_exec}fork {chat.id}\n"
        f"  To go on where it was made: codex resume {chat.id}"
    )


def way_back(latest: Sequence[Chat], started_at: float, arguments: CodexArguments) -> str | None:
    """Return the line to follow Codex's parting `codex resume ID`, which fails without the gateway's settings.

    Another window may have had a chat meanwhile, so an id is given only if there is no doubt about it.
    """
    ids = {chat.id for chat in latest if chat.updated_at >= int(started_at)}
    if arguments.resumes and arguments.chat_id:
        ids.add(arguments.chat_id)
    if len(ids) == 1:
        return f"To continue this chat through the gateway, run: gateway codex resume {ids.pop()}"
    if ids or arguments.subcommand in ("resume", "fork") or arguments.has("--worktree"):
        return "To continue a chat through the gateway, put `gateway` before Codex's command: gateway codex resume"
    return None
