"""Requests for the CLI routes, in which a key `headers` beside the body's own holds the headers."""

from tests.golden.inputs import index_of
from tests.harness.trip import Trip
from translate.core import jsontext


def changed(request, changes):
    """New `input` follows the old, and any other key replaces its namesake."""
    return request | changes | {"input": [*request.get("input", []), *changes.get("input", [])]}


def trip_of(case, request):
    """Raises the Failure with which the request is refused."""
    body = jsontext.encode({key: value for key, value in request.items() if key != "headers"} | {"stream": True})
    trip = Trip(index_of(case), body, request.get("headers"))
    if trip.translation.failure:
        raise trip.translation.failure
    return trip


def turn_of(case, request):
    return trip_of(case, request).translation.turn
