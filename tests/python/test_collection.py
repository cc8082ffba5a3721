import asyncio
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from actors.runtime.ray_environment import NO_CLOUD_PROBE, QUIET
from graffiti_ray import Collection, GraffitiError, Tagger
from tests.support.cli import TOPICS, environment, json_lines, posts
from tests.support.site import Site
from tests.support.stores import trained_collection

CHECKOUT = Path(__file__).parents[2]
BESIDE_RAY = """
import os, ray
from graffiti_ray import Collection
from tests.support.cli import posts

ray.init(address="local", num_cpus=1, include_dashboard=False, object_store_memory=100 << 20)
before = dict(os.environ)
collection = Collection(os.environ["STORE"])
collection.add(posts(30))
collection.train()
assert dict(os.environ) == before
print(ray.get(ray.remote(lambda: "own").remote()), collection.suggest("dough and yeast")[0].tag)
"""


def test_the_code_on_the_python_page_runs(tmp_path):
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (CHECKOUT / "docs/python.md").read_text())
    script = "\n".join([*blocks, "import sys; assert 'ray' not in sys.modules"])
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "sourdough" in printed
    assert "origami" in printed
    assert all(line["tags"] for line in json_lines((tmp_path / "everything.jsonl").read_text()))


def test_it_trains_in_a_program_that_runs_its_own_ray(tmp_path):
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        Path(home, NO_CLOUD_PROBE).write_text("{}")
        quiet = environment(
            **QUIET, RAY_AUTH_MODE="token", HOME=home, RAY_TMPDIR=home, STORE=str(tmp_path)
        )
        command = [sys.executable, "-c", BESIDE_RAY]
        printed = subprocess.check_output(command, cwd=CHECKOUT, env=quiet, text=True)
    assert printed.split()[-2:] == ["own", "baking"]


def test_it_reads_a_feed_inside_a_running_event_loop_as_a_notebook_has(tmp_path):
    async def cell(url):
        return Collection(tmp_path).add(url)

    with Site(posts(3)) as site:
        assert asyncio.run(cell(site.page_url(0))).counts()["added"] == 1


def test_apply_writes_only_with_yes_and_can_be_undone(tmp_path):
    collection = trained_collection(tmp_path / "store", posts(120))
    post = tmp_path / "blog" / "rye.md"
    post.parent.mkdir()
    post.write_text(original := f"---\ntitle: Rye\n---\n{TOPICS['baking']}\n")

    assert [change["add"] for change in collection.apply(post.parent)] == [["baking"]]
    assert post.read_text() == original
    collection.apply(post.parent, yes=True)
    assert "baking" in post.read_text()
    collection.undo()
    assert post.read_text() == original


def test_faults_are_graffiti_errors(tmp_path):
    collection = Collection(tmp_path)
    for call in (
        collection.train,
        lambda: collection.suggest("a"),
        lambda: collection.add(tmp_path / "missing.csv"),
        lambda: collection.accept("https://nowhere.test/", "a"),
        lambda: collection.accept("\ud800\0", "a"),
        lambda: collection.suggest_stored(k=10**30),
        lambda: collection.reject("https://nowhere.test/", 7),
    ):
        with pytest.raises(GraffitiError):
            call()


def test_a_tilde_means_what_it_does_in_a_shell(tmp_path, monkeypatch):
    collection = trained_collection(tmp_path / "store", posts(30))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    collection.export("~/all.jsonl")
    assert len(json_lines((tmp_path / "all.jsonl").read_text())) == 30
    collection.tagger.save("~old")
    assert Tagger.load(tmp_path / "~old").tags == collection.tagger.tags


@pytest.mark.parametrize("name", ["", "oracle"])
def test_an_unknown_model_is_refused(tmp_path, name):
    with pytest.raises(GraffitiError, match=f"There is no model '{name}'"):
        trained_collection(tmp_path, posts(30)).suggest("dough", model=name)
