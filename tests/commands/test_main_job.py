"""The main job through the real command, on real Ray."""

import gzip
import json
import shutil

import pytest

from graffiti_ray import Tagger
from tests.support.cli import graffiti, json_lines, posts, write_jsonl

TAGGED = posts(120)
UNTAGGED = [
    {"url": "https://new.example/loaf", "title": "A loaf", "text": "Knead dough, heat the oven."},
    {"title": "Comet in the telescope"},
]
QUESTIONS = "".join(json.dumps(post) + "\n" for post in posts(25, seed=1))
MODELS = ["blend", "graffiti", "atr", "similar"]


def suggestions(store):
    command = ["suggest", "-", "-k", 5, "--json", "--store", store, "--model"]
    return [graffiti(*command, model, stdin=QUESTIONS).stdout for model in MODELS]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    lines = [json.dumps(post) for post in TAGGED + UNTAGGED]
    lines.insert(2, '{"title": "cut off')
    (folder / "posts.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    return folder, graffiti("run", "posts.jsonl.gz", "--json", cwd=folder)


@pytest.fixture(scope="module")
def expected(job):
    return suggestions(job[0] / ".graffiti")


@pytest.fixture
def store(job, tmp_path):
    return shutil.copytree(job[0] / ".graffiti", tmp_path / "copy")


def test_run_tags_the_untagged_documents_in_input_order(job):
    loaf, comet = json_lines(job[1].stdout)
    assert (loaf["url"], loaf["tags"][0]["tag"]) == ("https://new.example/loaf", "baking")
    assert (comet["url"], comet["tags"][0]["tag"]) == (None, "astronomy")


def test_run_announces_the_store_and_names_the_broken_line(job):
    assert "Created a store" in job[1].stderr
    assert "posts.jsonl.gz:3" in job[1].stderr
    assert "Added 122, updated 0, skipped 1" in job[1].stderr


def test_status_counts_with_nothing_running(job):
    (status,) = json_lines(graffiti("status", "--json", cwd=job[0]).stdout)
    assert [status[key] for key in ("documents", "tagged", "tags", "running")] == [
        122,
        120,
        6,
        False,
    ]
    assert status["terms"] > 60


def test_with_nothing_new_no_ray_starts(job):
    token = (job[0] / ".graffiti" / "ray.token").read_text()
    again = graffiti("run", "posts.jsonl.gz", "--json", cwd=job[0])
    assert "up to date" in graffiti("train", cwd=job[0]).stderr
    assert again.stdout == job[1].stdout
    assert (job[0] / ".graffiti" / "ray.token").read_text() == token


def test_people_get_a_table_and_python_gets_the_same_tags(job):
    text = "Prune the tomato in the greenhouse"
    table = graffiti("suggest", "--text", text, cwd=job[0]).stdout.splitlines()
    best = Tagger.load(job[0] / ".graffiti").suggest(text)[0]
    assert table[1].split() == ["gardening", f"{best.score:.0%}", best.verdict]


def test_empty_text_gets_no_tags(job):
    (answer,) = json_lines(graffiti("suggest", "--text", " ", "-k", 3, "--json", cwd=job[0]).stdout)
    assert answer["tags"] == []


def test_a_title_cannot_steer_the_terminal(job):
    lines = "".join(json.dumps({"title": f"\x1b[2J[bold]oven {n}"}) + "\n" for n in range(2))
    table = graffiti("suggest", "-", stdin=lines, cwd=job[0]).stdout
    assert "\x1b" not in table
    assert "[bold]oven 1" in table


def test_four_workers_and_documents_bit_by_bit_give_the_same_suggestions(expected, tmp_path):
    store = tmp_path / "store"
    store.mkdir()
    (store / "graffiti.toml").write_text("[system]\nworkers = 4\ncollators = 3\n")
    graffiti("run", write_jsonl(tmp_path / "b.jsonl", UNTAGGED + TAGGED[:50:-1]), "--store", store)
    (store / "graffiti.toml").write_text("[system]\nworkers = 1\ncollators = 1\n")
    graffiti("run", write_jsonl(tmp_path / "a.jsonl", TAGGED[:51]), "--store", store)
    assert len(list(store.glob("derived/*/shards/*"))) == 4
    assert suggestions(store) == expected


def test_deleted_shards_cache_and_model_are_rebuilt(expected, store):
    for derived in ("derived", "model", "models"):
        shutil.rmtree(store / derived)
    graffiti("train", "--store", store)
    assert suggestions(store) == expected


def test_a_removed_document_is_gone_from_export_and_the_next_model(store):
    graffiti("remove", TAGGED[0]["url"].replace("https", "http"), "--store", store)
    exported = json_lines(graffiti("export", "--store", store).stdout)
    assert len(exported) == 121
    assert TAGGED[0]["url"] not in [document["url"] for document in exported]
    assert "119 tagged documents" in graffiti("train", "--store", store).stderr


def test_a_backup_opens_as_a_store_and_check_repairs_it(job, expected, tmp_path):
    copy = tmp_path / "backup"
    graffiti("backup", copy, cwd=job[0])
    assert graffiti("export", "--store", copy).stdout == graffiti("export", cwd=job[0]).stdout
    assert suggestions(copy) == expected
    assert "sound" in graffiti("check", "--repair", "--store", copy).stdout

    graffiti("evaluate", "--store", copy)  # a backup has no shards until something trains
    shutil.rmtree(next(copy.glob("derived/*/shards/0")))
    for file in (copy / "model").rglob("*.*"):
        file.write_bytes(b"")
    found = graffiti("check", "--store", copy, check=False)
    assert found.returncode == 1
    assert "Shard head/0" in found.stdout
    assert "model does not work" in found.stdout
    assert "Repaired 2 faults" in graffiti("check", "--repair", "--store", copy).stdout
    assert suggestions(copy) == expected
