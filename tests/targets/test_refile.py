import random

import pytest

from graffiti_ray.errors import UsageError
from graffiti_ray.models import fitting
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.targets.changes import Change, Move
from graffiti_ray.targets.firefox import FirefoxBackup
from graffiti_ray.targets.netscape import BookmarkHtml
from tests.sources.test_samples import SAMPLES
from tests.support.cli import TOPICS
from tests.support.sources import documents, saved

BREAD, STARS, VAGUE = (f"https://a.test/{name}" for name in ("bread", "stars", "vague"))
FOOD, WORK = ["Bar", "Home", "Notes"], ["Bar", "Work", "Notes"]


def link(url, title):
    return f'  <DT><A HREF="{url}" ADD_DATE="1700000000">{title}</A>\n  <DD>A note.\n'


def folder(name, *entries, attributes=""):
    return f"<DT><H3{attributes}>{name}</H3>\n<DL><p>\n{''.join(entries)}</DL><p>\n"


def about(topic, count=12):
    rng, words = random.Random(0), TOPICS[topic].split()
    return [
        link(f"https://a.test/{topic}/{n}", " ".join(rng.sample(words, 5))) for n in range(count)
    ]


LOOSE = link(BREAD, TOPICS["baking"]), link(VAGUE, "Something"), link(STARS, TOPICS["astronomy"])


def export(loose=LOOSE, food=(), work=(), toolbar=()):
    bar = folder(
        "Bar",
        *toolbar,
        folder("Home", folder("Notes", *about("baking"), *food)),
        folder("Work", folder("Notes", *about("astronomy"), *work)),
        folder("Bikes", *about("cycling")),
        folder("Archive", *about("gardening")),
        attributes=' PERSONAL_TOOLBAR_FOLDER="true"',
    )
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{bar}{''.join(loose)}</DL><p>\n"


FILED = export([LOOSE[1]], [LOOSE[0]], [LOOSE[2]])


@pytest.fixture
def user(new_user):
    """Has no model, and needs none."""
    return new_user()


@pytest.fixture
def original(tmp_path):
    return saved(tmp_path / "b.html", export())


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "b-tagged.html"


def moves(user, path, **policy):
    return {
        c.name: list(c.move.destination) for c in user.plan(path, refile=True, **policy).changes
    }


@pytest.mark.parametrize("added", [None, {}, {"folders_as_tags": True}])
def test_sure_bookmarks_move_and_folders_of_one_name_differ(user, original, copy, added, capsys):
    if added is not None:
        user.add(original, **added)
    user.apply(original, refile=True)
    assert (original.read_text(), copy.read_text()) == (export(), FILED)
    printed = capsys.readouterr()
    assert "(no folder) -> Bar / Home / Notes  0." in printed.out
    assert "moved 2, unsure 1" in printed.err
    user.undo()
    assert not copy.exists()


def test_undo_in_an_edited_copy_leaves_what_the_user_moved_on(user, original, copy):
    user.apply(original, refile=True)
    copy.write_text(export([LOOSE[1]], [LOOSE[0], LOOSE[2]]))
    user.undo()
    assert copy.read_text() == export(LOOSE[:2], [LOOSE[2]])


def test_graffitis_moves_are_not_learnt(user, original, monkeypatch):
    user.add(original, folders_as_tags=True)
    user.apply(original, refile=True)
    original.write_text(FILED)  # imported, and exported again
    user.add(original)
    assert set(user.states(BREAD).values()) == {"written"}
    learnt = set()

    def fit(examples):
        learnt.update(example.url for example in examples)
        return fit_model(examples)

    monkeypatch.setattr(fitting, "fit_model", fit)
    user.plan(original, refile=True)
    assert "https://a.test/baking/0" in learnt
    assert BREAD not in learnt


def test_a_bookmark_that_the_user_took_out_again_stays_out(user, original):
    user.apply(original, refile=True)
    original.write_text(export(LOOSE[:2], work=[LOOSE[2]]))
    assert moves(user, original) == {}


def test_moves_that_were_never_imported_are_made_again(user, original):
    user.apply(original, refile=True)
    original.write_text(export() + "\n")
    assert moves(user, original) == {BREAD: FOOD, STARS: WORK}


def test_what_is_not_loose_stays(user, original):
    toolbar = link("https://bread.test/", TOPICS["baking"]), link(STARS, TOPICS["astronomy"])
    also_filed = link("https://a.test/baking/0", TOPICS["baking"])
    for_the_archive = link("https://a.test/soil", TOPICS["gardening"])
    original.write_text(export([also_filed, for_the_archive], toolbar=toolbar))
    assert moves(user, original) == {STARS: WORK}


def test_decisions_on_a_folders_name_hold(user, original):
    user.add(original)
    user.decide(VAGUE, ["bikes"])
    user.decide(BREAD, ["Notes"], "rejected")
    assert moves(user, original) == {VAGUE: ["Bar", "Bikes"], STARS: WORK}
    assert moves(user, original, accepted_only=True) == {VAGUE: ["Bar", "Bikes"]}


def test_it_needs_folders_and_a_bookmark_file(user, tmp_path):
    flat = f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{LOOSE[0]}</DL>"
    for name, content in (("flat.html", flat), ("a.md", "A note.")):
        with pytest.raises(UsageError, match="--refile"):
            user.plan(saved(tmp_path / name, content), refile=True)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the samples")
@pytest.mark.parametrize("seed", range(3))
def test_any_moves_in_real_exports_arrive_and_can_be_taken_back(tmp_path, seed):
    rng = random.Random(seed)
    for path in sorted([*SAMPLES.glob("netscape/*.html"), *SAMPLES.glob("firefox/*.json")]):
        format = BookmarkHtml if path.suffix == ".html" else FirefoxBackup
        file, copy = format(SourceFile.at(path, ReadOptions())), tmp_path / path.name
        folders = sorted({entry.folder for entries in file.entries.values() for entry in entries})
        changes = [
            Change(0, "", key, [], {}, move=Move(entries[0].folder, to, 1, file.index_of(key)))
            for key, entries in file.entries.items()
            if len(entries) == 1 and (to := rng.choice(folders)) != entries[0].folder
        ]
        copy.write_bytes(file.edited(changes))
        moved = format(SourceFile.at(copy, ReadOptions()))
        assert all(moved.entries[c.place][0].folder == c.move.destination for c in changes), path
        facts = [
            sorted((d.url, d.title, d.description, d.tags) for d in documents(each))
            for each in (path, copy)
        ]
        assert facts[0] == facts[1], path
        copy.write_bytes(moved.edited([change.reversed() for change in changes]))
        assert documents(copy) == documents(path), path
        assert path.suffix == ".json" or copy.read_bytes() == path.read_bytes(), path
