"""The page's server without a browser: whom it refuses, and how often it reads the ledger."""

import threading

import httpx
import pytest

from server.commands.usage_page.site import Site
from server.commands.usage_page.source import REST_FACTOR, Reading


@pytest.fixture(scope="module")
def site():
    with Site(lambda choices: "the numbers", lambda address: None) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield site
        site.shutdown()


def ask(site, method, path, secret="", **headers):
    url = f"http://127.0.0.1:{site.server_address[1]}{path}"
    headers["authorization"] = f"Bearer {secret}".strip()
    answer = httpx.request(method, url, headers=headers, trust_env=False, verify=False)
    assert answer.headers["cache-control"] == "no-store"
    assert answer.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert "set-cookie" not in answer.headers
    return answer


def new_code(site):
    return site.address("browser").partition("#")[2]


def test_a_code_buys_the_key_once_and_only_the_key_reads(site):
    code = new_code(site)

    assert [ask(site, "GET", "/view", secret).status_code for secret in ("", code)] == [401, 401]
    key = ask(site, "POST", "/key", code).text
    assert ask(site, "GET", "/view", key).text == "the numbers"
    assert [ask(site, "POST", "/key", secret).status_code for secret in ("", code, key)] == [401, 401, 401]
    assert [ask(site, method, "/view", key).status_code for method in ("POST", "DELETE")] == [404, 501]
    assert ask(site, "GET", "/site.py", key).status_code == 404


@pytest.mark.parametrize("headers", [{"host": "example.com:80"}, {"origin": "http://127.0.0.1:1"}, {"origin": "null"}])
def test_another_site_is_refused_and_does_not_use_up_the_code(site, headers):
    code = new_code(site)

    assert ask(site, "POST", "/key", code, **headers).status_code == 403
    key = ask(site, "POST", "/key", code).raise_for_status().text
    assert ask(site, "GET", "/view", key, **headers).status_code == 403


def test_a_slow_ledger_is_read_only_after_a_change_and_a_rest():
    clock = [0]

    def read_for_three_seconds():
        clock[0] += 3
        return clock[0]

    reading = Reading(read_for_three_seconds, lambda: clock[0])

    assert [reading.at("first"), reading.at("changed")] == [3, 3]
    clock[0] += 3 * REST_FACTOR
    assert reading.at("first") == 3
    assert reading.at("changed") == 6 + 3 * REST_FACTOR
