"""The work of `gateway codex` up to Codex's start, and what is said after its end."""

import contextlib
import os
import sys
import time
from typing import NoReturn

from server.commands.launch_model import ModelSearch, warn
from translate.commands import codex_chats, codex_settings, codex_start, model_choice
from translate.commands.codex_arguments import CodexArguments, check_version
from translate.commands.codex_chats import Chat
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.stages.route.index import ModelIndex
from transport.commands import codex_files, foreground, launches
from transport.commands.codex_chats import NoAnswerError, SavedChats, saved_chats
from transport.host import leases
from transport.host.home import Home
from transport.storage.asked import ask_for_row
from transport.storage.settings import load_settings


def launch(program: str, parsed: CodexArguments) -> NoReturn:
    if parsed.needs_server:
        try:
            _Launch(program, parsed).run()
        except UserError as error:
            if not parsed.only_inspects:
                raise
            warn(f"{error}\nWhat follows is about Codex without the gateway.")
    foreground.become([program, *parsed.words], codex_settings.bypassing_proxy(os.environ))


class _Launch:
    """One start of Codex with the gateway's settings."""

    def __init__(self, program: str, arguments: CodexArguments) -> None:
        self._program, self._arguments = program, arguments
        self._home = Home.locate()
        self._config = load_settings(self._home).config
        self._environ = codex_settings.bypassing_proxy(os.environ)
        self._provider = codex_files.provider_table(self._home, self._config.port)
        self._notes: list[str] = []

    def run(self) -> NoReturn:
        version = launches.codex_version(self._home, self._program, afresh=self._arguments.opens_screen)
        check_version(version)
        leases.register_client(self._home)
        search = ModelSearch(self._home, self._config, may_run_ahead=self._arguments.is_exec)
        chat = self._chat_to_resume()
        if chat and self._arguments.has("--last"):
            self._arguments = self._arguments.resuming(chat.id)
        overrides = self._settle_model(search, chat)
        if self._arguments.takes_our_profile:
            ours = [*self._arguments.profile_flags(version), *codex_settings.as_overrides(overrides)]
        else:
            ours = codex_settings.as_overrides(self._in_place_of_profile() | overrides)
        if self._arguments.is_exec and search.has_seen_server:  # Otherwise the usual auth command waits for it.
            ours += codex_settings.as_overrides(codex_settings.token_from_file(str(self._home.token_file)))
        command = [self._program, *ours, *self._arguments.words]
        for note in self._notes:
            warn(note)
        if self._arguments.opens_screen and sys.stderr.isatty():
            self._run_and_follow_up(command, search.index)
        self._give_gpt_tip(search.index)
        foreground.become(command, self._environ)

    def _settle_model(self, search: ModelSearch, chat: Chat | None) -> Json:
        """Bring the profile up to date, and return the settings by which this launch differs from it."""
        saved, asked = launches.saved_model(self._home), self._arguments.model
        chosen = model_choice.chosen_name(saved, self._config)
        # A resumed chat stays with its model, whatever a new chat would start with.
        earlier = (chat and chat.model) or self._model_in_own_profile(search.index) or chosen
        if asked:
            target = search.asked(asked)
        else:
            target = search.chosen(earlier, may_ask=not self._arguments.only_inspects) if earlier else search.default()
        profile = self._update_profile(saved, search.index, None if asked or earlier else target)
        if target is None:
            return {}
        ask_for_row(self._home, asked or target.slug)
        self._notes += codex_start.memory_notes(search.index, target, *self._layers(profile))
        if target.slug == profile.get("model"):
            return {}
        effort = codex_start.effort_for(target, profile.get("model_reasoning_effort"))
        return effort if asked else effort | {"model": target.slug}

    def _update_profile(self, saved: model_choice.Saved, index: ModelIndex, first_model: Target | None) -> Json:
        """Write the profile. A new `defaultModel` goes into it as soon as a provider has that model."""
        is_new = model_choice.default_wins(saved, self._config)
        default = index.find(self._config.default_model or "") if is_new else None
        target = default or first_model
        is_saved = target is None or target.slug == saved.model
        model = codex_settings.model_settings(target) if target and not is_saved else {}
        profile = codex_files.update_profile(self._provider, model)
        if default or not is_new:
            launches.note_default(self._home, model_choice.default_name(self._config))
        self._notes += codex_start.default_notes(saved, index)
        return profile

    def _model_in_own_profile(self, index: ModelIndex) -> str | None:
        """Return the gateway model that /model has saved to the profile that the user names with `-p`."""
        name = self._arguments.profile
        model = None if self._arguments.takes_our_profile or not name else codex_files.users_settings(name).get("model")
        return model if isinstance(model, str) and index.is_explicit(model) else None

    def _layers(self, profile: Json) -> list[Json]:
        """Return the settings that Codex will read, of which the last wins."""
        arguments = self._arguments
        flags = dict.fromkeys(arguments.values("--enable"), True) | dict.fromkeys(arguments.values("--disable"), False)
        chosen = codex_files.users_settings(arguments.profile) if arguments.profile else profile
        return [codex_files.users_settings(), chosen, {"features": flags}]

    def _in_place_of_profile(self) -> Json:
        profile = codex_files.users_settings(codex_settings.PROFILE)
        return codex_settings.in_place_of_profile(self._provider, profile, self._layers({}))

    def _saved_chats(self) -> contextlib.AbstractContextManager[SavedChats]:
        return saved_chats([self._program, *codex_settings.as_overrides(self._in_place_of_profile())], self._environ)

    def _chat_to_resume(self) -> Chat | None:
        """Return the chat that `resume` means, or None if that is left to Codex, which refuses another provider's."""
        arguments = self._arguments
        if arguments.resumes and (arguments.has("--last") or arguments.chat_id):
            with contextlib.suppress(NoAnswerError), self._saved_chats() as chats:
                if arguments.chat_id and not arguments.has("--last"):
                    return codex_chats.resumable(chats.by_id(arguments.chat_id), arguments)
                searches = codex_chats.searches_for_last(arguments, os.path.abspath(arguments.folder))
                return codex_chats.resumable(next((c for one in searches for c in chats.listed(one)), None), arguments)
        elif arguments.resumes:
            self._notes.append(codex_chats.FORK_HINT)
        return None

    def _run_and_follow_up(self, command: list[str], index: ModelIndex) -> NoReturn:
        """Run Codex's screen, and afterwards say what it has covered, and how to come back to the chat."""
        started_at = time.time()
        status = foreground.run_in_foreground(command, self._environ)
        if status >= 0:
            with contextlib.suppress(OSError, KeyboardInterrupt):  # The terminal may be gone. The status must not be.
                if status == 0 and not codex_files.is_set_up() and not self._arguments.is_elsewhere:
                    self._show_way_back(started_at)
                for note in self._notes:
                    if status or note != codex_chats.FORK_HINT:
                        warn(note)
                self._give_gpt_tip(index)
        foreground.end_like(status)

    def _show_way_back(self, started_at: float) -> None:
        latest: list[Chat] = []
        with contextlib.suppress(NoAnswerError), self._saved_chats() as chats:
            latest = chats.listed(codex_chats.listing(os.path.abspath(self._arguments.folder), with_scripts=False))
        if line := codex_chats.way_back(latest, started_at, self._arguments):
            warn(line)

    def _give_gpt_tip(self, index: ModelIndex) -> None:
        """Give the tip once, and only where a person will read it."""
        is_due = sys.stderr.isatty() and not launches.load(self._home).gave_gpt_tip
        if is_due and codex_files.has_login() and codex_start.lacks_gpt(index):
            warn(codex_start.GPT_TIP)
            launches.update(self._home, gave_gpt_tip=True)
