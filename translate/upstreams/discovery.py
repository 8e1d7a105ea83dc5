"""Discovery over HTTP, without I/O: a generator yields each request, and is sent the answer to it."""

import json
from collections.abc import Callable, Generator
from typing import Any

from msgspec import Struct

from translate.core import jsontext
from translate.core.failures import Code, Failure
from translate.core.jsontext import Json
from translate.core.models import Models
from translate.stages.classify import errors, network
from translate.wire.http import HttpResponse


class Get(Struct, frozen=True):
    """A request that discovery needs the answer to."""

    url: str
    headers: dict[str, str]
    optional: bool = False  # If it fails, its answer is None and discovery goes on.
    if_absent: Json | None = None  # The answer to go on with if the host has no such address.
    body: bytes | None = None  # JSON, for a look-up that is made by POST.
    version: str | None = None  # If it is set, a successful answer holds until it changes.


Discovery = Generator[Get, Any, Models]
"""A route's own discovery, which is sent the decoded JSON of each answer."""

HttpDiscovery = Generator[Get, HttpResponse | Failure, Models]
"""The same for the transport, which sends each response as it came, or the reason why there was none."""


def over_http(discovery: Discovery, reword: Callable[[Failure], Failure] = lambda failure: failure) -> HttpDiscovery:
    """Decode each response for a route's discovery. `reword` lets the route put a failure in its own terms."""
    answer = None
    try:
        while True:
            get = discovery.send(answer)
            answer = _answer(get, (yield get))
    except StopIteration as stop:
        models: Models = stop.value
        return models
    except Failure as failure:
        raise reword(failure) from None
    except jsontext.UNREADABLE:
        raise Failure(Code.UPSTREAM_REJECTED, "The answer is not a list of models. Check the baseUrl.") from None


def _answer(get: Get, response: HttpResponse | Failure) -> object:
    if isinstance(response, HttpResponse) and response.status == 200:
        if network.is_web_page(response.body) and not get.optional:
            raise network.web_page()
        try:
            return json.loads(response.body)  # Unlike msgspec, it reads past half a surrogate pair in one row.
        except (ValueError, RecursionError):
            return None
    if get.if_absent and isinstance(response, HttpResponse) and response.status in (404, 405):
        return get.if_absent
    if get.optional:
        return None
    raise response if isinstance(response, Failure) else errors.classify(errors.from_response(*response))
