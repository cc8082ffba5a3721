"""A command's line to the Master. Call `keep_ray_quiet` before importing this."""

import contextlib
import logging
import os
import time
from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RaySystemError, RayTaskError

from actors.master import MASTER, Master
from actors.runtime.private_ray import read_ray_info
from actors.runtime.spawning import Handle, dismiss, spawn
from graffiti_ray.errors import GraffitiError
from graffiti_ray.identity import digest
from graffiti_ray.store.layout import Store
from graffiti_ray.system.placement import HEAD

Progress = Callable[[str, float | None], None]
MOST_RESTARTS = 100
WAIT_S = 0.25
GONE = "The Master is gone: run the command again; nothing stored is lost."


def namespace(store: Store) -> str:
    """Several stores can share a cluster."""
    return f"graffiti-{digest(str(store.path)).hex()[:12]}"


def spawn_master(store: Store, *, started: bool, training: bool) -> Handle:
    return spawn(Master, MASTER, HEAD, store.path, started, training, max_concurrency=32)


class Connection:
    def __init__(self, store: Store, address: str, token: str | None) -> None:
        self._store = store
        self._private_address = address if token else None
        if token:
            os.environ["RAY_AUTH_TOKEN"] = token
        try:
            # Ray hands the working folder to actors, where a user's `actors/` would shadow ours.
            with contextlib.chdir(store.path):
                context = ray.init(
                    address=address,
                    namespace=namespace(store),
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                )
        except (ConnectionError, RayError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise GraffitiError(
                f"Cannot join Ray at {address} ({reason}): start the cluster with `ray up`, and"
                " run the command on its head."
            ) from error
        self.dashboard = f"http://{context.dashboard_url}" if context.dashboard_url else None
        # A private Ray has its Master already; one on a cluster stays until `shutdown`.
        self._master = spawn_master(store, started=True, training=True)

    def call(
        self, method: str, *arguments: object, progress: Progress, training: bool = False
    ) -> Any:
        """Call again if the Master dies on the way: all its methods are safe to repeat."""
        for _ in range(MOST_RESTARTS):
            try:
                answer = getattr(self._master, method).remote(*arguments)
                while not self._is_ready(answer):
                    self._report(progress, training)
                return ray.get(answer)
            except RayTaskError as error:
                cause: BaseException = error
                while isinstance(cause, RayTaskError):
                    cause = cause.cause
                if isinstance(cause, GraffitiError | OSError):
                    raise cause from None
                raise
            except RayActorError as error:
                if "ray.kill" in str(error):
                    break
                time.sleep(0.3)
            except RaySystemError as error:  # Ray itself is going
                raise GraffitiError(GONE) from error
        raise GraffitiError(GONE)

    def _is_ready(self, answer: ray.ObjectRef) -> bool:
        if ray.wait([answer], timeout=WAIT_S)[0]:
            return True
        if self._is_shut_down():  # Ray would take a minute to notice, and then end this process
            raise GraffitiError(GONE)
        return False

    def _is_shut_down(self) -> bool:
        if self._private_address is None:
            return False
        info = read_ray_info(self._store)
        return info is None or info.address != self._private_address

    def _report(self, progress: Progress, training: bool) -> None:
        deadline_s = self._store.settings.system.deadline_s
        answer, asked_at = self._master.progress.remote(training), time.monotonic()
        while not self._is_ready(answer):
            if time.monotonic() - asked_at > deadline_s:
                raise GraffitiError(
                    f"The Master gave no answer in {deadline_s:.0f} s: see `graffiti status`."
                )
        progress(*ray.get(answer))

    def end_master(self) -> None:
        self.call("dismiss_crew", progress=lambda step, share: None)
        dismiss(MASTER)

    def close(self) -> None:
        ray.shutdown()
