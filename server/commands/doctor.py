"""`gateway doctor`, which prints what is wrong and how to fix it."""

import asyncio
import sys

from server.commands import terminal
from translate.commands.doctor.finding import Finding
from translate.records import amounts
from transport.commands.checkup import examine
from transport.host.home import Home

_SYMBOLS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "problem": ("✗", "red")}


def doctor() -> None:
    """Check the settings, files, port, providers, logins, CLIs and Codex, and say how to fix what is wrong.

    This runs no inference and spends no refresh token. It exits with 1 on a problem, but not on a warning.
    """
    with terminal.progress("Checking"):
        findings = asyncio.run(examine(Home.locate()))
    terminal.table(("", "", ""), [row for finding in findings for row in _rows(finding)], header=False)
    levels = [finding.level for finding in findings]
    counts = [amounts.counted(levels.count(level), level) for level in ("problem", "warning") if level in levels]
    terminal.say(f"\n{' and '.join(counts) or 'All is well'}.", "bold")
    if "problem" in levels:
        sys.exit(1)


def _rows(finding: Finding) -> list[tuple[object, ...]]:
    row = terminal.styled(*_SYMBOLS[finding.level]), terminal.styled(finding.topic, "bold"), finding.text
    return [row, ("", "", terminal.styled(f"→ {finding.fix}", "cyan"))] if finding.fix else [row]
