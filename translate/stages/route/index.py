"""Every model on offer, under every name that it answers to."""

import difflib
import re
from collections.abc import Mapping

from translate.core import jsontext
from translate.core.config import CliProvider, Config, Provider
from translate.core.failures import Code, Failure
from translate.core.models import Listing, Models
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.profiles.detected import DetectedConfig
from translate.profiles.known_models import assumed_model
from translate.profiles.presets import preset_of


class ModelIndex:
    """Finds the provider and the model for a name or an alias."""

    def __init__(self, config: Config, listings: Mapping[str, Listing]) -> None:
        self.config = config
        self.discovered: dict[str, Models] = {
            provider_id: listings[provider_id].models
            for provider_id, provider in config.providers.items()
            if provider_id in listings and listings[provider_id].source == source_of(provider)
        }
        listed = [
            self._target(provider_id, model)
            for provider_id, provider in config.providers.items()
            for model in (*self.discovered.get(provider_id, ()), *provider.model_metadata)
        ]
        self._detected = config if isinstance(config, DetectedConfig) else DetectedConfig()
        # A yielding provider's id may start another's bare name, as in `qwen/qwen4-max`. The bare name keeps it.
        self._reserved = {target.model for target in listed if not self._yields(target.provider_id)}
        listed = [target for target in listed if not self._is_shadowed(target.provider_id, target.slug)]
        named = filter(None, map(self._qualified, filter(None, (config.default_model, *config.aliases.values()))))
        self.listed: dict[str, Target] = {target.slug: target for target in (*listed, *named)}
        established = [target for target in self.listed.values() if not self._yields(target.provider_id)]
        self._by_bare_name: dict[str, list[Target]] = {}
        for target in established or self.listed.values():
            self._by_bare_name.setdefault(target.model, []).append(target)

    def find(self, name: str) -> Target | None:
        name = self.config.aliases.get(name, name)
        sharing = self._by_bare_name.get(name, ())
        return self.listed.get(name) or self._qualified(name) or (sharing[0] if len(sharing) == 1 else None)

    def resolve(self, name: str) -> Target:
        if target := self.find(name):
            return target
        raise Failure(Code.MODEL_NOT_FOUND, self._why_not_found(name))

    def is_explicit(self, name: str) -> bool:
        """Whether a name says which provider it means, as a qualified name and an alias do."""
        return name in self.config.aliases or name in self.listed or self._qualified(name) is not None

    def listing(self, model: str) -> list[Target]:
        """Return the model at each provider that lists it."""
        return [target for target in self.listed.values() if target.model == model]

    def providers_in_use(self) -> set[str]:
        """Return the providers that the user has: all but those that were looked for and not found."""
        with_models = {target.provider_id for target in self.listed.values()}
        return with_models | (self.config.providers.keys() - self._detected.guessed)

    def other_names(self) -> dict[str, Target]:
        """Return the aliases and bare model names, each with its target.

        A bare name with a slash can still be asked for, but listing it would double a large provider's rows.
        """
        names = (*self.config.aliases, *(name for name in self._by_bare_name if "/" not in name))
        return {name: target for name in names if name not in self.listed and (target := self.find(name))}

    def default(self) -> Target | None:
        """Return the user's `defaultModel`, or else the best model of the first provider that can serve Codex."""
        if chosen := self.config.default_model and self.find(self.config.default_model):
            return chosen
        candidates = filter(None, map(self.default_of, self._default_providers()))
        return min(candidates, key=lambda target: not is_selected(target), default=None)

    def default_of(self, provider_id: str) -> Target | None:
        """Return the default model of a provider's preset if it is on offer, or else its first.

        The provider's `models` setting narrows the choice, unless it would leave none.
        """
        usable = self.usable_at(provider_id)
        usable = {model: target for model, target in usable.items() if is_selected(target)} or usable
        preset = preset_of(provider_id, self.config.providers[provider_id])
        return usable.get((preset and preset.default_model) or "") or next(iter(usable.values()), None)

    def usable_at(self, provider_id: str) -> dict[str, Target]:
        """Return a provider's models that can serve Codex, which needs tools, by the provider's names for them."""
        return {
            target.model: target
            for target in self.listed.values()
            if target.provider_id == provider_id and target.info.supports_tools is not False
        }

    def _default_providers(self) -> list[str]:
        """Return the providers that may give the default, in order. An incidental one may only if it is alone."""
        with_models = dict.fromkeys(target.provider_id for target in self.listed.values())
        present = self.providers_in_use()
        excluded = self._detected.incidental if present - self._detected.incidental else frozenset()
        return sorted((name for name in with_models if name not in excluded), key=self._yields)

    def _yields(self, provider_id: str) -> bool:
        return provider_id in self._detected.yielding

    def _is_shadowed(self, provider_id: str, name: str) -> bool:
        return self._yields(provider_id) and name in self._reserved

    def _qualified(self, name: str) -> Target | None:
        provider_id, _, model = name.partition("/")
        if provider_id not in self.config.providers or self._is_shadowed(provider_id, name):
            return None
        is_usable = model and len(model) <= 256 and model.isprintable() and not model.startswith("-")
        return self._target(provider_id, model) if is_usable else None

    def _target(self, provider_id: str, model: str) -> Target:
        provider = self.config.providers[provider_id]
        info = assumed_model(provider, model)
        for layer in (self.discovered.get(provider_id, {}).get(model), provider.model_metadata.get(model)):
            info = info if layer is None else info.overlaid(layer)
        return Target(provider_id, provider, model, info)

    def _why_not_found(self, name: str) -> str:
        if not self.listed:
            return f"No provider serves the model {quoted(name)}, or any other. Run `gateway add` or `gateway doctor`."
        wanted = self.config.aliases.get(name, name)
        if sharing := self._by_bare_name.get(wanted):
            choices = " or ".join(quoted(target.slug) for target in sharing)
            return f"More than one provider has {quoted(wanted)}. Ask for {choices}, or choose under [aliases]."
        same = [target.slug for target in self.listing(wanted)]
        close = same or difflib.get_close_matches(wanted[:100], self.listed, n=1)
        hint = f" Did you mean {quoted(close[0])}?" if close else ""
        return (
            f"No provider serves the model {quoted(wanted)}.{hint} Use a name from `gateway models`, "
            "or point this name at one under [aliases] in gateway.toml."
        )


def is_selected(target: Target) -> bool:
    """Whether the provider's `models` setting, if it has one, takes in this model.

    Only `*` is a wildcard, because brackets are part of names such as `opus[1m]`.
    """
    patterns = target.provider.models
    return patterns is None or any(
        re.fullmatch(".*".join(map(re.escape, re.split(r"\*+", pattern))), target.model, re.IGNORECASE)
        for pattern in patterns
    )


def source_of(provider: Provider) -> str:
    """Return a hash of the provider's type and address, which shows whether a stored listing belongs to it."""
    address = (provider.command, provider.env) if isinstance(provider, CliProvider) else provider.base_url
    return jsontext.digest((provider.route, address))
