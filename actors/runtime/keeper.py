"""Owns a private Ray: `python -m actors.runtime.keeper STORE [started] [training]`.

It leads a session, runs Ray in a child, and ends the whole session when the command's pipe
closes or it is told to. So nothing is left behind, even after `kill -9` of the command.
"""

import logging
import os
import select
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from actors.runtime.ray_environment import NO_CLOUD_PROBE, keep_ray_quiet


def run_ray(store_path: Path, *, started: bool, training: bool) -> None:
    keep_ray_quiet()
    import ray

    from actors.runtime.connection import namespace, spawn_master
    from actors.runtime.lean_ray import make_ray_lean
    from actors.runtime.private_ray import RAY_FILE, RayInfo
    from graffiti_ray.store.layout import Store
    from graffiti_ray.store.running import write_json
    from graffiti_ray.system.placement import actor_count

    store = Store(store_path)
    if not started:
        make_ray_lean(actor_count(store.settings.system, os.cpu_count() or 1, training=training))
    context = ray.init(
        address="local",
        namespace=namespace(store),
        num_gpus=0,
        include_dashboard=started,
        dashboard_host="127.0.0.1",
        dashboard_port=store.settings.system.dashboard_port if started else None,
        log_to_driver=False,
        logging_level=logging.ERROR,
    )
    spawn_master(store, started=started, training=training)
    dashboard = f"http://{context.dashboard_url}" if started else None
    info = RayInfo(os.getppid(), started, ray.get_runtime_context().gcs_address, dashboard)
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
    # Not under TMPDIR: the paths of Ray's sockets must stay short.
    home = Path(tempfile.mkdtemp(prefix="graffiti-", dir="/tmp"))
    try:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        (home / NO_CLOUD_PROBE).write_text("{}")
        os.environ.update(HOME=str(home), RAY_TMPDIR=str(home))
        os.chdir(home)  # Ray puts the working folder ahead of installed packages
        child_gone, child_alive = os.pipe()
        if os.fork() == 0:
            try:
                run_ray(store_path, started=started, training=training)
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
