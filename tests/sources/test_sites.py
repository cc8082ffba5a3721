"""Each tool's rules for reading. tests/targets/test_real_sites.py runs the tools themselves."""

import json
import unicodedata

import pytest

from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.folders import why_not_a_post
from tests.support.sites import post, write_files
from tests.support.sources import documents, items, problems, saved

HUGO = {"hugo.toml": 'baseURL = "/"\n'}
JEKYLL = {"_config.yml": "title: x\n", "_posts/2020-01-01-old.md": post("title: Old")}
ZOLA = {"config.toml": 'base_url = "/"\ntaxonomies = [{name = "tags"}]\n'}
HEXO = {"_config.yml": "title: x\n"}
VAULT = {".obsidian/app.json": "{}"}


def tags_by_name(folder):
    return {d.path.removeprefix(f"{folder}/"): d.tags for d in documents(folder)}


@pytest.mark.parametrize(
    ("site", "name", "matter", "tags"),
    [
        (HUGO, "content/a/b.md", "tags: slow food", ["slow food"]),
        (HUGO, "content/a/b.md", "tags: a, b", ["a, b"]),
        (HUGO, "content/a/b.md", "tags: [top]\nparams:\n  tags: [inner]", ["inner"]),
        (HUGO, "content/a/b.md", "tag: a\ntaxonomies: {tags: [b]}", []),
        (HUGO | {"content/.obsidian/app.json": "{}"}, "content/a/b.md", "tags: a b", ["a b"]),
        ({"config/_default/hugo.yaml": "contentDir: text"}, "text/a/b.md", "tags: a b", ["a b"]),
        (JEKYLL, "_posts/a/2020-01-02-b.md", "tags: slow food", ["slow", "food"]),
        (JEKYLL, "_posts/a/2020-01-02-b.md", "tags: [a]\ntag: slow food", ["slow food"]),
        (ZOLA, "content/a/b.md", "tags: [top]\ntaxonomies:\n  tags: [inner]", ["inner"]),
        (ZOLA, "content/a/b.md", "tags: [top]", []),
        (HEXO, "source/_posts/b.md", "tags: slow food", ["slow food"]),
        (VAULT, "a/b.md", "tags: ['#📚', b]", ["📚", "b"]),
        ({}, "a/b.md", "base: &b {tags: [a]}\n<<: *b", ["a"]),
    ],
)
def test_the_tool_is_the_same_from_any_folder_or_post(tmp_path, site, name, matter, tags):
    write_files(tmp_path, site | {name: post(matter)})
    path = tmp_path / name
    for named in (path, path.parent, tmp_path):
        assert [d.tags for d in documents(named) if d.path == str(path)] == [tags]


def test_a_cascade_follows_the_language_and_can_make_drafts(tmp_path):
    files = {
        "hugo.yaml": "languages: {en: {}, fr: {}}",
        "content/_index.md": post("cascade: {tags: [bread]}"),
        "content/_index.fr.md": post("cascade: {params: {tags: [pain]}, draft: true}"),
        "content/a.md": post(),
        "content/a.fr.md": post(),
    }
    found = documents(write_files(tmp_path, files))
    assert [(d.tags, d.private) for d in found] == [(["pain"], True), (["bread"], False)]


@pytest.mark.parametrize(
    "broken",
    [{"content/_index.md": "---\ncascade:\n  tags: [a"}, {"hugo.toml": "[cascade]\ntags = ['a"}],
)
def test_a_broken_cascade_does_not_pass_for_no_tags(tmp_path, broken):
    files = HUGO | {"content/heir.md": post(), "content/own.md": post("tags: [b]")} | broken
    assert tags_by_name(write_files(tmp_path, files)) == {"content/own.md": ["b"]}
    (problem,) = [problem for problem in problems(tmp_path) if not problem.harmless]
    assert problem.where.endswith("heir.md")
    assert next(iter(broken)) in problem.cause


@pytest.mark.parametrize("cut", range(4, len("---\n# x\ntags: [a]\n--")))
def test_a_post_cut_in_its_front_matter_is_named(tmp_path, cut):
    (problem,) = items(saved(tmp_path / "a.md", "---\ntitle: Rye\ntags: [a]\n---\n"[:cut]))
    assert not problem.harmless


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        (
            "#खाना #📚 #👩‍🌾 #2024/may #3d #1984 #a-b_c.",
            ["खाना", "📚", "👩‍🌾", "2024/may", "3d", "a-b_c"],
        ),
        ("é **#bold** ==#lit== #one#two #标签，然后", ["bold", "lit", "one", "two", "标签"]),
        ("a#b (#c) \\#d &#35;e https://a.test/#f #️⃣ # g", []),
        ("[[#Head]] [[a|see #b]] [c #d](u) ![e #f](u) `#g` $h #i$ <!-- #j -->", []),
        ('<b style="color: #EEE">x</b> color: #eee; #ff8800 #decade #b2b', ["decade", "b2b"]),
        ("```\n#a\n```\n\n    #b\n\n- c\n    - #d\n\n> #e\n\n|x|\n|-|\n|#f|", ["d", "e", "f"]),
    ],
)
def test_inline_tags(tmp_path, text, tags):
    assert tags_by_name(write_files(tmp_path, VAULT | {"a.md": text})) == {"a.md": tags}


def test_a_wikilink_gives_its_target_and_its_alias(tmp_path):
    text = "[[Notes/Long title|y]], [[Rye#Proving]], [[Oat|oats]] ![[loaf.png|300]]"
    (note,) = items(saved(tmp_path / "a.md", text))
    assert note.page == "y (Long title), Rye Proving, oats"


@pytest.mark.parametrize(
    ("header", "tags"),
    [
        ("title:: Rye\ntags:: weekend, [[slow, food]] #oats", ["weekend", "slow, food", "oats"]),
        ("#+TITLE: Rye\n#+FILETAGS: :a:b:", ["a", "b"]),
        ("% Rye\n% A. Baker", []),
        ('{"title": "Rye", "tags": ["a"]}', ["a"]),
    ],
)
def test_other_headers_are_read(tmp_path, header, tags):
    (note,) = items(saved(tmp_path / "a.md", f"{header}\n\nText"))
    assert (note.title, note.tags, note.page) == ("Rye", tags, "Text")


def test_templates_and_ignored_files_are_no_notes(tmp_path):
    folder = unicodedata.normalize("NFD", "Modèles")
    files = {
        ".obsidian/templates.json": '{"folder": "Modèles/"}',
        ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["old/", "/draw$|\\.tmp/", "/(/"]}),
    }
    notes = [f"{folder}/a.md", "Old/b.md", "c.tmp.md", "Older.md"]
    write_files(tmp_path, files | dict.fromkeys(notes, "Text"))
    assert list(tags_by_name(tmp_path)) == ["Older.md"]
    assert len(problems(tmp_path)) == 3
    assert "templates" in why_not_a_post(tmp_path / notes[0], SourceSettings())


def test_no_file_is_dropped_uncounted(tmp_path):
    names = ["License.md", "changelog.md", "LICENSE.md", "README.md", "a.org", "node_modules/a.md"]
    write_files(tmp_path, dict.fromkeys(names, "Text") | {"b/README.md": post()})
    assert list(tags_by_name(tmp_path)) == ["License.md", "changelog.md", "b/README.md"]
    assert [problem.harmless for problem in problems(tmp_path)] == [True] * 4


@pytest.mark.parametrize(
    ("pattern", "kept"),
    [
        ("old", "a.md b.tmp.md"),
        ("old/", "a.md b.tmp.md"),
        ("*.tmp.md", "a.md old/c.md"),
        ("content/old/**", "a.md b.tmp.md"),
        ("/content/{a,b.tmp}.md", "old/c.md"),
        ("/old", "a.md b.tmp.md old/c.md"),
        ("site", "a.md b.tmp.md old/c.md"),
    ],
)
def test_exclude_holds_for_a_site_its_folders_and_its_posts(tmp_path, pattern, kept):
    content, names = tmp_path / "site" / "content", ["a.md", "b.tmp.md", "old/c.md"]
    write_files(content.parent, HUGO | {f"content/{name}": post() for name in names})
    settings, wanted = SourceSettings(exclude=(pattern,)), [content / n for n in kept.split()]
    for folder in (content.parent, content):
        assert [d.path for d in documents(folder, settings=settings)] == list(map(str, wanted))
    assert [content / n for n in names if not why_not_a_post(content / n, settings)] == wanted


@pytest.mark.parametrize(
    "files",
    [
        {"hugo.yaml": "winners: [Dune]"},
        {"config.yaml": "baseUrl: https://api.test", "themes/.keep": ""},
        {"_config.yml": "theme: jekyll-theme-cayman"},
    ],
)
def test_a_configuration_among_notes_leaves_none_of_them_out(tmp_path, files):
    notes = dict.fromkeys(("a.md", "_inbox/b.md"), post("tags: [rye]"))
    write_files(tmp_path, files | notes)
    assert tags_by_name(tmp_path) == {name: ["rye"] for name in notes}


def test_a_named_folder_beside_a_sites_posts_has_posts(tmp_path):
    write_files(tmp_path, HUGO | {"content/a.md": post("title: A"), "notes/b.md": post("title: B")})
    note = tmp_path / "notes" / "b.md"
    assert why_not_a_post(note, SourceSettings(), top=note.parent) is None
    assert "not among the site's posts" in why_not_a_post(note, SourceSettings(), top=tmp_path)
