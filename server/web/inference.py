"""Serves one request for an inference: reads it, drives its translation, and hands its row to the ledger."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable

from server.web.channel import Channel
from server.web.connection import Connection, Gone
from server.web.local_inference import LocalInference
from translate.callers.admission import Admission, Load
from translate.callers.protocol import Caller
from translate.core import failures
from translate.pipeline import Translation
from transport.drivers import Upstreams
from transport.host.log import log_fault
from transport.registry import Registry


async def serve(
    caller: Caller,
    connection: Connection,
    registry: Registry,
    upstreams: Upstreams,
    load: Load,
    divert: Callable[[bytearray], Awaitable[bool]] | None = None,
) -> None:
    """`divert` sees the body first, and returns whether it has answered the request and recorded it."""
    translation = Translation(caller, secrets.token_hex(16), time.time)
    channel, config = Channel(translation, connection), registry.settings.config
    try:
        with translation.catching(), Admission(load, config.max_concurrent_requests, connection.headers) as admission:
            await connection.read_body(admission.add)
            body = admission.take_body()
            if divert and await divert(body):
                return
            translation.receive_request(body)
            del body  # The translation frees it as early as it can.
            index = await registry.index_for(translation.envelope.model)
            translation.prepare(index, upstreams.limits.by_provider, registry.threads)
            await upstreams.caps.admit(translation, index)
            provider = translation.turn.target.provider
            driver = upstreams.driver(provider)
            if translation.fit:
                await channel.supervise(LocalInference(channel, translation.fit, registry).run(driver), config)
            else:
                await channel.supervise(driver.run(provider, channel), config)
    except Gone:
        pass
    except asyncio.CancelledError:
        translation.fail(failures.shutting_down())
    except Exception as error:
        log_fault(error)
        translation.fail(failures.internal())
    try:
        if failed := translation.failed_request():
            upstreams.recorder.failure(failed)
        if translation.ended:
            await channel.send()
    finally:
        upstreams.caps.release(translation)
        upstreams.recorder.request(*translation.ledger_row())
