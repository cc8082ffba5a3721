"""What a started system costs while nothing happens: `python -m benchmarks.idle`."""

import tempfile
import time
from pathlib import Path

import psutil

from actors.runtime.private_ray import read_ray_info
from benchmarks.measuring import GRAFFITI, markdown_table, measure
from graffiti_ray.store.layout import Store

EXAMPLE = Path(__file__).parents[1] / "examples" / "bookmarks.jsonl"
SETTLE_S, WATCH_S = 15, 30


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def name(process: psutil.Process) -> str:
    words = process.cmdline()
    return Path(next((word for word in words if word.endswith(".py")), words[0])).name


def main() -> None:
    with tempfile.TemporaryDirectory() as store:
        measure(GRAFFITI, "start", "--store", store)
        try:
            measure(GRAFFITI, "run", EXAMPLE, "--no-fetch", "--store", store)
            time.sleep(SETTLE_S)
            keeper = psutil.Process(read_ray_info(Store(Path(store))).keeper)
            processes = [keeper, *keeper.children(recursive=True)]
            before = {process: cpu_seconds(process) for process in processes}
            time.sleep(WATCH_S)
            rows = [
                (name(p), (cpu_seconds(p) - before[p]) / WATCH_S, p.memory_full_info().pss / 2**20)
                for p in processes
                if p.is_running()
            ]
        finally:
            measure(GRAFFITI, "shutdown", "--store", store)
    rows.append(("**all**", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    cells = [[process, f"{cores:.3f}", f"{mb:,.0f}"] for process, cores, mb in rows]
    print(markdown_table(["process", "cores", "MB"], cells))


if __name__ == "__main__":
    main()
