import os
import resource
import shutil
import subprocess
import sys
import threading

import pytest

from graffiti_ray.operations.checking import check
from graffiti_ray.store import environment, memory_map
from graffiti_ray.store.environment import open_environment
from tests.store.read_only import read_only_graffiti
from tests.support.cli import graffiti, json_lines, launch, posts
from tests.support.stores import trained_collection

SUGGEST = ("suggest", "--text", "knead the dough", "--json")
GROW = """
import pathlib, sys
from graffiti_ray.store.environment import open_environment
environment = open_environment(pathlib.Path(sys.argv[1]), "values")
with environment.writing() as txn:
    txn.put(b"large", bytes(20 << 20), db=environment.tables["values"])
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return trained_collection(tmp_path_factory.mktemp("trained") / "store", posts(120)).path


@pytest.fixture
def store(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "store", symlinks=True)


def test_a_copy_of_a_sound_store_is_sound(store, new_user):
    assert check(new_user(store).store) == []


@pytest.mark.parametrize("size", [0, 100, 20_000, 20_480, None])
def test_a_cut_or_missing_registry_is_called_damaged(store, size):
    file = store / "documents" / "data.mdb"
    file.unlink() if size is None else os.truncate(file, size)
    for command in ("check", "export"):
        done = graffiti(command, "--store", store, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert "is damaged" in done.stderr


def test_check_finds_pages_that_were_overwritten(store):
    file = store / "documents" / "data.mdb"
    with file.open("r+b") as stream:
        stream.seek(2 * resource.getpagesize())
        stream.write(b"\xa5" * (file.stat().st_size - stream.tell()))
    done = graffiti("check", "--store", store, check=False)
    assert (done.returncode, "is damaged" in done.stderr) == (1, True)


def test_reading_works_on_a_read_only_filesystem_and_writing_is_refused(store, tmp_path, new_user):
    user = new_user(store)
    user.review("https://blog.example/0/1", "brand new", "accepted")  # yet to be learnt
    assert "baking" in read_only_graffiti(store, *SUGGEST).stdout
    assert json_lines(read_only_graffiti(store, "status", "--json").stdout)[0]["documents"] == 120
    assert len(read_only_graffiti(store, "export").stdout.splitlines()) == 120
    read_only_graffiti(store, "backup", tmp_path / "backup")
    assert new_user(tmp_path / "backup").documents() == user.documents()
    refusal = read_only_graffiti(store, "remove", "https://blog.example/0/1", status=1)
    assert "read-only" in refusal.stderr


@pytest.mark.parametrize("command", [SUGGEST, ("export",), ("remove", "https://blog.example/0/1")])
def test_a_limit_on_address_space_is_no_obstacle(store, command):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    running = launch(*command, "--store", store, preexec_fn=limit)
    errors = running.communicate()[1]
    assert running.returncode == 0, errors


def test_the_map_grows_under_readers_and_after_another_process(tmp_path, monkeypatch):
    for module in (memory_map, environment):
        monkeypatch.setattr(module, "headroom", lambda: 1 << 20)
    small = open_environment(tmp_path / "small", "values")
    table, done, faults = small.tables["values"], threading.Event(), []

    def read():
        try:
            while not done.is_set():
                with small.reading() as txn:
                    assert all(len(value) >= 100_000 for _, value in txn.cursor(table))
        except Exception as error:
            faults.append(error)

    readers = [threading.Thread(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    try:
        for number in range(40):
            with small.writing() as txn:
                txn.put(b"%d" % number, bytes(100_000), db=table)
        subprocess.run([sys.executable, "-c", GROW, small.path], check=True)
        assert small.count("values") == 41
    finally:
        done.set()
        for reader in readers:
            reader.join()
    assert faults == []
