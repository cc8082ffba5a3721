import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from graffiti_ray.errors import StoreError
from graffiti_ray.store.layout import Store, create_store, locate
from tests.support.cli import COMMAND, environment


def test_the_nearest_store_above_the_working_folder_is_found(tmp_path, monkeypatch):
    create_store(tmp_path / ".graffiti")
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    assert locate(None) == locate(tmp_path) == tmp_path / ".graffiti"


def test_a_folder_of_other_files_does_not_become_a_store(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(StoreError, match="holds other files"):
        create_store(tmp_path)
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "format.json").write_text('{"format": 99}')
    with pytest.raises(StoreError, match="format 99"):
        Store(tmp_path)


@pytest.mark.parametrize(
    ("text", "named"),
    [("[system]\nworkrs = 2", "workrs"), ("[system]\nworkers = 0", "workers"), ("[", "line|end")],
)
def test_wrong_settings_are_named(tmp_path, text, named):
    create_store(tmp_path)
    (tmp_path / "graffiti.toml").write_text(text)
    with pytest.raises(StoreError, match=named):
        Store(tmp_path)


def test_a_store_is_not_begun_on_a_full_disk_and_works_once_there_is_room(tmp_path, monkeypatch):
    create_store(tmp_path)
    with monkeypatch.context() as patched, pytest.raises(StoreError, match="is full"):
        patched.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=8192))
        Store(tmp_path).documents.next_version()
    assert Store(tmp_path).documents.next_version() == 1


@pytest.mark.parametrize("folder", [".", "documents"])
def test_a_store_that_may_not_be_read_is_not_called_missing_or_damaged(tmp_path, folder):
    create_store(store := tmp_path / ".graffiti")
    Store(store).documents.next_version()
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    if as_user and (not shutil.which("setpriv") or subprocess.run([*as_user, "true"]).returncode):
        pytest.skip("root may read everything")
    (store / folder).chmod(0)
    command = [*as_user, *COMMAND, "status"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), cwd=tmp_path)
    (store / folder).chmod(0o700)
    assert (done.returncode, done.stderr[:24]) == (1, "Error: Permission denied")
