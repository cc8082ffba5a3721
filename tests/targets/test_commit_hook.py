"""The hooks of .pre-commit-hooks.yaml, run by real git and real pre-commit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import TOPICS, environment
from tests.support.sites import post, write_files
from tests.support.sources import documents

pytest.importorskip("pre_commit")
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
NOT_POSTS = {"README.md": TOPICS["baking"], "archetypes/default.md": post(text=TOPICS["baking"])}
POSTS = {
    "content/rye loaf.md": post(text=TOPICS["baking"]),
    "content/bikes.md": post(text=TOPICS["cycling"]),
    "content/tagged.md": post("tags: [mine]", TOPICS["python"]),
}


class Repository:
    def __init__(self, path, files, **variables):
        self.path = write_files(path, files)
        inherited = {k: v for k, v in environment().items() if not k.startswith("GIT_")}
        self._environment = inherited | variables | {"GIT_CONFIG_GLOBAL": os.devnull}
        self.run("git", "init")

    def run(self, *command):
        options = {"capture_output": True, "text": True, "env": self._environment}
        return subprocess.run(command, cwd=self.path, check=False, **options)

    def commit(self):
        self.run("git", "add", "--all")
        return self.run("git", "-c", "user.name=A", "-c", "user.email=a@a.test", "commit", "-m.")


def blog_with_hook(folder, hook, store=None):
    hooks = Repository(folder / "hooks", {MANIFEST.name: MANIFEST.read_text()})
    hooks.commit()
    revision = hooks.run("git", "rev-parse", "HEAD").stdout.strip()
    # `system` takes this Graffiti, and spares the test an installation.
    on_path = {"id": hook, "language": "system", "language_version": "default"}
    used = {"repo": str(hooks.path), "rev": revision, "hooks": [on_path]}
    files = {"hugo.toml": "", ".pre-commit-config.yaml": json.dumps({"repos": [used]})}
    blog = Repository(
        folder / "blog",
        files | NOT_POSTS | POSTS,
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        PRE_COMMIT_HOME=str(folder / "cache"),
        **({"GRAFFITI_STORE": str(store.path)} if store else {}),
    )
    assert blog.run(sys.executable, "-m", "pre_commit", "install").returncode == 0
    return blog


def tags(blog):
    return {Path(document.path).stem: document.tags for document in documents(blog.path)}


def test_the_hook_tags_new_posts_once_and_stops_the_commit(user, tmp_path):
    blog = blog_with_hook(tmp_path, "graffiti", user.store)
    assert "files were modified by this hook" in blog.commit().stderr
    assert tags(blog) == {"rye loaf": ["baking"], "bikes": ["cycling"], "tagged": ["mine"]}
    assert {name: (blog.path / name).read_text() for name in NOT_POSTS} == NOT_POSTS

    write_files(blog.path, {"content/bikes.md": POSTS["content/bikes.md"]})  # the tag was wrong
    second = blog.commit()
    assert second.returncode == 0, second.stderr
    assert tags(blog)["bikes"] == []


def test_the_checking_hook_shows_the_diff_and_changes_nothing(user, tmp_path):
    blog = blog_with_hook(tmp_path, "graffiti-check", user.store)
    refused = blog.commit()
    assert (refused.returncode, "+ baking" in refused.stderr) == (1, True)
    assert tags(blog)["rye loaf"] == []
    user.apply(blog.path)
    assert blog.commit().returncode == 0


def test_in_a_clone_with_no_store_the_hook_says_so(tmp_path):
    refused = blog_with_hook(tmp_path, "graffiti").commit()
    assert (refused.returncode, "There is no store" in refused.stderr) == (1, True)
