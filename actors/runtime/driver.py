"""The Ray driver that passes a command's calls on to the Master.

It runs in a process of its own, so that commands need not import Ray, and so that a program
with a Ray of its own can use Graffiti. `python -m actors.runtime.driver STORE ADDRESS` serves
one command on a cluster; a private Ray's keeper serves all that come.
"""

import logging
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RaySystemError, RayTaskError

from actors.master import Master
from actors.runtime.connection import GONE, Call
from actors.runtime.spawning import MASTER, dismiss, root_cause, spawn
from graffiti_ray.errors import GraffitiError
from graffiti_ray.identity import digest
from graffiti_ray.progress import Progress
from graffiti_ray.store.layout import Store
from graffiti_ray.system.placement import HEAD

MOST_RESTARTS = 100
REPORT_EVERY_S = 0.25


class Driver:
    def __init__(self, store: Store, *, started: bool, training: bool, **ray_options: Any) -> None:
        self._store = store
        context = ray.init(
            # Several stores can share a cluster.
            namespace=f"graffiti-{digest(str(store.path)).hex()[:12]}",
            log_to_driver=False,
            logging_level=logging.ERROR,
            **ray_options,
        )
        self._dashboard = f"http://{context.dashboard_url}" if context.dashboard_url else None
        self._master = spawn(
            Master, MASTER, HEAD, store.path, started, training, max_concurrency=32
        )

    def serve_all(self, listener: Listener) -> None:
        while True:
            threading.Thread(target=self.serve, args=[listener.accept()], daemon=True).start()

    def serve(self, command: Connection) -> None:
        """Until the command hangs up."""
        with command, suppress(EOFError, OSError):
            while True:
                call = command.recv()
                try:
                    result = self._answer(call, lambda *step: command.send(("progress", step)))
                except (GraffitiError, OSError) as error:
                    command.send(("error", error))
                except RayError as error:  # a bug: its text has the actor's traceback
                    command.send(("error", RuntimeError(str(error))))
                else:
                    command.send(("result", result))

    def _answer(self, call: Call, progress: Progress) -> Any:
        if call.method == "dashboard":
            return self._dashboard
        if call.method == "end":
            self._ask_master(Call("dismiss_crew"), progress)
            return dismiss(MASTER)
        return self._ask_master(call, progress)

    def _ask_master(self, call: Call, progress: Progress) -> Any:
        """Asks again if the Master dies on the way: all its methods are safe to repeat."""
        for _ in range(MOST_RESTARTS):
            try:
                answer = getattr(self._master, call.method).remote(*call.arguments)
                while not ray.wait([answer], timeout=REPORT_EVERY_S)[0]:
                    progress(*self._step(call.training))
                return ray.get(answer)
            except RayTaskError as error:
                if isinstance(cause := root_cause(error), GraffitiError | OSError):
                    raise cause from None
                raise
            except RayActorError as error:
                if "ray.kill" in str(error):
                    break
                time.sleep(0.3)
            except RaySystemError as error:  # Ray itself is going
                raise GraffitiError(GONE) from error
        raise GraffitiError(GONE)

    def _step(self, training: bool) -> tuple[str, float | None]:
        deadline_s = self._store.reloaded().settings.system.deadline_s
        answer = self._master.progress.remote(training)
        if not ray.wait([answer], timeout=deadline_s)[0]:
            raise GraffitiError(
                f"The Master gave no answer in {deadline_s:.0f} s: see `graffiti status`."
            )
        return ray.get(answer)


def serve_on_cluster(store_path: Path, address: str, command: Connection) -> None:
    try:
        # A Master on a cluster stays until `shutdown`.
        driver = Driver(Store(store_path), started=True, training=True, address=address)
    except (ConnectionError, RayError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        advice = "start the cluster with `ray up`, and run the command on its head"
        command.recv()
        command.send(
            ("error", GraffitiError(f"Cannot join Ray at {address} ({reason}): {advice}."))
        )
    else:
        driver.serve(command)


if __name__ == "__main__":
    serve_on_cluster(Path(sys.argv[1]), sys.argv[2], Connection(sys.stdin.fileno()))
