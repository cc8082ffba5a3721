"""Whole commands under a stopwatch, with the memory of all their processes."""

import gzip
import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

GRAFFITI = str(Path(sys.executable).with_name("graffiti"))


@dataclass
class Measured:
    seconds: float
    output: str
    peak_mb: float = 0  # proportional set size, summed over the processes
    peak_private_mb: float = 0  # without the pages of mapped files, which the system may drop


def read_jsonl(path: Path) -> list[dict]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        return [json.loads(line) for line in lines]


def measure(*command: object, memory: bool = False, stdin: str = "", **options) -> Measured:
    """Watching the memory takes a little time of its own, so it is optional."""
    started = time.perf_counter()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(list(map(str, command)), text=True, **pipes, **options)
    measured = Measured(0, "")
    if memory:
        threading.Thread(target=_watch, args=(process, measured), daemon=True).start()
    measured.output, errors = process.communicate(stdin)
    measured.seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{errors}")
    return measured


def _watch(process: subprocess.Popen, measured: Measured) -> None:
    while process.poll() is None:
        time.sleep(0.5)
        with suppress(psutil.Error, OSError):
            root = psutil.Process(process.pid)
            sizes = [_sizes_mb(each.pid) for each in (root, *root.children(recursive=True))]
            measured.peak_mb = max(measured.peak_mb, sum(size.get("Pss", 0) for size in sizes))
            private = sum(size.get("Pss", 0) - size.get("Pss_File", 0) for size in sizes)
            measured.peak_private_mb = max(measured.peak_private_mb, private)


def _sizes_mb(pid: int) -> dict[str, float]:
    rows = (line.split() for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()[1:])
    return {name.rstrip(":"): int(kilobytes) / 1024 for name, kilobytes, _ in rows}


def markdown_table(header: list[str], rows: list[list[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
