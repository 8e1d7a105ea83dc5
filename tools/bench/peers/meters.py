"""CPU time and memory of a process and its descendants, on Linux."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Literal


def process_tree(pid: int) -> list[int]:
    """``pid`` and its living descendants."""
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parent = int(stat.read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(stat.parent.name))
    tree = [pid]
    for member in tree:
        tree += children.get(member, [])
    return tree


def cpu_ms(pids: Iterable[int]) -> float:
    """User and system CPU time, from the kernel's per-process clock (finer than /proc's ticks)."""
    total = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            total += time.clock_gettime_ns((~pid << 3) | 2)  # what clock_getcpuclockid(3) returns
    return total / 1e6


def memory_mib(pids: Iterable[int], field: Literal["VmRSS", "VmHWM"] = "VmRSS") -> float:
    """Resident memory now (``VmRSS``) or at its peak (``VmHWM``)."""
    total = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            if match := re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                total += int(match[1])
    return total / 1024


def reset_peak_memory(pids: Iterable[int]) -> None:
    """Restart ``VmHWM``. Where that is not allowed, the peak stays the lifetime peak."""
    for pid in pids:
        with contextlib.suppress(OSError):
            Path(f"/proc/{pid}/clear_refs").write_text("5")
