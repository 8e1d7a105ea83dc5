"""What is measured. Each timing is also taken straight against the mock, the floor; "added" is the difference.

A workload fails unless each reply's text arrives whole and the history reaches the upstream unchanged.
"""

from __future__ import annotations

import contextlib
import http.client
import itertools
import json
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tools.bench.peers.client import BenchError, Endpoint, Reply, post, verify
from tools.bench.peers.meters import cpu_ms, memory_mib, process_tree, reset_peak_memory
from tools.bench.peers.mock import AWKWARD, LOOPBACK, Json, Script
from tools.bench.peers.samples import Request, codex_request


@dataclass(frozen=True)
class Target:
    """A running gateway whose ``model`` is routed to the mock on ``mock_port``."""

    port: int
    token: str
    model: str
    pid: int
    mock_port: int

    @property
    def gateway(self) -> Endpoint:
        return Endpoint(self.port, "/v1/responses", self.token)

    @property
    def floor(self) -> Endpoint:
        return Endpoint(self.mock_port, "/v1/messages")


def percentile(values: Sequence[float], rank: float) -> float:
    """Nearest-rank percentile; p99 of fewer than 100 values is their maximum."""
    return sorted(values)[max(math.ceil(len(values) * rank / 100) - 1, 0)]


def _compare(floor: Sequence[float], gateway: Sequence[float]) -> Json:
    low, high = ({f"p{r}": percentile(values, r) for r in (50, 99)} for values in (floor, gateway))
    return {"floor": low, "gateway": high, "added": {key: high[key] - low[key] for key in high}}


def _bounded(count: int, seconds: float) -> Iterator[int]:
    """Up to ``count`` turns: at least one, and no new one after ``seconds``."""
    deadline = time.monotonic() + seconds
    return itertools.takewhile(lambda n: not n or time.monotonic() < deadline, range(count))


def _forwarded_whole(target: Target, request: Request) -> bool:
    """Whether the mock's latest request is JSON and holds the history and images, in order."""
    with contextlib.closing(http.client.HTTPConnection(LOOPBACK, target.mock_port, 30)) as mock:
        mock.request("GET", "/last")
        body = mock.getresponse().read()
    text, at = json.dumps(json.loads(body)), 0
    for piece in request.must_arrive:
        at = text.find(piece[:200], at)
        if at < 0 or not text.startswith(piece, at):
            return False
    return True


def _sample(
    target: Target, request: Request, script: Script, count: int, seconds: float
) -> tuple[list[Reply], list[Reply], list[float]]:
    """Alternate floor and gateway requests; give both replies and the gateway's CPU for each."""
    pids = process_tree(target.pid)
    floor, gateway, marks = [], [], [cpu_ms(pids)]
    for _ in _bounded(count, seconds):
        floor.append(verify(post(target.floor, request, script), script))
        gateway.append(verify(post(target.gateway, request, script), script))
        time.sleep(0.002)  # work left for after the reply counts too
        marks.append(cpu_ms(pids))
    return floor, gateway, [after - before for before, after in itertools.pairwise(marks)]


def first_delta(target: Target, request: Request, count: int, seconds: float) -> Json:
    """Time to the first text delta of a short reply, and the gateway's mean CPU per request."""
    floor, gateway, cpu = _sample(target, request, Script(8), count, seconds)
    times = ([reply.first_delta_ms for reply in replies] for replies in (floor, gateway))
    whole = _forwarded_whole(target, request)
    return {
        "ok": whole,
        **({} if whole else {"error": "the upstream did not get the history and images unchanged"}),
        "request_bytes": len(request),
        "samples": len(gateway),
        "first_delta_ms": _compare(*times),
        "cpu_ms_per_request": sum(cpu) / len(cpu),
    }


def awkward_text(target: Target) -> Json:
    """Line separators, emoji and SSE look-alikes survive being cut into 3-byte writes."""
    script = Script(len(AWKWARD), gap_us=100, style="awkward")
    verify(post(target.gateway, codex_request(target.model, rounds=1), script), script)
    return {}


def usual_request(target: Target) -> Json:
    request = codex_request(target.model)
    _sample(target, request, Script(8), count=10, seconds=3)  # warm up
    return first_delta(target, request, count=300, seconds=6)


def long_history(target: Target) -> Json:
    small = first_delta(target, codex_request(target.model, rounds=510), count=40, seconds=4)
    large = first_delta(target, codex_request(target.model, rounds=5300), count=10, seconds=6)
    growth = large["cpu_ms_per_request"] / small["cpu_ms_per_request"]
    return {"ok": small["ok"] and large["ok"], "1mb": small, "10mb": large, "cpu_growth": growth}


def cpu_per_delta(target: Target, deltas: int = 5000) -> Json:
    request = codex_request(target.model, rounds=1)
    floor, gateway, cpu = _sample(target, request, Script(deltas), count=7, seconds=4)
    times = ([reply.last_delta_ms for reply in replies] for replies in (floor, gateway))
    burst = {"cpu_us_per_delta": percentile(cpu, 50) * 1000 / deltas, "samples": len(cpu)}
    script, pids = Script(deltas, gap_us=1000), process_tree(target.pid)
    before = cpu_ms(pids)
    reply = verify(post(target.gateway, request, script), script)
    paced = {"cpu_us_per_delta": (cpu_ms(pids) - before) * 1000 / deltas, "gap_us": script.gap_us}
    return {
        "deltas": deltas,
        "burst": {**burst, "last_delta_ms": _compare(*times)},
        "paced": {**paced, "deltas_received": len(reply.deltas)},
    }


def _concurrently(endpoint: Endpoint, request: Request, script: Script, count: int) -> list[Reply]:
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(post, endpoint, request, script) for _ in range(count)]
    replies, errors = [], []
    for future in futures:
        try:
            replies.append(verify(future.result(), script))
        except (BenchError, OSError) as error:
            errors.append(error)
    if errors:
        raise BenchError(f"{len(replies)} of {count} streams completed; {errors[0]}")
    return replies


def _delays_ms(replies: Iterable[Reply]) -> list[float]:
    """For each stamped delta, the time from the mock's write to the client's read."""
    delays = []
    for reply in replies:
        pending = ""
        for arrived, text in reply.deltas:
            *stamps, pending = (pending + text).split(";")
            delays += [(arrived - int(stamp.partition("@")[2])) / 1e6 for stamp in stamps]
    return delays


def _gaps_ms(replies: Iterable[Reply]) -> list[float]:
    pairs = (pair for reply in replies for pair in itertools.pairwise(reply.deltas))
    return [(later[0] - earlier[0]) / 1e6 for earlier, later in pairs] or [0.0]


def concurrent_streams(target: Target, streams: int = 64) -> Json:
    request, script = codex_request(target.model), Script(150, gap_us=20_000, style="stamped")
    floor = _concurrently(target.floor, request, script, streams)
    pids = process_tree(target.pid)
    before = cpu_ms(pids)
    gateway = _concurrently(target.gateway, request, script, streams)
    return {
        "completed": len(gateway),
        "cpu_us_per_delta": (cpu_ms(pids) - before) * 1000 / (streams * script.deltas),
        "delta_delay_ms": _compare(_delays_ms(floor), _delays_ms(gateway)),
        "inter_delta_gap_ms": _compare(_gaps_ms(floor), _gaps_ms(gateway)),
        "first_delta_ms": _compare(*([r.first_delta_ms for r in rs] for rs in (floor, gateway))),
        "last_delta_ms": _compare(*([r.last_delta_ms for r in rs] for rs in (floor, gateway))),
    }


def images(target: Target) -> Json:
    request, pids = codex_request(target.model, images=10), process_tree(target.pid)
    reset_peak_memory(pids)
    before = memory_mib(pids)
    result = first_delta(target, request, count=3, seconds=6)
    peak, after = memory_mib(pids, "VmHWM"), memory_mib(pids)
    return {**result, "rss_before_mib": before, "peak_rss_mib": peak, "rss_after_mib": after}


WORKLOADS: dict[str, Callable[[Target], Json]] = {
    "text": awkward_text,
    "usual": usual_request,
    "long": long_history,
    "deltas": cpu_per_delta,
    "streams": concurrent_streams,
    "images": images,
}


def run(target: Target, names: Iterable[str]) -> Json:
    results: Json = {"idle_rss_mib": memory_mib(process_tree(target.pid))}
    for name in names:
        try:
            results[name] = {"ok": True, **WORKLOADS[name](target)}
        except (BenchError, OSError, ValueError) as error:
            results[name] = {"ok": False, "error": f"{type(error).__name__}: {error}"}
    return results
