"""What the commands decide, apart from the files and processes that they act on."""

from tests.golden.cases import golden
from tests.golden.inputs import index_of
from translate.commands import adding, codex_settings, codex_setup, service
from translate.core.config import DEFAULT_PORT
from translate.settings.toml_lines import parse_toml

PROVIDER = codex_settings.provider_table(DEFAULT_PORT, ["/opt/gateway", "token"])


@golden("commands/add")
def test_add(case):
    given, before = case.json("command.json"), case.text("gateway.toml")
    words = [given.get(name) for name in ("what", "name", "url", "api")]
    addition = adding.plan(*words, before, given.get("environment", {}))
    after = adding.with_provider(before, addition.id, addition.table | given.get("key", {}), given.get("models", []))
    return {"addition.json": addition, "gateway.toml": after}


@golden("commands/setup")
def test_setup(case):
    before = case.text("config.toml") if case.owns("config.toml") else None
    model = codex_settings.model_settings(index_of(case).default())
    after, receipt = codex_setup.set_up(before, PROVIDER, model, None)
    assert codex_setup.set_up(after, PROVIDER, model, receipt) == (after, receipt)
    assert codex_setup.knows_way_back(parse_toml(after), receipt) != codex_setup.uses_gateway(parse_toml(before or ""))
    if case.owns("later.toml"):
        return {"undone.toml": codex_setup.undo(case.text("later.toml"), receipt)}
    outputs = {"config.toml": after, "changes.txt": "\n".join(codex_setup.changed_lines(before or "", after))}
    undone = codex_setup.undo(after, receipt)
    return outputs if undone == before else outputs | {"undone.toml": undone}


@golden("commands/profile")
def test_profile(case):
    model = codex_settings.model_settings(index_of(case).default())
    overrides = codex_settings.as_overrides(
        model | {"model_providers.gateway": PROVIDER} | codex_settings.token_from_file("/my home/token")
    )
    model = {} if case.owns("keep-model") else model
    profile = codex_setup.profile(case.text("profile.toml"), PROVIDER, model, parse_toml(case.text("config.toml")))
    return {"profile.toml": profile} | ({"overrides.txt": "\n".join(overrides)} if case.owns("gateway.toml") else {})


@golden("commands/service")
def test_service(case):
    shell, command = case.json("environment.json"), ["/opt/my tools/gateway", "serve"]
    variables = service.environment(shell)
    for file in (service.systemd_unit(command, variables), service.launchd_agent(command, variables)):
        assert service.has_home(file, shell.get("GATEWAY_HOME"))
        assert not service.has_home(file, "/another/home")
        assert service.has_home(file, None) == ("GATEWAY_HOME" not in shell)
    return {
        "unit.service": service.systemd_unit(command, variables).decode(),
        "agent.plist": service.launchd_agent(command, variables).decode(),
        "shell-only-keys.json": codex_setup.shell_only_keys(index_of(case).config),
        "left-behind.json": list(service.left_behind(index_of(case).config, shell)),
    }
