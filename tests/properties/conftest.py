import pytest

from tests.properties.test_served import Server


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    with server.runner:
        yield server
        server.runner.run(server.__aexit__())
