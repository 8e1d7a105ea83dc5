"""What `gateway codex` decides before Codex starts, and after it has ended."""

import shlex

import msgspec

from tests.golden.cases import golden
from tests.golden.inputs import index_of
from translate.commands import codex_chats, codex_settings, codex_start, model_choice
from translate.commands.codex_arguments import CodexArguments, check_version, version_in
from translate.commands.codex_chats import Chat
from translate.core.user_error import UserError


def arguments_of(line):
    return CodexArguments(shlex.split(line)[2:])


def or_error(decide):
    try:
        return decide()
    except UserError as error:
        return str(error)


@golden("commands/codex")
def test_codex_arguments(case):
    printed = case.text("version.txt")
    check_version(version := version_in(printed))

    def verdict(line):
        words = arguments_of(line)
        settings = shlex.join(words.profile_flags(version)) if words.takes_our_profile else "overrides"
        settings += " if it can" * words.only_inspects
        return f"{line:52}{settings if words.needs_server else 'no server':24}{words.model or ''}".rstrip()

    return {"launches.txt": "\n".join(map(verdict, case.text("commands.txt").splitlines()))}


@golden("commands/start")
def test_starting_model(case):
    index, facts = index_of(case), case.json("facts.json")
    saved = msgspec.convert(facts.get("saved", {}), model_choice.Saved)
    target, stopped = model_choice.starting_model(saved, index), facts.get("stopped")
    lines = list(codex_start.default_notes(saved, index))
    if target is None or stopped:
        reason = model_choice.why_lost(model_choice.chosen_name(saved, index.config), stopped)
        stand_in = next(iter(model_choice.stand_ins(index, target, [stopped])), None)
        lines.append(str(model_choice.choose_another(reason, stand_in)))
    else:
        lines.append(f"starts with {target.slug} {codex_start.effort_for(target, facts.get('effort'))}")
        lines += codex_start.memory_notes(index, target, *facts.get("codex settings", []))
    if added := facts.get("added"):
        lines.append(codex_start.after_adding(index.find(facts.get("before", "")), target, index.find(added)))
    if "own profile" in facts:
        provider = codex_settings.in_place_of_profile({}, facts["profile"], [facts["own profile"]])
        lines += codex_settings.as_overrides(provider)[1::2]
    return {"start.txt": "\n".join(lines + ["has GPT models"] * (not codex_start.lacks_gpt(index)))}


@golden("commands/resume")
def test_resume(case):
    facts = case.json("facts.json")
    words, chats = arguments_of(facts["command"]), msgspec.convert(facts["chats"], list[Chat])
    lines = []
    if words.resumes and words.has("--last"):
        for search in codex_chats.searches_for_last(words, words.folder):
            lines.append(f"looks in {search['cwd']} for {search['sourceKinds']} of {list(search['modelProviders'])}")
        lines.append(
            or_error(lambda: shlex.join(words.resuming(codex_chats.resumable(next(iter(chats), None), words).id).words))
        )
    elif words.resumes and words.chat_id:
        lines.append(or_error(lambda: f"resumes {codex_chats.resumable(chats[0], words).id}"))
    if "started at" in facts:
        lines.append(f"afterwards: {codex_chats.way_back(chats, facts['started at'], words)}")
    return {"resume.txt": "\n".join(lines)}
