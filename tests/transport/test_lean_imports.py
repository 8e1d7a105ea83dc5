"""The lean import of the HTTP libraries, which only a new process can show."""

import subprocess
import sys

import pytest

from tests.harness.programs import REPOSITORY

PROBE = """
import os, sys
from transport.host.lean_imports import load_http_libraries
load_http_libraries()
print(os.environ.get("SSL_CERT_FILE"), *(name in sys.modules for name in ("aiohttp", "httpx", "rich")))
"""


@pytest.mark.parametrize("env", [{}, {"SSL_CERT_FILE": "company.pem"}])
def test_the_users_certificate_file_stays_named_and_no_command_line_is_loaded(env):
    printed = subprocess.check_output([sys.executable, "-c", PROBE], env=env, cwd=REPOSITORY, text=True)

    assert printed.split() == [env.get("SSL_CERT_FILE", "None"), "True", "True", "False"]
