"""Several `gateway codex` at once, with a program in Codex's place that waits for its input to end."""

import contextlib
import subprocess

from tests.harness.programs import kill_group
from tests.harness.providers import CHAT_MODEL
from transport.host import leases
from transport.host.home import Home


def test_launches_that_race_share_one_server_which_outlives_the_one_that_started_it(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers})
    codex = gateway.folder / "bin" / "codex"
    codex.write_text("#!/bin/sh\necho started\nread line\n")
    codex.chmod(0o755)
    home = Home(gateway.home, gateway.home)
    chat.always("Still here.")

    with contextlib.ExitStack() as stack:
        first, second = launches = [gateway.spawn("codex", stdin=subprocess.PIPE) for _ in range(2)]
        for launch in launches:
            stack.callback(kill_group, launch)
        assert [launch.stdout.readline() for launch in launches] == ["started\n"] * 2
        server = gateway.status()["pid"]

        for leaving, is_still_needed in ((first, True), (second, False)):
            kill_group(leaving)
            assert gateway.client.stream(CHAT_MODEL).text == "Still here."
            assert (gateway.status()["pid"], leases.has_clients(home)) == (server, is_still_needed)
