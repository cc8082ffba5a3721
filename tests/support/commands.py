"""The real command line in this process, for commands that start no Ray."""

import io
import signal
import sys
from subprocess import CompletedProcess

import pytest

from graffiti_ray.cli.app import main


def graffiti_in_process(*arguments, stdin="", check=True):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    argv = ["graffiti", *map(str, arguments)]
    on_terminate = signal.getsignal(signal.SIGTERM)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
        streams = {"stdin": io.StringIO(stdin), "stdout": out, "stderr": err}
        for name, value in (streams | {"argv": argv}).items():
            patch.setattr(sys, name, value)
        main()
    signal.signal(signal.SIGTERM, on_terminate)
    printed = [stream.buffer.getvalue().decode() for stream in (out, err)]
    assert not (check and ended.value.code), printed[1]
    return CompletedProcess(argv, ended.value.code or 0, *printed)
