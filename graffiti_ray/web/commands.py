"""The master's commands, run as child processes so that the server never loads Ray."""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from graffiti_ray.progress import Notify
from graffiti_ray.store.layout import Store
from graffiti_ray.web.refusals import Refusal

CommandName = Literal["start", "stop", "train"]
BACKGROUND_NICENESS = 10
LAST_LINES = 3


class Command(Struct):
    """A command that the server ran, with the end of its output."""

    name: CommandName
    state: Literal["running", "done", "failed"] = "running"
    started: float = 0
    message: str = ""


class Commands:
    def __init__(self, store: Store, notify: Notify) -> None:
        self._store = store
        self._notify = notify
        self._tasks: dict[CommandName, asyncio.Task[None]] = {}
        self.latest: dict[CommandName, Command] = {}

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def launch(self, name: CommandName, *, background: bool = False) -> asyncio.Task[None]:
        if name in self._tasks:
            raise Refusal(409, f"`graffiti {name}` is already running.")
        command = self.latest[name] = Command(name, started=time.time())
        self._tasks[name] = asyncio.create_task(self._run(command, background))
        return self._tasks[name]

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, command: Command, background: bool) -> None:
        try:
            status, output = await self._execute(command.name, background)
        except OSError as error:
            status, output = 1, str(error)
        finally:
            del self._tasks[command.name]
        command.state = "failed" if status else "done"
        command.message = "\n".join(output.strip().splitlines()[-LAST_LINES:])
        self._notify(f"{command.name} {command.state}: {command.message}")

    async def _execute(self, name: CommandName, background: bool) -> tuple[int, str]:
        # A file, since a started system would hold a pipe open; and a session of its own,
        # since Ctrl-C on the server should leave that system running.
        with tempfile.TemporaryFile() as output:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "graffiti_ray", name, "--store", self._store.path),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                if background:
                    with suppress(OSError):
                        os.setpriority(os.PRIO_PROCESS, process.pid, BACKGROUND_NICENESS)
                status = await process.wait()
            finally:
                if process.returncode is None:
                    process.terminate()
                    await process.wait()
            output.seek(0)
            return status, output.read().decode(errors="replace")
