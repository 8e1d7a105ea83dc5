"""The error of a command, as opposed to the Failure of a request."""


class UserError(Exception):
    """A mistake in a command or a file, which the person at the terminal can fix."""
