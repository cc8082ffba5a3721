"""A store that Graffiti 0.1.0 wrote: see format_1/make.sh. Its blog has moved since."""

import json
import tarfile
from pathlib import Path

import pytest

from graffiti_ray.operations import undoing
from graffiti_ray.store import upgrading
from graffiti_ray.store.checking import check_registry
from graffiti_ray.store.follows import read_follows
from graffiti_ray.store.layout import Store
from graffiti_ray.targets.labelling import taken_off
from tests.store.blogs import tags_of
from tests.store.read_only import read_only_graffiti
from tests.support.cli import json_lines
from tests.support.stores import train_in_process

OLD_BLOG = Path("/tmp/graffiti-format-1/blog")
DOUBLED, DISTINCT = 36, 13


@pytest.fixture
def home(tmp_path):
    with tarfile.open(Path(__file__).parent / "format_1" / "home.tar.gz") as archive:
        archive.extractall(tmp_path / "home", filter="data")
    return tmp_path / "home"


def test_documents_labels_journal_follows_and_settings_are_all_there(home, new_user):
    user = new_user(home / ".graffiti")
    assert len(user.documents()) == DOUBLED
    tax = {"money": "given", "dull": "rejected", "paperwork": "accepted"}
    assert user.states(OLD_BLOG / "tax.md") == tax
    assert user.states(OLD_BLOG / "rye.md") == {"baking": "written"}
    assert user.find("https://a.test/invoice?token=hush").private
    assert [(run.run, run.documents) for run in undoing.history(user.store)] == [(1, 3)]
    assert user.store.settings.sources.max_tags == 77
    with user.store.documents.reading() as view:
        assert read_follows(view)["bread"].feeds == ["https://feeds.example/bread.rss"]
        assert view.book().shown("tools") == "hardware"
        assert view.tag_uses()["bills"] == (0, 1)
        assert str(OLD_BLOG) in [origin.name for origin in view.sources()]
        assert taken_off(view, view.find(str(OLD_BLOG / "tax.md"))) == []
    assert json.loads((home / ".graffiti" / "format.json").read_text()) == {"format": 2}
    assert train_in_process(user.store.path).documents == DOUBLED


def test_check_finds_what_it_doubled_and_repair_unlearns_the_written_tags(home, new_user):
    user = new_user(home / ".graffiti")
    (fault,) = check_registry(user.store, repair=False)
    assert "twice" in fault
    assert check_registry(user.store, repair=True) == [fault]
    assert check_registry(user.store, repair=False) == []
    assert len(user.documents()) == DISTINCT

    assert "added" not in user.add(home / "blog")
    assert "added" not in user.add(home / "copy")
    assert user.states(home / "copy/rye.md") == {"baking": "written"}
    assert user.states(home / "blog/red.md") == {"astronomy": "written"}
    assert user.states(home / "copy/tax.md")["dull"] == "rejected"
    assert user.faults() == []

    user.undo()
    assert tags_of(home / "blog/rye.md") == []
    assert tags_of(home / "copy/rye.md") == ["baking"]


def test_an_upgrade_that_is_interrupted_is_done_again(home, new_user, monkeypatch):
    def dying(edit, record):
        if record.id == 20:
            raise KeyboardInterrupt
        upgrade_record(edit, record)

    upgrade_record = upgrading._upgrade_record
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(upgrading, "_upgrade_record", dying)
        Store(home / ".graffiti").documents.next_version()
    user = new_user(home / ".graffiti")
    assert len(user.documents()) == DOUBLED
    assert [fault for fault in user.faults() if isinstance(fault, str)] == []


def test_it_is_read_as_it_is_where_it_cannot_be_written(home, tmp_path, new_user):
    store = home / ".graffiti"
    exported = json_lines(read_only_graffiti(store, "export", "--format", "jsonl").stdout)
    assert len(exported) == DOUBLED
    assert [line["title"] for line in exported if line.get("private")] == ["Invoice"]
    assert (
        json_lines(read_only_graffiti(store, "status", "--json").stdout)[0]["documents"] == DOUBLED
    )
    read_only_graffiti(store, "backup", tmp_path / "backup")
    assert len(new_user(tmp_path / "backup").documents()) == DOUBLED
    assert json.loads((store / "format.json").read_text()) == {"format": 1}
