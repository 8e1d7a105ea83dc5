"""The Copilot subscription route: what is sent to the Copilot CLI's JSON-RPC server, and what its answers mean."""

from translate.profiles.routes import COPILOT_CLI

PROGRAM = COPILOT_CLI.title
