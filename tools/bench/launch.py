"""Times `gateway codex exec` up to its first upstream request, as a ratio to plain Codex.

Run it as `python -m tools.bench.launch`. Both contenders are the pinned Codex, and both end at one stand-in, which
notes when a request has arrived. Plain Codex speaks to it directly and the gateway passes the request through.
"""

import argparse
import http.server
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import tomlkit

from tests.harness.codex import UNATTENDED
from tests.harness.gateway import Gateway
from tests.harness.programs import PATIENCE_SECONDS, REPOSITORY
from tools.bench.rounds import compare, describe_machine

MODEL = "gpt-5.5"
EXEC = ["exec", "--json", "--skip-git-repo-check", "Hello."]
GATEWAY = [sys.executable, str(REPOSITORY / "server" / "__main__.py")]
TARGETS = {"running": 1.3, "stopped": 2.3}


class Upstream(http.server.BaseHTTPRequestHandler):
    """Lists one model, and completes each response at once."""

    def do_GET(self):
        self._reply("application/json", json.dumps({"data": [{"id": MODEL, "owned_by": self.server.owner}]}))

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.server.arrivals.append(time.perf_counter())
        response = {"id": "resp_1", "status": "completed", "output": []}
        self._reply(
            "text/event-stream", f"data: {json.dumps({'type': 'response.completed', 'response': response})}\n\n"
        )

    def log_message(self, *_):
        pass

    def _reply(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


def contender(command, gateway, codex_home, settings, upstream):
    codex_home.mkdir()
    (codex_home / "config.toml").write_text(tomlkit.dumps(UNATTENDED | settings))
    env = gateway.env | {"CODEX_HOME": str(codex_home)}
    del env["PYTHONPATH"]  # It would put this checkout in the place of an installed gateway.

    def launch():
        upstream.arrivals = []
        start = time.perf_counter()
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([*command, *EXEC], env=env, cwd=gateway.folder, timeout=PATIENCE_SECONDS, check=True, **quiet)
        return upstream.arrivals[0] - start

    return launch


def report(state, comparison):
    ratios = [ours / plain for plain, ours in zip(comparison.bare, comparison.through_gateway, strict=True)]
    low, ratio, high = statistics.quantiles(ratios, n=4)
    verdict = "met" if ratio <= TARGETS[state] else "MISSED"
    print(f"Server {state} (medians of {len(ratios)} pairs)")
    print(f"  plain Codex    {statistics.median(comparison.bare):5.0f} ms")
    print(f"  gateway codex  {statistics.median(comparison.through_gateway):5.0f} ms")
    print(f"  ratio          {ratio:5.2f}  (quartiles {low:.2f} to {high:.2f}; target {TARGETS[state]}: {verdict})")


def measure(folder, upstream, pairs, installed):
    base_url = f"http://127.0.0.1:{upstream.server_port}/v1"
    config = {"defaultModel": f"up/{MODEL}", "providers": {"up": {"type": "responses-api", "baseUrl": base_url}}}
    direct = {"model": MODEL, "model_provider": "up", "model_providers": {"up": {"name": "Up", "base_url": base_url}}}
    with Gateway(folder / "gateway", config, clis=["codex"]) as gateway:
        plain = contender(["codex"], gateway, folder / "plain", direct, upstream)
        ours = contender([*([installed] if installed else GATEWAY), "codex"], gateway, folder / "ours", {}, upstream)

        def ours_then_stop():
            seconds = ours()
            gateway.run("stop").check_returncode()
            return seconds

        report("running", compare(plain, ours, pairs=pairs, warm_up=2))
        report("stopped", compare(plain, ours_then_stop, pairs=pairs, warm_up=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=11)
    parser.add_argument("--installed", type=os.path.abspath, help="a `gateway` command to time, not this checkout")
    parser.add_argument("--local", action="store_true", help="pose as vLLM, which is asked for its models each time")
    options = parser.parse_args()
    describe_machine()
    # An installation has its bytecode, so a checkout gets it too.
    packages = [str(REPOSITORY / name) for name in ("server", "transport", "translate")]
    subprocess.run([sys.executable, "-m", "compileall", "-q", *packages], check=True)
    upstream = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    upstream.owner = "vllm" if options.local else "anyone"
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        measure(Path(folder), upstream, options.pairs, options.installed)


if __name__ == "__main__":
    main()
