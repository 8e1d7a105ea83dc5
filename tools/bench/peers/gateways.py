"""Install and start this project's gateway or a peer, routed to a stand-in upstream on loopback."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gateway-peers"
CLAUDE_MODEL, CHAT_MODEL = "claude-sonnet-4-6", "bench"
PEER_TOKEN = "sk-" + uuid.uuid4().hex
PIP_PEERS = {"litellm": "litellm[proxy]==1.108.22", "codex-relay": "codex-relay==0.5.8"}
OPENCODEX = "@bitkyc08/opencodex@2.63.0"


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    models: dict[str, str]  # upstream protocol ("anthropic", "chat") to the model name that reaches it
    token_argv: list[str] | None = None


@dataclass(frozen=True)
class Running:
    port: int
    token: str
    models: dict[str, str]
    pid: int
    ready_s: float


def install(name: str) -> None:
    """Fetch a peer into the cache, once. Call it before `isolate`."""
    folder = CACHE / name
    if name == "gateway" or (folder / "installed").exists():
        return
    if name == "opencodex":
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, OPENCODEX], check=True)
    else:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", PIP_PEERS[name]], check=True)
    (folder / "installed").touch()


def isolate() -> None:
    """Run the rest of this script with no network but loopback, and end its children with it."""
    if os.environ.get("LOOPBACK_ONLY"):
        return
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid():
        unshare.append("--map-root-user")
    shell = ["sh", "-c", 'ip link set lo up && "$@"', "sh", *sys.orig_argv]
    os.execvpe("unshare", unshare + shell, os.environ | {"LOOPBACK_ONLY": "1"})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _gateway(home: Path, port: int, upstream: str) -> Launch:
    (home / "gateway.toml").write_text(f"""port = {port}
[providers.api]
type = "anthropic-api"
baseUrl = "{upstream}/v1"
apiKeyEnv = "DUMMY_KEY"
[providers.chat]
type = "chat-completions"
baseUrl = "{upstream}/v1"
[providers.chat.modelMetadata.{CHAT_MODEL}]
inputModalities = ["text", "image"]
""")
    command = os.environ.get("GATEWAY_COMMAND", str(Path(".venv/bin/gateway").absolute()))
    models = {"anthropic": f"api/{CLAUDE_MODEL}", "chat": f"chat/{CHAT_MODEL}"}
    return Launch([command, "serve"], {"GATEWAY_HOME": str(home), "DUMMY_KEY": "dummy"}, models, [command, "token"])


def _litellm(home: Path, port: int, upstream: str) -> Launch:
    routes = {
        "anthropic": {"model": f"anthropic/{CLAUDE_MODEL}", "api_base": upstream},
        "chat": {"model": f"hosted_vllm/{CHAT_MODEL}", "api_base": f"{upstream}/v1", "use_chat_completions_api": True},
    }
    config = {
        "model_list": [{"model_name": n, "litellm_params": p | {"api_key": "dummy"}} for n, p in routes.items()],
        "litellm_settings": {"drop_params": True, "telemetry": False},
        "general_settings": {"master_key": PEER_TOKEN},
        "router_settings": {"disable_cooldowns": True},
    }
    (home / "litellm.yaml").write_text(json.dumps(config))
    offline = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
    env = {f"LITELLM_LOCAL_{key}": "True" for key in offline}
    env |= {"LITELLM_MODE": "PRODUCTION", "LITELLM_LOG": "ERROR", "AWS_EC2_METADATA_DISABLED": "true"}
    argv = [str(CACHE / "litellm/bin/litellm"), "--config", "litellm.yaml", "--host", "127.0.0.1", "--port", str(port)]
    return Launch(argv, env | {"HF_HUB_OFFLINE": "1"}, {name: name for name in routes})


def _opencodex(home: Path, port: int, upstream: str) -> Launch:
    common = {"apiKey": "dummy", "authMode": "key", "allowPrivateNetwork": True, "liveModels": False}
    config = {
        "port": port,
        "hostname": "127.0.0.1",
        "defaultProvider": "api",
        **dict.fromkeys(("codexAutoStart", "codexShimAutoRestore", "syncResumeHistory", "websockets"), False),
        "clientIntegrations": dict.fromkeys(("codex", "grok", "claude-desktop"), False),
        "claudeCode": {"enabled": False},
        "providers": {
            "api": common | {"adapter": "anthropic", "baseUrl": upstream, "models": [CLAUDE_MODEL]},
            "chat": common | {"adapter": "openai-chat", "baseUrl": f"{upstream}/v1", "models": [CHAT_MODEL]},
        },
    }
    (home / "config.json").write_text(json.dumps(config))
    (home / ".codex").mkdir()
    modules = CACHE / "opencodex/node_modules"
    bun = next(modules.glob("@oven/bun-*/bin/bun"), modules / "bun/bin/bun.exe")  # its install script moves it
    argv = [str(bun), str(modules / "@bitkyc08/opencodex/src/cli/index.ts"), "start", "--port", str(port)]
    env = {"OPENCODEX_HOME": str(home), "DO_NOT_TRACK": "1", "BUN_RUNTIME_TRANSPILER_CACHE_PATH": str(CACHE / "bun")}
    return Launch(argv, env, {"anthropic": f"api/{CLAUDE_MODEL}", "chat": f"chat/{CHAT_MODEL}"})


def _codex_relay(home: Path, port: int, upstream: str) -> Launch:
    argv = [str(CACHE / "codex-relay/bin/codex-relay"), "--port", str(port), "--bind", "127.0.0.1"]
    return Launch([*argv, "--upstream", f"{upstream}/v1", "--api-key", "dummy"], {}, {"chat": CHAT_MODEL})


LAUNCHERS: dict[str, Callable[[Path, int, str], Launch]] = {
    "gateway": _gateway,
    "opencodex": _opencodex,
    "codex-relay": _codex_relay,
    "litellm": _litellm,
}


@contextlib.contextmanager
def start(name: str, upstream_port: int) -> Iterator[Running]:
    """Start the named gateway in a throw-away home."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home, port = Path(folder), free_port()
        launch = LAUNCHERS[name](home, port, f"http://127.0.0.1:{upstream_port}")
        env = {"HOME": folder, "TMPDIR": folder, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"} | launch.env
        began = time.monotonic()
        with (home / "output.log").open("w") as log:
            process = subprocess.Popen(
                launch.argv, env=env, cwd=home, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        try:
            while not _answers(port):
                if process.poll() is not None or time.monotonic() - began > 90:
                    raise RuntimeError(f"{name} did not start: {(home / 'output.log').read_text()[-400:]}")
                time.sleep(0.01)
            ready_s = time.monotonic() - began
            token = PEER_TOKEN
            if launch.token_argv:
                token = subprocess.check_output(launch.token_argv, env=env, text=True).strip()
            yield Running(port, token, launch.models, process.pid, ready_s)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _answers(port: int) -> bool:
    """Any HTTP reply counts. An open port does not: a gateway may probe its port before it serves."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            connection.getresponse()
        except (OSError, http.client.HTTPException):
            return False
    return True
