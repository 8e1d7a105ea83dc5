"""The requests of the Messages API that need no inference."""

from server.web.connection import Connection
from translate.callers.admission import Admission, Load
from translate.callers.messages import token_count
from translate.core.config import Config


async def count_tokens(connection: Connection, config: Config, load: Load) -> bytes:
    """Return the body of the answer. Raise a Failure if the request is not let in or cannot be read, or else Gone."""
    with Admission(load, config.max_concurrent_requests, connection.headers) as admission:
        await connection.read_body(admission.add)
        return token_count.count_tokens(admission.take_body())
