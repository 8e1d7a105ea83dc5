"""A request's prompt is freed when the request ends, however many images it holds."""

import weakref

from translate.upstreams.anthropic.reader import ApiReader


def test_the_anthropic_reader_needs_no_garbage_collection():
    reader = weakref.ref(ApiReader(None, None))
    assert reader() is None
