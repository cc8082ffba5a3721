"""The Ray that a command starts: on loopback, and gone afterwards however the command ends."""

import signal
import subprocess
import sys
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest

from graffiti_ray.store.layout import Store, is_store
from graffiti_ray.store.running import read_status
from tests.support.cli import graffiti, json_lines, launch, posts, wait_for, write_jsonl


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_for_workers(store):
    wait_for(lambda: is_store(store) and (status := read_status(Store(store))) and status.workers)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("source") / "posts.jsonl", posts(9000))


def test_ray_stays_on_loopback_and_ctrl_c_ends_all_of_it(source, tmp_path):
    command = launch("run", source, "--store", tmp_path)
    wait_for_workers(tmp_path)
    processes = psutil.Process(command.pid).children(recursive=True)
    addresses = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections():
                addresses |= {
                    ip_address(end.ip) for end in (connection.laddr, connection.raddr) if end
                }
    command.send_signal(signal.SIGINT)
    _, errors = command.communicate()

    assert addresses
    assert all((getattr(ip, "ipv4_mapped", None) or ip).is_loopback for ip in addresses)
    assert command.returncode == 130
    assert "Traceback" not in errors
    assert len(processes) > 8
    assert not any(map(is_running, processes))


def test_add_killed_midway_and_run_again_equals_a_clean_run(source, tmp_path):
    killed, clean = tmp_path / "killed", tmp_path / "clean"
    graffiti("add", source, "--store", clean)

    def stored():
        return is_store(killed) and Store(killed).documents.environment.count("records")

    for midway in (lambda: wait_for(stored), lambda: wait_for_workers(killed)):
        command = launch("add", source, "--store", killed)
        midway()
        processes = psutil.Process(command.pid).children(recursive=True)
        command.kill()
        command.communicate()
        wait_for(lambda processes=processes: not any(map(is_running, processes)), 20)
    graffiti("add", source, "--store", killed)

    assert (
        graffiti("export", "--store", killed).stdout == graffiti("export", "--store", clean).stdout
    )
    assert "sound" in graffiti("check", "--store", killed).stdout


def test_two_commands_at_once_both_finish_right(tmp_path):
    files = [write_jsonl(tmp_path / f"{seed}.jsonl", posts(60, seed)) for seed in (1, 2)]
    commands = [launch("run", file, cwd=tmp_path) for file in files]
    errors = [command.communicate()[1] for command in commands]
    assert [command.returncode for command in commands] == [0, 0], errors
    assert sum("waiting for it" in text for text in errors) == 1
    (status,) = json_lines(graffiti("status", "--json", cwd=tmp_path).stdout)
    assert (status["documents"], status["model"]["tagged"], status["running"]) == (120, 120, False)


def test_a_patch_of_a_name_that_ray_has_dropped_fails_loudly():
    script = "import types, actors.runtime.lean_ray as lean; lean.replace(types, 'gone', None)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "This Ray has no gone" in done.stderr
