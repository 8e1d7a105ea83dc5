"""A process that is stopped during a ChatGPT refresh, as in a laptop whose lid closes."""

import signal
import subprocess
import sys
import time

from tests.harness.chatgpt import LoginFile
from tests.harness.programs import PATIENCE_SECONDS, REPOSITORY, clean_environment
from tests.standins.issuer import Issuer, Rotate
from tests.standins.script import Stall

REFRESH = """
import sys, uvloop
from transport.host.home import Home
from transport.host.http import Clients
from transport.upstreams.login import store

async def refresh():
    store.TOKEN_SECONDS, clients = 2, Clients()
    await store.Login(Home.locate(), "chatgpt", sys.argv[1], clients).access()
    await clients.close()

uvloop.run(refresh())
"""


def test_a_new_token_that_came_during_a_sleep_is_stored(tmp_path):
    env = clean_environment(tmp_path / "home", "") | {"GATEWAY_HOME": str(tmp_path)}
    with Issuer() as issuer:
        login, stall = LoginFile(tmp_path), Stall()
        grant = login.sign_in(issuer, expires_in=0)
        issuer.queue(Rotate(stall=stall))
        with subprocess.Popen([sys.executable, "-c", REFRESH, issuer.url], env=env, cwd=REPOSITORY) as process:
            stall.wait_until_reached()
            process.send_signal(signal.SIGSTOP)
            stall.release()
            time.sleep(2.5)  # Past the refresh's time limit.
            process.send_signal(signal.SIGCONT)
            assert process.wait(PATIENCE_SECONDS) == 0

    assert login.read()["refresh_token"] == grant.refresh_token
