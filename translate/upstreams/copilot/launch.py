"""The command line, environment and session settings that leave the CLI nothing to do but infer."""

import shlex
from collections.abc import Mapping

import msgspec

from translate.core.config import CliProvider
from translate.core.jsontext import Json
from translate.core.toolbox import Function
from translate.upstreams.copilot import prompt
from translate.upstreams.copilot.rpc import Request
from translate.upstreams.sessions.continuation import seed
from translate.upstreams.sessions.environment import configured, inherited
from translate.upstreams.sessions.request import SessionRequest

# Near its own idea of the context window the CLI summarises, with a billed call, and beyond it drops messages.
_OUT_OF_REACH = 10_000_000

_LOCKED_DOWN: Json = {
    # No tool but the caller's, and their results whole.
    "availableTools": ["custom:*"],
    "disabledMcpServers": ["github-mcp-server", "githubiq"],
    "toolSearch": {"enabled": False},
    "largeOutput": {"enabled": False},
    "requestPermission": True,
    "requestUserInput": False,
    # No change to the history.
    "infiniteSessions": {"enabled": False},
    "modelCapabilities": {"limits": {"max_prompt_tokens": _OUT_OF_REACH, "max_context_window_tokens": _OUT_OF_REACH}},
    # Nothing of the user's, and nothing kept.
    "memory": {"enabled": False},
    "enableConfigDiscovery": False,
    "enableSkills": False,
    "enableSessionStore": False,
    "enableFileHooks": False,
    "enableHostGitOperations": False,
    "enableOnDemandInstructionDiscovery": False,
    "enableSessionTelemetry": False,
    "skipCustomInstructions": True,
    "skipEmbeddingRetrieval": True,
    "customAgentsLocalOnly": True,
    "remoteSession": "off",
}


def arguments(log_folder: str) -> list[str]:
    """The `copilot` command takes all of these, and so does the `copilot-runtime` in its package."""
    server = ["--headless", "--stdio", "--no-auto-update", "--log-level", "none", "--log-dir", log_folder]
    return [*server, "--no-custom-instructions", "--no-remote", "--no-remote-export"]


def environment(environ: Mapping[str, str], provider: CliProvider) -> dict[str, str]:
    return inherited(environ, also=("COPILOT_HOME",)) | configured(provider.env, environ)


def open_session(request: SessionRequest, session_id: str, config_folder: str, work_folder: str) -> list[Request]:
    """Return the requests that open a session.

    Only a `configDir` of its own keeps the user's hooks and MCP servers from running. The login still works.
    """
    settings = {
        "sessionId": session_id,
        "clientName": "gateway",
        "model": request.turn.target.model,
        **({"reasoningEffort": request.options.effort} if request.options.effort else {}),
        "reasoningSummary": prompt.summary_mode(request.options),
        "streaming": True,
        "systemMessage": {"mode": "replace", "content": request.system},
        "tools": list(map(_declaration, request.toolbox.functions)),
        "configDir": config_folder,
        "workingDirectory": work_folder,
    }
    requests = [Request("session.create", settings | _LOCKED_DOWN)]
    if request.options.verbosity:
        update = {"sessionId": session_id, "verbosity": request.options.verbosity}
        requests.append(Request("session.options.update", update))
    return requests


def describe(request: SessionRequest) -> Json:
    delivery = prompt.delivery(request, seed(request), "SESSION", {})
    requests = open_session(request, "SESSION", "FOLDER/config", "FOLDER/work")
    requests += [rpc_request for stage in delivery.stages for rpc_request in stage]
    return {
        "command": shlex.join([request.provider.command, *arguments("FOLDER/logs")]),
        **{rpc_request.method: msgspec.to_builtins(rpc_request.params) for rpc_request in requests},
    }


def _declaration(function: Function) -> Json:
    return {
        "name": function.name,
        "description": function.description,
        "parameters": function.parameters,
        "skipPermission": True,
        "defer": "never",
    }
