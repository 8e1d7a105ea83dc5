"""Which requests go through a proxy, and what an obstacle on the way is called."""

import pytest

from translate.core.failures import Failure
from translate.core.user_error import UserError
from translate.settings import config_file
from translate.stages.classify import network
from translate.upstreams.discovery import Get, over_http
from translate.upstreams.proxies import proxy_for
from translate.wire.http import HttpResponse

PROXY = "http://proxy.example:3128"


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("", "localhost 127.0.0.2:9 [::1]", "a.example localhost.example"),
        ("*", "a.example 192.0.2.1", ""),
        ("192.0.2.0/24", "192.0.2.7 192.0.2.7:8000", "198.51.100.7 a.example [2001:db8::1]"),
        ("192.0.2.9/24", "192.0.2.7", "198.51.100.7"),
        ("2001:db8::/32", "[2001:db8::1]:8000", "192.0.2.7"),
        ("[2001:db8::1]:8000, 2001:db8::2", "[2001:db8::1]:8000 [2001:db8::2]", "[2001:db8::1]"),
        ("a.example:8000,b.example:443", "a.example:8000 b.example", "a.example b.example:8000"),
        ("*.a.example", "x.a.example x.y.a.example a.example", "xa.example a.example.org"),
        (".a.example", "x.a.example a.example.", "xa.example"),
        ("B.example , A.Example", "a.example x.a.example B.EXAMPLE", "c.example"),
        (",., :80 192.0.2.0/99 a.example:x", "", "a.example 192.0.2.7"),
    ],
)
def test_no_proxy_exempts_the_hosts_that_it_names(no_proxy, direct, proxied):
    expected = dict.fromkeys(direct.split()) | dict.fromkeys(proxied.split(), PROXY)
    assert {host: proxy_for(f"https://{host}/v1", {"https": PROXY, "no": no_proxy}) for host in expected} == expected


def test_a_schemes_own_proxy_comes_before_the_one_for_all():
    proxies = {"https": PROXY, "all": "other.example:80"}
    assert proxy_for("https://a.example", proxies) == PROXY
    assert proxy_for("http://a.example", proxies) == "http://other.example:80"
    assert proxy_for("http://a.example", {}) is None


@pytest.mark.parametrize(
    ("failure", "words", "is_final"),
    [
        (network.tunnel_refused("api", 407), "user name and password", True),
        (network.tunnel_refused("api", 403), "proxy refused", True),
        (network.tunnel_refused("api", 503), "proxy could not reach", False),
        (network.proxy_unreachable(), "proxy could not be reached", False),
        (network.unusable_proxy("SOCKS5://me:hush@proxy.example"), "SOCKS", True),
        (network.unusable_proxy("ftp://me:hush@proxy.example"), "no valid proxy", True),
        (network.unusable_address("api"), "baseUrl", True),
        (network.untrusted("api", "it has expired"), "it has expired", True),
    ],
)
def test_an_obstacle_is_final_unless_it_may_pass(failure, words, is_final):
    assert (words in failure.message, "hush" in failure.message, failure.code.final) == (True, False, is_final)


@pytest.mark.parametrize(("status", "body"), [(200, b"\xef\xbb\xbf\n<html>"), (302, b""), (511, b"")])
def test_a_captive_portal_in_place_of_a_listing_is_named(status, body):
    discovery = over_http(get for get in [Get("https://a.example/models", {})])
    next(discovery)
    with pytest.raises(Failure, match="captive portal"):
        discovery.send(HttpResponse(status, {}, body))


@pytest.mark.parametrize("host", ["127.0.0.01", "127.1", "127.0.0.256", "2130706433", "a..example", "a" * 64])
def test_a_host_that_nothing_can_connect_to_is_refused_in_the_settings(host):
    with pytest.raises(UserError, match=r"providers\.p\.baseUrl: the host"):
        config_file.parse_config(f'[providers.p]\ntype = "chat-completions"\nbaseUrl = "http://{host}:9/v1"')
