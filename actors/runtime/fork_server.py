"""Actors' processes are forked from one that has imported Ray and Graffiti already.

Ray would start each as a new Python and import itself twice in it, which is most of the time that
a private Ray takes to start. Forked ones also share their memory.
"""

import gc
import importlib
import marshal
import os
import runpy
import signal
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

# Ray runs this in place of a worker. It hands its arguments, environment and output over.
LAUNCHER = """
import _socket, marshal, posix, sys
line = _socket.socket(_socket.AF_UNIX)
line.connect(sys.argv[1])
output = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in (1, 2))
line.sendmsg([b" "], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, output)])
line.sendall(marshal.dumps((sys.argv[2:], posix.environ)))
"""


def start_fork_server(folder: Path, modules: Sequence[str]) -> list[str]:
    """Call before Ray starts any thread. Gives the command that launches a Python script."""
    launcher, address = folder / "launch.py", str(folder / "fork.socket")
    launcher.write_text(LAUNCHER)
    with socket.create_server(address, family=socket.AF_UNIX, backlog=1024) as listener:
        if os.fork() == 0:
            try:
                _serve(listener, modules)
            finally:
                os._exit(1)  # never back into the caller, whose clean-up would end all of Ray
    return [sys.executable, "-I", "-S", str(launcher), address]


def _serve(listener: socket.socket, modules: Sequence[str]) -> None:
    for module in modules:
        importlib.import_module(module)
    gc.freeze()  # or each worker's first collection would copy the pages that they share
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended workers leave no zombies
    while True:
        with listener.accept()[0] as line:
            if os.fork() == 0:
                listener.close()
                _become_worker(line)


def _become_worker(line: socket.socket) -> None:
    output = socket.recv_fds(line, 1, 2)[1]
    with line, line.makefile("rb") as stream:
        arguments, environment = marshal.loads(stream.read())
    # That flag is for Ray's set-up script, which only starts Python once more.
    sys.argv = [argument for argument in arguments if not argument.startswith("--language=")]
    for standard, descriptor in enumerate(output, 1):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    os.environb.update(environment)
    os.setpgid(0, 0)  # Ray ends a worker's whole process group with it
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    runpy.run_path(sys.argv[0], run_name="__main__")
