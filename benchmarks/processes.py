"""Which of a command's processes takes the CPU time and the memory."""

import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

import psutil

ACTORS = ("Master", "Collator", "TagWorker", "DocumentRegistry", "TermRegistry", "ClusterCache")


@dataclass
class Usage:
    """By role: an actor's class, "command", or "Ray" for the rest."""

    seconds: float = 0
    cpu_s: Counter[str] = field(default_factory=Counter)
    private_mb: Counter[str] = field(default_factory=Counter)  # the peak; "all" is that of the sum


def watch(*command: object) -> Usage:
    """Private memory includes Ray's object store, but no mapped file, which the system may drop."""
    usage, started = Usage(), time.perf_counter()
    cpu_s: dict[int, tuple[str, float]] = {}
    with TemporaryFile("w+") as output:
        root = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        while root.poll() is None:
            memory: Counter[str] = Counter()
            for process in _family(root):
                with suppress(psutil.Error, OSError):
                    role = "command" if process == root else _role(process)
                    memory[role] += _private_mb(process.pid)
                    cpu_s[process.pid] = role, sum(process.cpu_times()[:2])
            usage.private_mb |= memory + Counter(all=memory.total())
            time.sleep(min(1, 0.1 + (time.perf_counter() - started) / 100))
        if root.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read()}")
    usage.seconds = time.perf_counter() - started
    for role, seconds in cpu_s.values():
        usage.cpu_s[role] += seconds
    return usage


def _family(root: psutil.Process) -> list[psutil.Process]:
    try:
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def _private_mb(pid: int) -> float:
    rows = map(str.split, Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return sum(int(row[1]) for row in rows if row[0] in ("Pss_Anon:", "Pss_Shmem:")) / 1024


def _role(process: psutil.Process) -> str:
    title = " ".join(process.cmdline())
    return next((actor for actor in ACTORS if title.startswith(f"ray::{actor}")), "Ray")
