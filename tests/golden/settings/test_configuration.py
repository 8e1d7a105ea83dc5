"""What a configuration amounts to: its settings or its mistake."""

from tests.golden.cases import each_case
from translate.core.user_error import UserError
from translate.settings.config_file import parse_config


@each_case("settings/configuration")
def test_configuration(case, snapshot):
    try:
        outputs = {"settings.json": parse_config(case.text("gateway.toml"))}
    except UserError as error:
        outputs = {"error.txt": str(error)}
    case.expect(snapshot, outputs)
