"""Keeps a chat away from providers that the user did not choose for it.

A caller runs errands under model names of its own, and they carry a chat's text. Such a bare name must not lead to
whichever provider happens to list it. The user chooses a provider by a qualified name, by an alias, by chatting with
it, or by having no other.
"""

from translate.core import failures
from translate.core.failures import Code, Failure
from translate.core.quoting import quoted
from translate.core.turn import Target, Thread
from translate.stages.route.index import ModelIndex

REMEMBERED_THREADS = 4096


class ThreadProviders:
    """The provider and the model that each recent thread last used. It lives as long as the server."""

    def __init__(self) -> None:
        self._by_thread: dict[str | None, tuple[str, str]] = {}

    def note(self, thread: Thread, provider_id: str, model: str = "") -> None:
        if thread.id and not thread.is_aside:
            self._by_thread.pop(thread.id, None)
            self._by_thread[thread.id] = provider_id, model
            if len(self._by_thread) > REMEMBERED_THREADS:
                del self._by_thread[next(iter(self._by_thread))]

    def of_parent(self, thread: Thread) -> str | None:
        """Return the provider of the chat that an errand is for. Memories come from other chats, on any provider."""
        parents = () if thread.errand == "memories" else (thread.parent_id, thread.session_id)
        return self._first(*parents)[0]

    def of_own(self, thread: Thread) -> str | None:
        return None if thread.errand == "memories" else self._first(thread.id)[0]

    def model_of(self, thread: Thread) -> str | None:
        """Return the qualified name of a thread's model, or else of its chat's."""
        provider_id, model = self._first(thread.id, thread.parent_id, thread.session_id)
        return provider_id and f"{provider_id}/{model}"

    def chosen_for(self, thread: Thread) -> list[str]:
        """A thread's own provider comes first, so a sub-agent stays there when its parent moves to another."""
        return [provider_id for provider_id in (self.of_own(thread), self.of_parent(thread)) if provider_id]

    def _first(self, *thread_ids: str | None) -> tuple[str | None, str]:
        return next(filter(None, map(self._by_thread.get, thread_ids)), (None, ""))


def route(name: str, thread: Thread, index: ModelIndex, providers: ThreadProviders) -> Target:
    """Return the target of a request, and remember it as its thread's."""
    target = _for_built_in_name(name, thread, index, providers)
    if target is None:
        target = _for_errand(name, thread, index, providers) if thread.errand else index.resolve(name)
    providers.note(thread, target.provider_id, target.model)
    return target


def find_for_chat(name: str, thread: Thread, index: ModelIndex, providers: ThreadProviders) -> Target | None:
    """Return the target of a name that is used on a chat's behalf, if the user has chosen its provider."""
    if index.is_explicit(name):
        return index.resolve(name)
    chosen = providers.chosen_for(thread)
    return _at(chosen, index.listing(name)) or _at_the_only_provider(name, index, chosen)


def find_without_chat(name: str, index: ModelIndex) -> Target | None:
    """Return the target of an errand that belongs to no known chat, if the user has chosen one."""
    return index.find(name) if index.is_explicit(name) or len(index.providers_in_use()) == 1 else None


def alias_line(name: str, target: Target | None) -> str:
    """Return the line of gateway.toml that points a name at a target, or at a placeholder."""
    return " = ".join(quoted(text).replace("'", '"') for text in (name, target.slug if target else "PROVIDER/MODEL"))


def _for_built_in_name(name: str, thread: Thread, index: ModelIndex, providers: ThreadProviders) -> Target | None:
    """Claude Code turns an alias such as `haiku` into a Claude model's name, whichever model the chat has."""
    if not name.startswith(thread.built_in_names) or index.is_explicit(name):
        return None
    return _at(providers.chosen_for(thread), index.listing(name)) or index.find(providers.model_of(thread) or "")


def _for_errand(name: str, thread: Thread, index: ModelIndex, providers: ThreadProviders) -> Target:
    chosen = providers.chosen_for(thread)
    if thread.errand == "code review" and not chosen:  # A review may open its chat.
        return index.resolve(name)
    target = find_for_chat(name, thread, index, providers)
    if target is None:
        raise _not_chosen(name, thread, index, providers.of_parent(thread))
    is_confined = thread.errand == "sub-agent" and index.config.sub_agents == "same-provider"
    if is_confined and chosen and target.provider_id not in chosen:
        raise failures.invalid(
            f'subAgents = "same-provider" in gateway.toml keeps a sub-agent from using {quoted(target.slug)}. '
            f"Give it a model of {quoted(chosen[-1])}, or none."
        )
    return target


def _at(provider_ids: list[str], targets: list[Target]) -> Target | None:
    return next((target for name in provider_ids for target in targets if target.provider_id == name), None)


def _at_the_only_provider(name: str, index: ModelIndex, chosen: list[str]) -> Target | None:
    """A chat's provider counts as one of the user's even if it has listed no model."""
    return None if set(chosen) - index.providers_in_use() else find_without_chat(name, index)


def _not_chosen(name: str, thread: Thread, index: ModelIndex, parent: str | None) -> Failure:
    example = index.default_of(parent) if parent else None
    if thread.errand == "sub-agent":
        # The chat's model reads this, and would try whichever model it names.
        advice = "Start the sub-agent again without a model. Only the user may choose another provider, with"
    else:
        advice, example = "To choose one, add", example or index.default()
    line = alias_line(name, example)
    return Failure(
        Code.MODEL_NOT_FOUND,
        f"{thread.client} asked for {quoted(name)} by itself ({thread.errand}), and you have chosen no provider for "
        f"that name, so nothing was sent. {advice} a line such as this under [aliases] in gateway.toml: {line}",
    )
