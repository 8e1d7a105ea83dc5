"""The server's log. An exception's text is left out of it, because that could quote a prompt or a key."""

import io
import logging
import logging.handlers
import os
import sys
import traceback

from transport.host import files
from transport.host.home import Home

MAX_BYTES = 2 * 1024 * 1024

log = logging.getLogger("gateway")


class _PrivateLog(logging.handlers.RotatingFileHandler):
    """A log whose every file only the user can read, including the new one after a rotation."""

    def _open(self) -> io.TextIOWrapper:
        os.close(os.open(self.baseFilename, os.O_WRONLY | os.O_CREAT, 0o600))
        return super()._open()


def start_logging(home: Home) -> None:
    files.make_private_folder(home.state_folder)
    handlers: list[logging.Handler] = [
        _PrivateLog(home.log_file, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8"),
        logging.StreamHandler(sys.stderr),
    ]
    for handler in handlers:
        handler.addFilter(_without_exception_text)
    logging.raiseExceptions = False  # A full disk is no reason to print tracebacks.
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s", handlers=handlers)
    log.setLevel(logging.INFO)


def log_fault(error: BaseException) -> None:
    log.error("A request hit a fault.", exc_info=error)


def _without_exception_text(record: logging.LogRecord) -> bool:
    if record.exc_info and (error := record.exc_info[1]):
        first_line = record.getMessage().partition("\n")[0]
        frames = "".join(traceback.format_tb(error.__traceback__))
        record.msg, record.args, record.exc_info = f"{first_line}\n{frames}{type(error).__name__}", None, None
    return True
