"""What the commands decide, apart from the files and processes that they act on."""

import functools
import shlex
from datetime import timedelta, timezone

import msgspec

from tests.golden.cases import each_case
from tests.golden.inputs import index_of
from translate.commands import adding, codex_settings, codex_setup, doctor, service
from translate.core import failures
from translate.core.config import DEFAULT_PORT
from translate.core.failures import UserError
from translate.records import usage
from translate.records.accounting import Record
from translate.records.status import Status, provider_statuses
from translate.settings import in_force as settings
from translate.settings.config_file import parse_config

PROVIDER = codex_settings.provider_table(DEFAULT_PORT, ["/opt/gateway", "token"])
ZONE = timezone(timedelta(hours=-8))


def golden(area):
    """Make a test of a function from a case to its outputs. A mistake of the user's is an output too."""

    def decorate(outputs_of):
        def test(case, snapshot):
            try:
                outputs = outputs_of(case)
            except UserError as error:
                outputs = {"error.txt": str(error)}
            case.expect(snapshot, outputs)

        return each_case(f"commands/{area}")(test)

    return decorate


def records_of(case):
    return msgspec.convert(case.json("ledger.json", []), list[Record])


@golden("add")
def test_add(case):
    given, before = case.json("command.json"), case.text("gateway.toml")
    words = [given.get(name) for name in ("what", "name", "url", "api")]
    addition = adding.plan(*words, before, given.get("environment", {}))
    after = adding.with_provider(before, addition.id, addition.table | given.get("key", {}), given.get("models", []))
    return {"addition.json": addition, "gateway.toml": after}


@golden("detection")
def test_detection(case):
    facts = case.json("facts.json")
    config = parse_config(f"port = {facts['port']}\n{facts.get('gateway.toml', '')}")
    found = settings.in_force(config, facts["environment"], facts["commands"])
    providers = found.config.providers
    gone = {
        failure.code: [name for name in providers if found.is_gone(name, failure)]
        for failure in (failures.unavailable(), failures.key_refused())
    }
    return {"providers.json": providers, "unlisted-after-a-failure.json": gone}


@golden("setup")
def test_setup(case):
    before = case.text("config.toml") if case.owns("config.toml") else None
    model = codex_settings.model_settings(index_of(case).default())
    after, receipt = codex_setup.set_up(before, PROVIDER, model, None)
    assert codex_setup.set_up(after, PROVIDER, model, receipt) == (after, receipt)
    if case.owns("later.toml"):
        return {"undone.toml": codex_setup.undo(case.text("later.toml"), receipt)}
    outputs = {"config.toml": after, "changes.txt": "\n".join(codex_setup.changed_lines(before or "", after))}
    undone = codex_setup.undo(after, receipt)
    return outputs if undone == before else outputs | {"undone.toml": undone}


@golden("profile")
def test_profile(case):
    model = codex_settings.model_settings(index_of(case).default())
    overrides = codex_settings.as_overrides(model | {"model_providers.gateway": PROVIDER})
    profile = codex_setup.profile(case.text("profile.toml"), PROVIDER, model)
    return {"profile.toml": profile} | ({"overrides.txt": "\n".join(overrides)} if case.owns("gateway.toml") else {})


@golden("codex")
def test_codex_arguments(case):
    def verdict(line):
        words = shlex.split(line)[2:]
        takes_profile = codex_settings.takes_our_profile(words)
        settings = shlex.join(codex_settings.profile_arguments(words)) if takes_profile else "overrides"
        model = codex_settings.chosen_model(words)
        return f"{line:52}{settings if codex_settings.needs_server(words) else 'no server':24}{model or ''}".rstrip()

    return {"launches.txt": "\n".join(map(verdict, case.text("commands.txt").splitlines()))}


@golden("service")
def test_service(case):
    shell, command = case.json("environment.json"), ["/opt/my tools/gateway", "serve"]
    variables = service.environment(shell)
    return {
        "unit.service": service.systemd_unit(command, variables).decode(),
        "agent.plist": service.launchd_agent(command, variables).decode(),
        "left-behind.json": list(service.left_behind(index_of(case).config, shell)),
    }


@golden("usage")
def test_usage(case):
    report = functools.partial(usage.report, records_of(case), zone=ZONE)
    by_day = report("day")
    outputs = {"by-day.json": by_day, "rows.json": {by: report(by).rows for by in ("model", "thread")}}
    return outputs | ({"advice.txt": usage.miss_advice(by_day.cache_misses)} if by_day.cache_misses else {})


@golden("doctor")
def test_doctor(case):
    """A case's facts replace those of a healthy installation, and only the findings that differ are shown."""
    healthy = case.parent.json("facts.json")
    usual = findings(case.parent, healthy) if case.owns("facts.json", "gateway.toml", "ledger.json") else []
    found = findings(case, healthy | case.json("facts.json"))
    lines = [
        f"{one.level:9}{one.topic:13}{one.text}" + (f"\n{'':22}{one.fix}" if one.fix else "")
        for one in found
        if one not in usual
    ]
    return {"findings.txt": "\n".join(lines) or "Nothing differs."}


def findings(case, facts):
    index, shell = index_of(case), facts["environment"]
    modes = ({path: int(mode, 8) for path, mode in facts[kind].items()} for kind in ("secret files", "trusted files"))
    status = facts["server"] and Status(
        **dict.fromkeys(Status.__struct_fields__)
        | {"version": facts["server"]["version"]}
        | {"providers": provider_statuses(index, facts["server"]["problems"], ())}
    )
    return [
        *doctor.configuration(index, "gateway.toml"),
        *doctor.file_modes(*modes),
        *doctor.server(status, DEFAULT_PORT, "1.0.0", is_expected=codex_setup.uses_gateway(facts["codex settings"])),
        *doctor.providers(provider_statuses(index, facts["problems"], facts["guessed"]), status),
        *doctor.service_keys(index, shell),
        *(doctor.cli_version(name, found) for name, found in facts["versions"].items()),
        doctor.catalog(list(index.listed), [name for name in index.listed if facts["codex accepts"]]),
        *doctor.codex_config(facts["codex settings"], PROVIDER, index, shell),
        *doctor.windows(index),
        *doctor.recent_failures(records_of(case)),
    ]
