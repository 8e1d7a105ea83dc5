"""Generators that break a good JSON document in a few places, so that the fault gets past the first check."""

import json
import re

from hypothesis import strategies as st

# Values that decoders, encoders and databases disagree about.
_ODD_VALUES = [
    *(b"null", b"true", b"0", b"-1", b"1.5", b"1e999", b"-1e308", b"9" * 25, b'""', b'"x"', b"[]", b"{}", b"[null]"),
    *(b"[[]]", b"[{}]", b'{"type": []}', b'{"a": 1e999}', b'"\\ud83d"', b'"\xff"', b'{"\xff": 1}', b'{"a": "\xff"}'),
    b'{"a":' * 300 + b"1" + b"}" * 300,
    b"[" * 5000 + b"]" * 5000,
]
_HOLE = "the place of the damage"


def _places(node):
    """Yield each container with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _places(node[key])


@st.composite
def damaged(draw, document, *, moves=True):
    """Return the bytes of the document with values dropped, added, replaced, or moved from elsewhere in it."""
    root, fillings = [json.loads(json.dumps(document))], []
    for _ in range(draw(st.integers(1, 3))):
        places = list(_places(root))
        node, key = places[-1 - draw(st.integers(0, len(places) - 1))]
        how = draw(st.sampled_from(["replace", "drop", "add", "move" if moves else "replace"]))
        if how == "drop" and node is not root:
            del node[key]
        elif how == "move":
            other, other_key = places[draw(st.integers(0, len(places) - 1))]
            node[key] = json.loads(json.dumps(other[other_key]))
        else:
            node["extra" if how == "add" and isinstance(node, dict) else key] = f"{_HOLE} {len(fillings)}"
            fillings.append(draw(st.sampled_from(_ODD_VALUES)))
    data = json.dumps(root[0]).encode()
    for number, filling in enumerate(fillings):
        data = data.replace(f'"{_HOLE} {number}"'.encode(), filling)
    return data


def each_damage_at_one_place(document):
    """Generates lists of bodies: for one place, every odd value in it and beside it."""

    def bodies(number):
        for key_is_new in (False, True):
            root = [json.loads(json.dumps(document))]
            node, key = list(_places(root))[number]
            if isinstance(node, dict) or not key_is_new:
                node["extra" if key_is_new else key] = _HOLE
                yield from (json.dumps(root[0]).encode().replace(f'"{_HOLE}"'.encode(), odd) for odd in _ODD_VALUES)

    return st.sampled_from(range(len(list(_places([document]))))).map(bodies).map(list)


@st.composite
def spliced(draw, data):
    """Return the bytes with one stretch replaced by any others."""
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 8)) :]


def json_in(frame):
    found = re.search(rb"\{.*\}", frame)
    return found and found[0]


@st.composite
def damaged_frames(draw, frames, upstream):
    """Return the frames with a few broken, lost, or joined by a copy of another."""
    result = list(frames)
    for place in draw(st.sets(st.integers(0, len(frames) - 1), min_size=1, max_size=3)):
        frame, document = frames[place], json_in(frames[place])
        broken = damaged(json.loads(document)).map(upstream.framed) if document else spliced(frame)
        result[place] = draw(broken | st.sampled_from([b"", *(frame + other for other in frames)]))
    return result
