"""Images in history go as private files, and those of a waiting call inline while they fit."""

import base64
import random
import stat
import struct
import zlib

from tests.end_to_end.copilot.support import (
    ONESHOT,
    assert_final,
    session_folders,
    session_of,
    wait_until_removed,
    weather,
)
from tests.harness.items import image, png, user
from tests.standins.copilot import CLAUDE, PLAIN
from tests.standins.script import Reply, Stall


def heavy_png(side, mebibytes):
    """Return a small picture that an extra chunk makes heavy, so that the CLI has nothing to scale."""
    picture, padding = png(side), b"paDd" + random.Random(side).randbytes(int(mebibytes * 2**20))
    chunk = struct.pack(">I", len(padding) - 4) + padding + struct.pack(">I", zlib.crc32(padding))
    return picture[:-12] + chunk + picture[-12:]


def sides_seen(service):
    return [struct.unpack(">I", base64.b64decode(data[:32])[16:20])[0] for data in service.images(service.requests[-1])]


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_attachments_are_private_and_go_with_the_session(gateway, service, new_thread):
    folders_before, stall = session_folders(gateway), Stall()
    service.queue(Reply("Two squares.", stall))

    with new_thread(ONESHOT).open(user("Compare", image(png(9)), "with", image(png(5)))) as stream:
        stall.wait_until_reached()
        (folder,) = session_folders(gateway) - folders_before
        assert mode_of(folder) == 0o700
        assert {file.read_bytes(): mode_of(file) for file in folder.rglob("*.png")} == {png(9): 0o600, png(5): 0o600}
        stall.release()
        stream.finish()

    assert sides_seen(service) == [9, 5]
    assert folder.name not in service.requests[0].text
    wait_until_removed(folder)


def test_an_image_stays_on_the_message_that_owns_it_even_when_repeated(service, new_thread):
    thread = new_thread(ONESHOT)
    service.always("Seen.")
    thread.say("First", image(png(9)), image(png(9)))

    thread.say("Second", image(png(9)))

    messages = [item["content"] for item in service.requests[-1].body["input"]]
    owners = [parts[0]["text"] for parts in messages for part in parts if part["type"] == "input_image"]
    assert ["First" in text for text in owners] == [True, True, False]


def test_a_waiting_call_gets_its_images_inline(service, new_thread):
    thread = new_thread(model=CLAUDE)
    service.queue(Reply(weather()), "Seen.")
    thread.say("Look.")

    thread.answer([image(png(9)), image(png(5))])

    assert sides_seen(service) == [9, 5]
    assert service.initiators == ["user", "agent"]


def test_a_result_over_12_mib_starts_the_session_over_and_still_reaches_the_model(service, thread):
    service.queue(Reply(weather()), "Seen.")
    thread.say("Look.")

    assert thread.answer([image(heavy_png(9, 4.6)), image(heavy_png(5, 4.6))]).text == "Seen."
    assert sides_seen(service) == [9, 5]
    assert session_of(service.requests[0]) != session_of(service.requests[1])
    thread.assert_sessions_began("new", "large_tool_result")


def test_a_model_without_vision_is_sent_no_image(service, new_thread):
    assert_final(new_thread(model=PLAIN).say("Look.", image()), "unsupported_input")
    assert service.requests == []
