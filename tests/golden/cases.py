"""Golden cases: folders under fixtures/ that hold their inputs and their expected outputs side by side.

@each_case("upstreams/login/refresh")
def test_refresh(case, snapshot):
    case.expect(snapshot, {"outcome.json": judge(case.json("case.json"))})
"""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pytest
from syrupy.data import SnapshotCollections
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from translate.core.user_error import UserError

FIXTURES = Path(__file__).parents[2] / "fixtures"
EXPECTED = "expected-"
WIDTH = 120


@dataclass(frozen=True)
class Case:
    """An input that a case lacks is taken from the nearest folder above it."""

    folder: Path

    @property
    def name(self):
        return self.folder.relative_to(FIXTURES).as_posix()

    @property
    def parent(self):
        return Case(self.folder.parent)

    @property
    def is_full(self):
        """Whether the case shows its outputs whole. Other cases leave out what a full case already holds."""
        return self.folder.name == "full"

    def owns(self, *names):
        return any((self.folder / name).exists() for name in names)

    def find(self, name):
        folders = [folder for folder in (self.folder, *self.folder.parents) if folder.is_relative_to(FIXTURES)]
        return next((folder / name for folder in folders if (folder / name).exists()), None)

    def bytes(self, name):
        file = self.find(name)
        assert file, f"{self.name} has no {name}"
        return file.read_bytes()

    def text(self, name):
        return self.bytes(name).decode()

    def json(self, name, default=None):
        return default if default is not None and not self.find(name) else json.loads(self.bytes(name))

    def expect(self, snapshot, outputs):
        """Compare each output with the file `expected-NAME`. Text is kept as it is; anything else becomes JSON."""
        files = {self.folder / f"{EXPECTED}{name}": output for name, output in outputs.items()}
        for file, output in files.items():
            text = output if isinstance(output, str) else pretty(output)
            assert text.removesuffix("\n") + "\n" == snapshot(extension_class=_stored_in(file)), file.name
        for stale in set(self.folder.glob(f"{EXPECTED}*")) - set(files):
            assert snapshot.update_snapshots, f"the case no longer gives {stale.name}; run tools/regenerate"
            stale.unlink()


def full_case(area):
    folder = FIXTURES / area / "full"
    assert folder.is_dir(), f"{area} has no full case"
    return Case(folder)


def each_case(*areas, where=lambda case: True):
    """Run a test once for each innermost folder of these areas of fixtures/."""
    folders = sorted(path for area in areas for path in (FIXTURES / area).rglob("*") if path.is_dir())
    innermost = sorted(set(folders) - {folder.parent for folder in folders})
    cases = [case for case in map(Case, innermost) if where(case)]
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def golden(area):
    """Make a test of a function from a case to its outputs. A mistake of the user's is an output too."""

    def decorate(outputs_of):
        def test(case, snapshot):
            try:
                outputs = outputs_of(case)
            except UserError as error:
                outputs = {"error.txt": str(error)}
            case.expect(snapshot, outputs)

        return each_case(area)(test)

    return decorate


def one_line(value):
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False)


def pretty(value, indent="", taken=0):
    """JSON in which whatever fits on a line stays on it. Keys keep their order, which a prompt cache cares about."""
    value = msgspec.to_builtins(value)
    line, inner = one_line(value), indent + "  "
    if not value or not isinstance(value, dict | list | tuple) or len(indent) + taken + len(line) < WIDTH:
        return line
    if isinstance(value, dict):
        entries, brackets = [(f"{one_line(key)}: ", entry) for key, entry in value.items()], "{}"
    else:
        entries, brackets = [("", entry) for entry in value], "[]"
    lines = ",\n".join(inner + label + pretty(entry, inner, len(label)) for label, entry in entries)
    return f"{brackets[0]}\n{lines}\n{indent}{brackets[1]}"


def _stored_in(file):
    class BesideTheInputs(SingleFileSnapshotExtension):
        _write_mode = WriteMode.TEXT

        @classmethod
        def get_location(cls, **_):
            return str(file)

        @classmethod
        def matches_test_location(cls, **_):
            return True

        def discover_snapshots(self, **_):
            """syrupy would take the inputs for unused snapshots, and delete them."""
            return SnapshotCollections()

    return BesideTheInputs
