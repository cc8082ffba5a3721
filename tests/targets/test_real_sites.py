"""The real generators build a site before and after `apply`, and must see what the diff showed."""

import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.operations import applying
from graffiti_ray.targets.planning import Policy
from tests.support.cli import TOPICS
from tests.support.sites import contents, post, write_files
from tests.support.sources import documents

BREAD = TOPICS["baking"]
# A model would learn from these very posts that their one text is not tagged "baking".
SAYS_BAKING = SimpleNamespace(
    suggest_batch=lambda queries, **_: [[Suggestion("baking", 1.0, "yes")] for _ in queries]
)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def built_tags(site, command):
    """The tags of each post, from a page of the site that lists them as `file|tag|tag`."""
    built = site.with_name("built")
    done = subprocess.run([*command, built], cwd=site, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    lines = (built / "index.html").read_text().splitlines()
    rows = (line.strip().split("|") for line in lines if ".md" in line)
    return {name: {tag.lower() for tag in tags if tag} for name, *tags in rows}


def check_apply(user, site, command, posts_folder, refused=(), rejected=()):
    """Returns the built tags. `rejected` pairs a post with a tag to take off it."""

    def name(path):
        return str(path).removeprefix(f"{site / posts_folder}/")

    original, before = contents(site), built_tags(site, command)
    read = {name(d.path): {tag.lower() for tag in d.tags} for d in documents(site)}
    assert {n: tags for n, tags in read.items() if n not in refused} == {
        n: tags for n, tags in before.items() if n not in refused
    }
    user.add(site)
    for place, tag in rejected:
        user.decide(site / posts_folder / place, [tag], "rejected")
    plan = applying.plan(user.store, [str(site)], Policy(complete=True), tagger=SAYS_BAKING)
    assert {name(problem.where) for problem in plan.refused} == set(refused)
    assert not applying.carry_out(user.store, plan).problems

    diff = {name(c.place): (set(c.added), set(c.removed)) for c in plan.changes}
    assert diff.keys() == before.keys() - set(refused)
    promised = {n: (before[n] | added) - removed for n, (added, removed) in diff.items()}
    after = built_tags(site, command)
    assert after == before | promised
    user.undo()
    assert {path: path.read_bytes() for path in original} == original
    return after


HUGO = ["hugo", "--quiet", "--noBuildLock", "--destination"]
HUGO_SITE = {
    "config.toml": """baseURL = "/"
disableKinds = ["RSS", "sitemap"]
[[cascade]]
tags = ["from config"]
[cascade._target]
path = "/{notes,drafts}/**"
""",
    "layouts/index.html": """{{ range .Site.RegularPages }}
{{ .File.Path }}{{ range .GetTerms "tags" }}|{{ .Title }}{{ end }}{{ end }}""",
    "layouts/_default/single.html": "{{ .Content }}",
    "layouts/_default/list.html": "{{ .Title }}",
    "archetypes/default.md": post("title: '{{ .Name }}'", BREAD),
    "README.md": BREAD,
    "content/string.md": post("tags: slow food", BREAD),
    "content/commas.md": post("tags: rye, oats", BREAD),
    "content/blank.md": post("tags:\n  - ", BREAD),
    "content/bare.md": BREAD,
    "content/toml.md": f'+++\ntags = "slow food"\n[menu.main]\nweight = 1\n+++\n{BREAD}',
    "content/json.md": f"{json.dumps({'title': 'Loaf'}, indent=2)}\n{BREAD}",
    "content/windows.md": "\ufeff" + post("tags:\n  - rye", BREAD).replace("\n", "\r\n"),
    "content/org.md": f"#+TITLE: Loaf\n#+TAGS[]: rye\n\n{BREAD}",
    "content/notes/heir.md": post(text=BREAD),
    "content/trips/_index.md": post(
        "cascade:\n- _target: {kind: section}\n  tags: [never]\n- tags: [travel, slow food]"
    ),
    "content/trips/deep/heir.md": post(text=BREAD),
    "content/trips/own.md": post("tags: [mine]", BREAD),
    "content/trips/none.md": post("tags:", BREAD),
    "content/trips/bundle/index.md": post(text=BREAD),
    "content/trips/bundle/resource.md": post(text=BREAD),
}


@needs("hugo")
def test_hugo(user, tmp_path):
    files = dict(HUGO_SITE)
    version = subprocess.run(["hugo", "version"], capture_output=True, text=True, check=True)
    if int(version.stdout.split(".")[1]) >= 150:  # older ones lack `params`, or an order of entries
        files["content/notes/near/_index.md"] = post(
            "cascade:\n- target: {path: '/notes/near/high-alps'}\n  tags: [hills]\n- tags: [near]"
        )
        files["content/notes/near/High Alps.md"] = post(text=BREAD)
        files["content/notes/near/heir.md"] = post(text=BREAD)
        files["content/params.md"] = post("tags: [unread]\nparams:\n  tags: [rye]", BREAD)
        files["content/p/_index.md"] = post("cascade:\n  params:\n    tags: [oats]")
        files["content/p/heir.md"] = post("params:\n  x: 1", BREAD)
    site = write_files(tmp_path / "site", files)
    rejected = [("trips/deep/heir.md", "travel")]
    after = check_apply(user, site, HUGO, "content", ["org.md"], rejected)
    assert after["string.md"] == {"slow food", "baking"}
    assert after["trips/deep/heir.md"] == {"slow food", "baking"}
    assert after["notes/heir.md"] == {"from config", "baking"}


JEKYLL = ["jekyll", "build", "--quiet", "--disable-disk-cache", "--destination"]
JEKYLL_SITE = {
    "_config.yml": """exclude: [private, "*.tmp.md"]
collections: {recipes: {output: true}}
defaults:
  - {scope: {path: "_posts/trips"}, values: {tags: [travel, slow food]}}
  - {scope: {path: "", type: posts}, values: {tags: journal daily}}
  - {scope: {path: "_posts/*/old"}, values: {tags: [archive]}}
  - {scope: {path: "", type: recipes}, values: {tags: [recipe]}}
  - {scope: {path: "", type: pages}, values: {tags: [page]}}
""",
    "index.html": """---
---
{% assign all = site.posts | concat: site.recipes %}{% for post in all %}
{{ post.relative_path }}|{{ post.tags | join: "|" }}{% endfor %}""",
    "_posts/2020-01-01-string.md": post("tags: rye oats", BREAD),
    "_posts/2020-01-02-singular.md": post("tag: slow food", BREAD),
    "_posts/2020-01-03-heir.md": post(text=BREAD),
    "_posts/2020-01-04-null.md": post("tags:", BREAD),
    "_posts/2020-01-05-empty.md": post("tags: []", BREAD),
    "_posts/2020-01-06-bare.md": BREAD,
    "_posts/2020-01-07-commas.md": post("tags: rye, oats", BREAD),
    "_posts/2020-01-08-capital.md": post("Tags: [rye]", BREAD),
    "_posts/2020-01-09-windows.md": "\ufeff" + post("tags:\n- rye", BREAD).replace("\n", "\r\n"),
    "_posts/undated.md": post(text=BREAD),
    "_posts/2020-01-10-a.tmp.md": post(text=BREAD),
    "_posts/trips/2020-02-01-heir.md": post(text=BREAD),
    "_posts/trips/old/2020-02-02-heir.md": post(text=BREAD),
    "_posts/x/old/2020-02-03-heir.md": post(text=BREAD),
    "_recipes/loaf.md": post(text=BREAD),
    "_unknown/loaf.md": post(text=BREAD),
    "docs/static.md": f"{BREAD} {{% broken",
    "private/loaf.md": post(text=BREAD),
}


@needs("jekyll")
def test_jekyll(user, tmp_path):
    site = write_files(tmp_path / "site", JEKYLL_SITE)
    unsure = ["2020-01-07-commas.md", "2020-01-08-capital.md", "undated.md"]
    refused = ["docs/static.md", *(f"_posts/{name}" for name in unsure)]
    rejected = [("_posts/2020-01-04-null.md", "daily")]
    after = check_apply(user, site, JEKYLL, "", refused, rejected)
    assert after["_posts/trips/2020-02-01-heir.md"] == {"travel", "slow food", "baking"}
    assert after["_posts/2020-01-04-null.md"] == {"journal", "baking"}


ZOLA_SITE = {
    "config.toml": 'base_url = "/"\ntaxonomies = [{name = "tags", render = false}]\n',
    "templates/index.html": """{% for page in section.pages %}
{{ page.relative_path | safe }}|{{ page.taxonomies.tags | default(value=[]) | join(sep="|") }}
{% endfor %}""",
    "templates/page.html": "{{ page.title }}",
    "content/_index.md": "+++\n+++\n",
    "content/yaml.md": post(text=BREAD),
    "content/tagged.md": post("title: Loaf\ntaxonomies:\n  tags: [rye]", BREAD),
    "content/toml.md": f'+++\ntitle = "Loaf"\n[extra]\nx = 1\n+++\n{BREAD}',
}


@needs("zola")
def test_zola(user, tmp_path):
    site = write_files(tmp_path / "site", ZOLA_SITE)
    after = check_apply(user, site, ["zola", "build", "--force", "--output-dir"], "content")
    assert after["yaml.md"] == {"baking"}
