"""What stands in for content that a caller sends again for ever, and that cannot be passed on."""

UNWANTED_IMAGE = "an image, which this model does not accept"
UNREADABLE_IMAGE = "an image that could not be read"


def left_out(what: str) -> str:
    """Return the note that the model reads. It is fixed, so that the upstream's prefix stays the same."""
    return f"[Left out: {what}.]"
