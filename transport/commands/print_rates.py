"""The child process that gives the server its rates, so that the server never loads the price table."""

import sys
from collections.abc import Sequence

import msgspec

from transport.commands.price_table import table_rates


def main(arguments: Sequence[str]) -> None:
    """Print a list with the rates for each argument, which is a vendor and a model in JSON."""
    pairs = (msgspec.json.decode(argument, type=tuple[str, str]) for argument in arguments)
    sys.stdout.buffer.write(msgspec.json.encode([table_rates(*pair) for pair in pairs]))
