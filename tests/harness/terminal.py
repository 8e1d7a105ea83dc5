"""A full-screen program on a pseudo-terminal, for what only Codex's TUI can do."""

import contextlib
import os
import pty
import re
import subprocess
import termios
import threading

from tests.harness.programs import PATIENCE_SECONDS, eventually, kill_group
from tests.standins.script import fragments

# What a terminal answers when it is asked for the cursor's place and for its own type.
ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}
ESCAPE_OR_SPACE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|\s")
ENTER = "\r"


class Terminal:
    def __init__(self, command, env, cwd):
        self._keyboard, device = pty.openpty()
        termios.tcsetwinsize(device, (50, 160))
        streams = {"stdin": device, "stdout": device, "stderr": device}
        env = env | {"TERM": "xterm-256color"}
        self._process = subprocess.Popen(command, env=env, cwd=cwd, start_new_session=True, **streams)
        os.close(device)
        self._drawn = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kill_group(self._process)
        os.close(self._keyboard)

    def press(self, keys):
        self._drawn = b""
        os.write(self._keyboard, keys.encode())

    def paste(self, text):
        """Codex takes fast typing for a paste, and an Enter soon after it for a line break."""
        self.press(f"\x1b[200~{text}\x1b[201~")

    def send_signal(self, number):
        self._process.send_signal(number)

    def exit_status(self):
        """Wait until the program has ended, and all that it drew has been read."""
        status = self._process.wait(PATIENCE_SECONDS)
        self._reader.join(PATIENCE_SECONDS)
        return status

    def shows(self, text):
        """A status line may be redrawn between two of the fragments in which a stand-in streams its answer."""
        pieces = (re.escape(_visible(piece)) for piece in fragments(text))
        return bool(re.search(".{0,80}?".join(pieces), _visible(self._drawn.decode(errors="replace"))))

    def wait_for(self, text):
        """Wait until the text has been drawn since the last key. Spaces are ignored: most are cursor moves."""
        try:
            eventually(lambda: self.shows(text), repr(text))
        except AssertionError as error:
            raise AssertionError(f"{error}, after: {_visible(self._drawn.decode(errors='replace'))[-1500:]}") from None

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._keyboard, 65536):
                self._drawn += data
                for question, answer in ANSWERS.items():
                    os.write(self._keyboard, answer * data.count(question))


def _visible(text):
    return ESCAPE_OR_SPACE.sub("", text)
