"""What `gateway doctor` finds."""

from tests.golden.cases import golden
from tests.golden.commands.test_commands import PROVIDER
from tests.golden.inputs import index_of, records_of
from translate.commands import codex_setup
from translate.commands.doctor import gateway_checks, ledger_checks, program_checks
from translate.core.config import DEFAULT_PORT
from translate.records.status import Status, provider_statuses
from translate.settings import network


@golden("commands/doctor")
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
    has_service = facts.get("service", False)
    modes = ({path: int(mode, 8) for path, mode in facts[kind].items()} for kind in ("secret files", "trusted files"))
    status = facts["server"] and Status(
        **dict.fromkeys(Status.__struct_fields__)
        | {"version": facts["server"]["version"], "code": facts["server"].get("code", "installed")}
        | {"environment": facts["server"].get("keys", "the shell's")}
        | {"network": network.without_secrets(variables) if (variables := facts["server"].get("environment")) else None}
        | {"providers": provider_statuses(index, facts["server"]["problems"], ())}
    )
    return [
        *gateway_checks.configuration(index, "gateway.toml"),
        *gateway_checks.file_modes(*modes),
        *gateway_checks.server(
            status, DEFAULT_PORT, "1.0.0", "installed", is_expected=codex_setup.uses_gateway(facts["codex settings"])
        ),
        *gateway_checks.server_environment(status, shell, "the shell's", has_service=has_service),
        *gateway_checks.providers(
            provider_statuses(index, facts["problems"], facts["guessed"]), status, has_service=has_service
        ),
        *gateway_checks.service_keys(index, shell),
        *(program_checks.cli_version(name, found) for name, found in facts["versions"].items()),
        program_checks.catalog(list(index.listed), [name for name in index.listed if facts["codex accepts"]]),
        *program_checks.codex_config(facts["codex settings"], PROVIDER, index, shell),
        *gateway_checks.windows(index),
        *ledger_checks.recent_failures(records_of(case)),
    ]
