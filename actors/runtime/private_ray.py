"""A store's own Ray on this machine, as a command sees it: starting, finding and ending it."""

import os
import secrets
import signal
import site
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, json

from actors.runtime.ray_environment import CALM
from graffiti_ray.errors import GraffitiError
from graffiti_ray.files import is_locked, try_lock
from graffiti_ray.store.layout import Store

RAY_LOCK = "ray.lock"  # held for as long as any process of the private Ray lives
RAY_FILE = "ray.json"
TOKEN_FILE = "ray.token"
LOG_FILE = "ray.log"


class RayInfo(Struct):
    keeper: int  # its process ID
    started: bool  # left running by `start`
    socket: str = ""  # where its driver takes calls


def read_ray_info(store: Store) -> RayInfo | None:
    """None until the private Ray is up, and again once it is gone."""
    with suppress(FileNotFoundError):
        if is_locked(store.path / RAY_LOCK):
            return json.decode((store.path / RAY_FILE).read_bytes(), type=RayInfo)
    return None


def end_started_ray(store: Store) -> bool:
    """Whether there was one."""
    info = read_ray_info(store)
    if info is None or not info.started:
        return False
    os.kill(info.keeper, signal.SIGTERM)
    while read_ray_info(store) == info:
        time.sleep(0.02)
    return True


class PrivateRay:
    """Starts in the background, so that the command can read its sources meanwhile."""

    def __init__(self, store: Store, keeper: subprocess.Popen[bytes]) -> None:
        self._store = store
        self._keeper = keeper

    @classmethod
    def launch(cls, store: Store, *, started: bool, training: bool) -> PrivateRay | None:
        """None if the store has one already."""
        if (lock := try_lock(store.path / RAY_LOCK)) is None:
            return None
        with lock:
            (store.path / RAY_FILE).unlink(missing_ok=True)
            token = store.path / TOKEN_FILE
            token.touch(0o600)
            token.write_text(secrets.token_hex(32))
            flags = ["started"] * started + ["training"] * training
            with (store.path / LOG_FILE).open("w") as log:
                keeper = subprocess.Popen(
                    [sys.executable, "-P", "-m", "actors.runtime.keeper", str(store.path), *flags],
                    stdin=subprocess.DEVNULL if started else subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.fileno()],
                    start_new_session=True,
                    env=_keeper_environment(token),
                )
        return cls(store, keeper)

    def wait(self) -> RayInfo:
        while not (info := read_ray_info(self._store)):
            if self._keeper.poll() is not None:
                log = self._store.path / LOG_FILE
                last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise GraffitiError(f"Ray did not start ({last_words}): see {log}.")
            time.sleep(0.01)
        return info

    def end(self) -> None:
        if self._keeper.stdin:
            self._keeper.stdin.close()
        else:
            self._keeper.terminate()
        self._keeper.wait()


def _keeper_environment(token: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return {
        **inherited,
        **CALM,
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": token.read_text(),
        "PYTHONUSERBASE": site.getuserbase(),  # Ray gets a home of its own
        # Each actor has one core; more threads would also let sums depend on their number.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "RAY_worker_maximum_startup_concurrency": "16",
    }
