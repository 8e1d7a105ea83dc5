"""A ledger that moves while it is open."""

import pytest

from translate.records.accounting import Record
from transport.storage.ledger import Ledger, read_records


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
