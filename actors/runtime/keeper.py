"""Owns a private Ray: `python -m actors.runtime.keeper STORE [started] [training]`.

It leads a session, runs Ray in a child, and ends the whole session when the command's pipe
closes or it is told to. So nothing is left behind, even after `kill -9` of the command.
"""

import gc
import os
import select
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Listener
from pathlib import Path

from actors.runtime.ray_environment import NO_CLOUD_PROBE, QUIET

FOR_ALL_ACTORS = ["actors.runtime.supervisor", "graffiti_ray.system.indexing"]
FOR_TRAINING = [
    "actors.runtime.trainer",
    "scipy.linalg",
    "scipy.sparse",
    "stopwordsiso",
    "threadpoolctl",
]


def run_ray(store_path: Path, home: Path, *, started: bool, training: bool) -> None:
    from actors.runtime.driver import Driver
    from actors.runtime.fork_server import start_fork_server
    from actors.runtime.lean_ray import make_ray_lean
    from actors.runtime.private_ray import RAY_FILE, RayInfo
    from graffiti_ray.store.layout import Store
    from graffiti_ray.store.running import write_json
    from graffiti_ray.system.placement import actor_count

    training |= started
    launcher = start_fork_server(home, FOR_ALL_ACTORS + FOR_TRAINING * training)
    store = Store(store_path)
    settings = store.settings.system
    actors = actor_count(settings, os.cpu_count() or 1, training=training)
    make_ray_lean(launcher, actors, dashboard=started)
    driver = Driver(
        store,
        started=started,
        training=training,
        address="local",
        num_gpus=0,
        include_dashboard=started,
        dashboard_host="127.0.0.1",
        dashboard_port=settings.dashboard_port if started else None,
    )
    info = RayInfo(os.getppid(), started, str(home / "driver.socket"))
    listener = Listener(info.socket, "AF_UNIX", backlog=64)
    threading.Thread(target=driver.serve_all, args=[listener], daemon=True).start()
    write_json(store.path / RAY_FILE, info)
    while os.getppid() == info.keeper:
        time.sleep(1)


def end_session() -> None:
    """Kill every other process of this session. LMDB needs no gentler end."""
    import psutil

    while True:
        alive = False
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                ours = pid != os.getpid() and os.getsid(pid) == os.getsid(0)
                if ours and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    os.kill(pid, signal.SIGKILL)
                    alive = True
        if not alive:
            return
        time.sleep(0.005)


def main(store_path: Path, *, started: bool, training: bool) -> None:
    gc.set_threshold(100_000)  # for the actors too: batches make many objects and few cycles
    # Not under TMPDIR: the paths of Ray's sockets must stay short.
    home = Path(tempfile.mkdtemp(prefix="graffiti-", dir="/tmp"))
    try:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        (home / NO_CLOUD_PROBE).write_text("{}")
        os.environ.update(QUIET, HOME=str(home), RAY_TMPDIR=str(home))
        os.chdir(home)  # Ray puts the working folder ahead of installed packages
        child_gone, child_alive = os.pipe()
        if os.fork() == 0:
            try:
                run_ray(store_path, home, started=started, training=training)
            except Exception:
                traceback.print_exc()
            return  # it failed, or the keeper was killed: the child cleans up instead
        os.close(child_alive)
        select.select([child_gone] if started else [child_gone, sys.stdin], [], [])
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        end_session()
        shutil.rmtree(home, ignore_errors=True)
        sys.stderr.flush()
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), started="started" in sys.argv[2:], training="training" in sys.argv[2:])
