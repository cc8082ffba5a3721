import pytest

from graffiti_ray.document import Document
from graffiti_ray.evaluation.metrics import ranking_metrics
from graffiti_ray.models.suggestion import MODEL_NAMES
from graffiti_ray.store.predictions import Prediction, note_listing, put_predictions
from tests.support.cli import graffiti, json_lines, posts, write_jsonl
from tests.support.filled_store import filled_store

# Only the newest 20 have this word and this tag, so a model that knows either has seen them.
LEAK = {"title": "Zeppelins", "text": "Zeppelins float.", "tags": ["airships"]}
COLLECTION = [post | LEAK if number >= 80 else post for number, post in enumerate(posts(100))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    graffiti("run", write_jsonl(folder / "posts.jsonl", COLLECTION), cwd=folder)
    return folder


def model_files(folder):
    return {path: path.read_bytes() for path in (folder / ".graffiti/models").rglob("*.*")}


def test_figures_are_those_of_suggest_and_need_no_ray(folder):
    unseen = posts(30, seed=1)
    write_jsonl(folder / "test.jsonl", unseen)
    list_imports = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = graffiti("evaluate", "--test", "test.jsonl", "--json", cwd=folder, env=list_imports)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and "ray" not in imported
    results = json_lines(done.stdout)
    assert [result["model"] for result in results] == list(MODEL_NAMES)
    for result in results:
        asked = ("suggest", "test.jsonl", "-k", 15, "--json", "--model", result["model"])
        lines = json_lines(graffiti(*asked, cwd=folder).stdout)
        expected = ranking_metrics(
            (post["tags"], [entry["tag"] for entry in line["tags"]])
            for post, line in zip(unseen, lines, strict=True)
        )
        assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert results[0]["P@1"] > 0.9


def test_the_split_learns_nothing_from_the_newest_and_publishes_nothing(folder):
    before = model_files(folder)
    output = graffiti("evaluate", "--html", "report.html", cwd=folder).stdout
    assert "Trained on 80 tagged documents and tested on the newest 20" in output
    assert "the first 6 held 0% of" in output
    for heading in ("nDCG@5", "top-k accuracy", "tag recall", "tag precision", "k=15", "airships"):
        assert heading in output
    assert "going from 40 to 80 tagged documents" in (folder / "report.html").read_text("utf-8")
    assert before and model_files(folder) == before


def test_stored_test_documents_are_not_learnt(folder):
    write_jsonl(folder / "stored.jsonl", COLLECTION[80:])
    done = graffiti("evaluate", "--test", "stored.jsonl", "--json", cwd=folder)
    assert {(line["trained"], line["hit@15"]) for line in json_lines(done.stdout)} == {(80, 0)}
    assert "left out of training: 20" in done.stderr


def test_live_says_when_nothing_was_predicted(folder):
    done = graffiti("evaluate", "--live", "--json", cwd=folder)
    assert not done.stdout and "No predictions yet" in done.stderr


def test_live_scores_each_tag(tmp_path):
    store = filled_store(tmp_path, [Document("https://a.test/", tags=["Perl", "go"])])
    with store.documents.editing() as edit:
        note_listing(edit, 0, "a.test", shows_all=True, predict=True)
        put_predictions(edit, [0], {0: Prediction(1, b"", {"Perl": "yes"})})
    table = graffiti("evaluate", "--live", "--store", tmp_path).stdout.splitlines()
    assert [line.split()[:2] for line in table[1:]] == [["go", "-1.00"], ["Perl", "+1.00"]]
    lines = json_lines(graffiti("evaluate", "--live", "--json", "--store", tmp_path).stdout)
    assert lines[1] == {"tag": "Perl", "score": 1, "tp": 1, "fp": 0, "fn": 0}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("--split", "20"), 2, "share to train on"),
        (("--split", "80", "--test", "posts.jsonl"), 2, "either --test or --split"),
        (("--live", "--html", "live.html"), 2, "takes no --test"),
        (("--html", "posts.jsonl"), 2, "is no Graffiti report"),
        (("--test", "missing.jsonl"), 1, "missing.jsonl"),
    ],
)
def test_wrong_requests_get_a_sentence(folder, arguments, status, message):
    done = graffiti("evaluate", *arguments, cwd=folder, check=False)
    assert done.returncode == status and message in done.stderr
