import sys

import pytest

pytest.register_assert_rewrite("tests.faults.trials")


@pytest.fixture(autouse=True)
def only_on_linux():
    if sys.platform != "linux":
        pytest.skip("these tests watch and limit the server through /proc and prlimit")
