"""A command's line to the Master, by way of the driver."""

import subprocess
import sys
from multiprocessing import connection
from typing import Any, NamedTuple

from actors.runtime.ray_environment import cluster_environment
from graffiti_ray.errors import GraffitiError
from graffiti_ray.progress import Progress, silent
from graffiti_ray.store.layout import Store

GONE = "The Master is gone: run the command again; nothing stored is lost."


class Call(NamedTuple):
    method: str
    arguments: tuple[object, ...] = ()
    training: bool = False  # whether its progress is that of training


class Connection:
    """The driver answers a Call with any number of "progress", then a "result" or an "error"."""

    def __init__(
        self, line: connection.Connection, own_driver: subprocess.Popen[bytes] | None = None
    ) -> None:
        self._line = line
        self._own_driver = own_driver

    @classmethod
    def to_private_ray(cls, socket_path: str) -> Connection:
        try:
            return cls(connection.Client(socket_path, "AF_UNIX"))
        except OSError as error:
            raise GraffitiError(
                "This store's Ray does not answer: end it with `graffiti shutdown`, and run the"
                " command again."
            ) from error

    @classmethod
    def to_cluster(cls, store: Store, address: str) -> Connection:
        ours, theirs = connection.Pipe()
        with theirs:
            driver = subprocess.Popen(
                [sys.executable, "-P", "-m", "actors.runtime.driver", str(store.path), address],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Ray hands this folder to actors, where a user's `actors/` would shadow ours.
                cwd=store.path,
                env=cluster_environment(),
                start_new_session=True,  # Ctrl-C is for the command, which then ends the driver
            )
        return cls(ours, driver)

    def call(
        self, method: str, *arguments: object, progress: Progress = silent, training: bool = False
    ) -> Any:
        try:
            self._line.send(Call(method, arguments, training))
            while (message := self._line.recv())[0] == "progress":
                progress(*message[1])
        except (EOFError, ConnectionError) as error:
            raise GraffitiError(GONE) from error
        kind, value = message
        if kind == "error":
            raise value
        return value

    def close(self) -> None:
        self._line.close()
        if self._own_driver:
            self._own_driver.terminate()
            self._own_driver.wait()
