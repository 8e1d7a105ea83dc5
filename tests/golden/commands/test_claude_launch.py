"""What `gateway claude` decides before Claude Code starts, and how it undoes a pick."""

import shlex

from tests.golden.cases import golden, one_line
from tests.golden.commands.test_codex_launch import or_error
from tests.golden.inputs import index_of
from translate.callers.responses.picker import Habits
from translate.commands import claude_arguments, claude_models, claude_pick, claude_settings
from translate.stages.route.index import ModelIndex


@golden("commands/claude/arguments")
def test_claude_arguments(case):
    def verdict(line):
        return f"{line}\n    {one_line(or_error(lambda: claude_arguments.parse(shlex.split(line)[2:])))}"

    return {"launches.txt": "\n".join(map(verdict, case.text("commands.txt").splitlines()))}


@golden("commands/claude/launch")
def test_claude_settings(case):
    everything, facts = index_of(case), case.json("facts.json")
    claude_models.check_served(facts["model"], everything)
    index = ModelIndex(claude_models.without_plans(everything.config), {})
    lineup = claude_models.lineup(index, Habits(), index.resolve(facts["model"]))
    settings = claude_settings.settings(lineup, index, facts.get("settings", {}))
    outputs = {"settings.json": settings}
    if environ := facts.get("environment"):
        outputs["environment.json"] = inner = claude_settings.environment(environ, 8484, "TOKEN", settings["model"])
        assert claude_settings.outer_environment(inner) == environ
    notes = "\n".join(claude_models.notes(lineup.start))
    return outputs | ({"notes.txt": notes} if notes else {})


@golden("commands/claude/picks")
def test_claude_picks(case):
    index = index_of(case)
    changes = case.json("changes.json").items()
    return {"undone.json": {what: claude_pick.undo(old, new, index, row) for what, (old, new, row) in changes}}
