"""The command, with its store on a read-only mount."""

import shutil
import subprocess

import pytest

from tests.support.cli import COMMAND, environment

MOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'


def read_only_graffiti(store, *arguments, status=0):
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, store]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("needs mount namespaces")
    command = [*mounted, *COMMAND, *arguments, "--store", store]
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done
