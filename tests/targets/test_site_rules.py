"""Writing by the rules of tools that these tests cannot run."""

import json
import os
import unicodedata
from pathlib import Path

import pytest

from graffiti_ray.document import fold_tag
from graffiti_ray.operations import applying
from graffiti_ray.operations.tagger import Tagger
from tests.support.cli import TOPICS
from tests.support.sites import contents, post, write_files
from tests.support.sources import documents, saved

BREAD = TOPICS["baking"]
VAULT = {".obsidian/templates.json": '{"folder": "Templates"}'}
ZOLA = {"config.toml": 'base_url = "/"\ntaxonomies = [{name = "tags"}]\n'}
REPORTS = Path(os.environ.get("GRAFFITI_SAMPLES", "no samples")) / "reports"
needs_samples = pytest.mark.skipif(not REPORTS.is_dir(), reason="GRAFFITI_SAMPLES is not set")
SAVINGS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
}
each_saving = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)


def merge(user, old, new):
    with user.store.documents.editing_book() as book:
        book.merge(old, new)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.md": f"title:: Rye\n\n{BREAD}"}, "Logseq"),
        ({"a.md": f"#+TITLE: Rye\n\n{BREAD}"}, "Org"),
        ({"a.md": f"\ufeff% Rye\r\n% A. Baker\r\n\r\n{BREAD}"}, "Pandoc"),
        ({"a.md": f"title: Rye\n---\n{BREAD}"}, "header lines"),
        (VAULT | {"a.md": f"+++\nx = 1\n+++\n{BREAD}"}, "TOML"),
        (VAULT | {"a.md": "\n" + post(text=BREAD)}, "blank lines"),
        (ZOLA | {"content/a.md": BREAD}, "no front matter"),
        ({"config.toml": 'base_url = "/"', "content/a.md": post(text=BREAD)}, "no taxonomy"),
        ({"hugo.toml": '[taxonomies]\nt = "topics"', "content/a.md": BREAD}, "no taxonomy"),
        (
            {
                "hugo.yaml": "cascade: {target: {environment: production}, tags: [a]}",
                "content/a.md": BREAD,
            },
            "cascade",
        ),
    ],
)
def test_what_a_tool_might_misread_is_named_and_kept_out_of_the_diff(user, tmp_path, files, cause):
    plan = applying.plan(user.store, [str(write_files(tmp_path, files))])
    (problem,) = plan.refused
    assert (plan.changes, Path(problem.where).name) == ([], "a.md")
    assert cause in problem.cause


def test_zola_reads_yaml_tags_only_under_taxonomies(user, tmp_path):
    user.apply(write_files(tmp_path, ZOLA | {"content/a.md": post("x: 1", BREAD)}))
    wanted = post("x: 1\ntaxonomies:\n  tags: [baking]", BREAD)
    assert (tmp_path / "content/a.md").read_text() == wanted


def test_hugos_params_take_the_new_tag(user, tmp_path):
    write_files(tmp_path, {"hugo.toml": "", "content/a.md": post("params:\n  tags: [a]", BREAD)})
    user.apply(tmp_path / "content/a.md")
    assert (tmp_path / "content/a.md").read_text() == post("params:\n  tags: [a, baking]", BREAD)


@pytest.mark.parametrize("style", ["tags:\n- {}", "tags:\n    - '{}'", 'tags: ["{}"]'])
@pytest.mark.parametrize("name", ["posts/new.md", "posts/new/index.md", "notes/new.md"])
def test_a_new_list_follows_the_blog(user, tmp_path, style, name):
    older = {f"content/posts/{n}/index.md": post(style.format("rye")) for n in range(3)}
    odd = {"content/posts/odd.md": post("tags: [rye]"), "themes/a.md": post("tags: [rye]")}
    write_files(tmp_path, {"hugo.toml": "", f"content/{name}": post("x: 1", BREAD)} | older | odd)
    user.apply(tmp_path / "content" / name)
    wanted = post(f"x: 1\n{style.format('baking')}", BREAD)
    assert (tmp_path / "content" / name).read_text() == wanted


def test_a_vault_gets_only_tags_that_it_can_hold_and_none_in_templates(user, tmp_path):
    write_files(tmp_path, VAULT | {"a.md": "Text", "Templates/t.md": BREAD})
    user.add(tmp_path)
    user.decide(tmp_path / "a.md", ["C++", ".NET", "1984", "slow food", "खाना"])
    user.apply(tmp_path)
    user.apply(tmp_path / "Templates/t.md")
    assert (tmp_path / "a.md").read_text() == "---\ntags:\n  - slow-food\n  - खाना\n---\nText"
    assert (tmp_path / "Templates/t.md").read_text() == BREAD


@each_saving
def test_a_merge_renames_inline_tags_and_undo_restores_every_byte(user, tmp_path, save):
    notes = {
        "inline.md": "Café #{} first, not `#safety` or #safety/gear.\n\n#{}\n",
        "both.md": "---\ntags: [{}]\n---\nSee #{}.\n",
    }
    write_files(tmp_path, VAULT | {n: save(t.format("safety", "Safety")) for n, t in notes.items()})
    original = contents(tmp_path)
    merge(user, "safety", "food-safety")
    user.apply(tmp_path, merges=True)
    for name, text in notes.items():
        assert (tmp_path / name).read_bytes() == save(text.format("food-safety", "food-safety"))
    user.undo()
    assert contents(tmp_path) == original


@pytest.mark.parametrize("first_lines", ["Title: Rye\nTags: #{}", "up:: [[Food]]\nkind:: #{}"])
def test_a_notes_first_lines_may_hold_inline_tags(user, tmp_path, first_lines):
    note = write_files(tmp_path, VAULT | {"a.md": first_lines.format("safety")}) / "a.md"
    merge(user, "safety", "hygiene")
    user.apply(tmp_path, merges=True)
    assert note.read_text() == first_lines.format("hygiene")


def test_undo_of_an_inline_merge_keeps_a_later_edit(user, tmp_path):
    note = write_files(tmp_path, VAULT | {"a.md": "On #safety here.\n"}) / "a.md"
    merge(user, "safety", "food-safety")
    user.apply(tmp_path, merges=True)
    note.write_text(f"More. {note.read_text()}")
    user.undo()
    assert note.read_text() == "More. On #safety here.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("I like #rye bread.", "I like rye bread."),
        ("I like #rye", "I like rye"),
        ("A loaf. #rye", "A loaf."),
        ("A loaf.\n\n#a #rye #b\nEnd", "A loaf.\n\n#a #b\nEnd"),
        ("A loaf.\r\n#rye\r\nEnd", "A loaf.\r\nEnd"),
        ("- #rye #a\n- #a #rye  \nEnd", "- #a\n- #a  \nEnd"),
        ("---\ntags:\n  - rye\n---\nA **#rye** loaf", "---\ntags: []\n---\nA **rye** loaf"),
    ],
)
def test_a_rejected_inline_tag_goes_and_its_sentence_stays(user, tmp_path, before, after):
    note = write_files(tmp_path, VAULT | {"a.md": before}) / "a.md"
    user.add(tmp_path)
    user.decide(note, ["rye"], "rejected")
    user.apply(tmp_path, accepted_only=True)
    assert note.read_bytes().decode() == after
    user.undo()
    assert note.read_bytes().decode() == before


def sample(name):
    return (REPORTS / name).read_text(encoding="utf-8")


@needs_samples
@each_saving
def test_the_sample_vault(tmp_path, save):
    (tmp_path / ".obsidian").mkdir()
    for expected in json.loads(sample("expected.json"))["vault"]["documents"]:
        note = saved(tmp_path / expected["file"], save(sample(f"vault/{expected['file']}")))
        assert [*map(fold_tag, documents(note)[0].tags)] == [*map(fold_tag, expected["tags"])]


@needs_samples
@each_saving
def test_the_samples_to_write(user, tmp_path, save):
    empty, logseq = sample("write/empty_item.md"), sample("write/logseq.md")
    write_files(tmp_path, {"empty_item.md": save(empty), "logseq.md": save(logseq)})
    user.add(tmp_path)
    for name in ("empty_item.md", "logseq.md"):
        user.decide(tmp_path / name, ["baking"])
    user.apply(tmp_path, accepted_only=True)
    assert (tmp_path / "empty_item.md").read_bytes() == save(empty.replace("- \n", "- baking\n"))
    assert (tmp_path / "logseq.md").read_bytes() == save(logseq)


@needs_samples
@each_saving
def test_the_thai_samples(new_user, tmp_path, save):
    user = new_user()
    user.add(saved(tmp_path / "train.jsonl", save(sample("train_th.jsonl"))))
    user.train()
    tagger = Tagger.load(user.store.path)
    queries = documents(saved(tmp_path / "query.jsonl", save(sample("query_th.jsonl"))))
    expected = json.loads(sample("expected.json"))["query_th.jsonl"]["documents"]
    for query, wanted in zip(queries, expected, strict=True):
        sure = [s.tag for s in tagger.suggest(text=query.text) if s.verdict == "yes"]
        assert sure == wanted["sure_tags"]
