"""Measure the gateway beside its peers in one run, and hold it to its targets.

    .venv/bin/python -m tools.bench.compare [NAME:PROTOCOL ...] [--only WORKLOAD ...]

`gateway` is .venv/bin/gateway, or $GATEWAY_COMMAND. Peers install into the user's cache on first use. Everything
runs in a network namespace with loopback only, which needs Linux and `ip` (iproute2).
"""

import argparse
import time
from dataclasses import dataclass, field

from tools.bench.peers import gateways, mock, workloads

OPENCODEX, RELAY = "opencodex:anthropic", "codex-relay:chat"
EVERYONE = ["gateway:anthropic", "gateway:chat", OPENCODEX, RELAY, "litellm:anthropic"]


@dataclass
class Figure:
    """The targets are a share of each named peer's figure, and a fixed ceiling."""

    label: str
    path: str
    shares: dict[str, float] = field(default_factory=dict)
    ceiling: float | None = None

    def value(self, result):
        for key in self.path.split("."):
            result = result.get(key) if isinstance(result, dict) else None
        return result

    def target(self, results):
        peers = {peer: self.value(results.get(peer)) for peer in self.shares}
        bounds = [self.shares[peer] * value for peer, value in peers.items() if value is not None]
        return min(filter(None, [*bounds, self.ceiling]), default=None)


FIGURES = [
    Figure("Added to first delta, 100 KB (ms)", "usual.first_delta_ms.added.p50", {OPENCODEX: 0.4, RELAY: 1}),
    Figure("The same, 1 MB (ms)", "long.1mb.first_delta_ms.added.p50", {OPENCODEX: 0.25}),
    Figure("The same, 10 MB (ms)", "long.10mb.first_delta_ms.added.p50", {OPENCODEX: 0.25}),
    Figure("CPU growth, 1 MB to 10 MB", "long.cpu_growth", ceiling=12),
    Figure("CPU per delta, burst (µs)", "deltas.burst.cpu_us_per_delta", {RELAY: 1}),
    Figure("CPU per delta, paced (µs)", "deltas.paced.cpu_us_per_delta", {OPENCODEX: 0.6}),
    Figure("64 streams, added delay p99 (ms)", "streams.delta_delay_ms.added.p99", {OPENCODEX: 0.05}),
    Figure("40 MiB of images, added (ms)", "images.first_delta_ms.added.p50", {RELAY: 1}),
    Figure("40 MiB of images, peak (MiB)", "images.peak_rss_mib", ceiling=250),
    Figure("Idle (MiB)", "idle_rss_mib", ceiling=70),
    Figure("Start to first answer (s)", "ready_s", {OPENCODEX: 0.6}),
]


def measure(spec, only):
    name, _, protocol = spec.partition(":")
    with mock.mock_upstream() as upstream, gateways.start(name, upstream) as running:
        time.sleep(1)  # Start-up work settles before idle memory is read.
        target = workloads.Target(running.port, running.token, running.models[protocol], running.pid, upstream)
        return workloads.run(target, only) | {"ready_s": running.ready_s}


def cell(value, target=None):
    if value is None:
        return "-"
    text = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{text} MISSED" if target is not None and value > target else text


def report(results, only):
    print("| |", " | ".join(results), "| Target |\n|---|---|" + "---|" * len(results))
    for figure in FIGURES:
        target = figure.target(results)
        cells = [
            cell(figure.value(result), target if spec.startswith("gateway:") else None)
            for spec, result in results.items()
        ]
        print(f"| {figure.label} |", " | ".join(cells), f"| {cell(target)} |")
    for spec, result in results.items():
        for name in only:
            if not result[name]["ok"]:
                print(f"{spec} failed {name}: {result[name].get('error', 'the history changed')}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("specs", nargs="*", metavar="NAME:PROTOCOL", default=EVERYONE)
    parser.add_argument("--only", nargs="+", choices=workloads.WORKLOADS, default=list(workloads.WORKLOADS))
    arguments = parser.parse_args()
    for spec in arguments.specs:
        gateways.install(spec.partition(":")[0])
    gateways.isolate()
    report({spec: measure(spec, arguments.only) for spec in arguments.specs}, arguments.only)


if __name__ == "__main__":
    main()
