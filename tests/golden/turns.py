"""Requests for the CLI routes, in which a key `headers` beside the body's own holds the headers."""

from tests.golden.inputs import directory_of
from translate import pipeline
from translate.callers.responses.decode import decode_request
from translate.core import jsontext


def changed(request, changes):
    """New `input` follows the old, and any other key replaces its namesake."""
    return request | changes | {"input": [*request.get("input", []), *changes.get("input", [])]}


def decoded(request):
    return decode_request(jsontext.encode({key: value for key, value in request.items() if key != "headers"}))


def turn_of(case, request):
    body = decoded(request)
    thread = pipeline.thread_of(body, request.get("headers", {}))
    return pipeline.prepare(body, directory_of(case).resolve(body.model), thread, b"")
