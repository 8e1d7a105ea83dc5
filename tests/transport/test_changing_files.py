"""A key file that is being saved, and a ledger that moves while it is open."""

import pytest

from translate.core.failures import UserError
from translate.records.accounting import Record
from transport.storage.key_files import read_key_file
from transport.storage.ledger import Ledger, read_records


def test_the_last_key_serves_until_another_is_saved(tmp_path):
    file = tmp_path / "key"
    with pytest.raises(UserError):
        read_key_file(file)
    file.write_text("first-key\n")
    assert read_key_file(file) == "first-key\n"

    file.unlink()
    assert read_key_file(file) == "first-key"
    for unfinished in ("", "first"):
        file.write_text(unfinished)
        assert read_key_file(file) == "first-key"
    file.write_text("second")
    assert read_key_file(file) == "second"


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_ledger_that_moves_in_a_burst_keeps_its_rows_and_later_ones_go_to_the_new_one(tmp_path, is_replaced):
    path, moved, backup = tmp_path / "ledger", tmp_path / "moved", tmp_path / "backup"
    earlier, ledger = Ledger(backup), Ledger(path)
    earlier.add(Record(started_at=1), None)
    earlier.close()
    ledger.add(Record(started_at=2), None)

    path.rename(moved)
    if is_replaced:
        backup.rename(path)
    ledger.add(Record(started_at=3), None)
    ledger.close()

    assert [row.started_at for row in read_records(path, 0)] == ([1, 3] if is_replaced else [3])
    assert [row.started_at for row in read_records(moved, 0)] == [2]
