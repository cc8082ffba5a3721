import resource
import subprocess
import sys

import pytest

from graffiti_ray.store.layout import create_store
from tests.support.cli import graffiti, json_lines, launch, posts, write_jsonl


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["add", "missing.jsonl"], 1, "check the path"),
        (["train"], 1, "graffiti add"),
        (["suggest", "--text", "bread"], 1, "graffiti train"),
        (["remove", "https://a.test/never"], 1, "Nothing was removed"),
        (["status", "--store", "elsewhere"], 1, "no store"),
        (["status", "--store", "~no-such-user"], 1, "no store"),
        (["remove", "~draft.md"], 1, "Nothing was removed"),
        (["follow", "~feeds.opml"], 1, "No such file"),
        (["suggest"], 2, "--text"),
        (["suggest", "--text", "bread", "--model", "best"], 2, "similar"),
    ],
)
def test_one_sentence_says_what_to_do(tmp_path, arguments, status, advice):
    create_store(tmp_path / ".graffiti")
    done = graffiti(*arguments, cwd=tmp_path, check=False)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (status, "")
    assert advice in message


def test_a_missing_file_or_a_dry_run_creates_no_store(tmp_path):
    graffiti("add", "missing.jsonl", cwd=tmp_path, check=False)
    twice = '{"url": "https://a.test", "title": "A", "tags": ["Ray"]}\n' * 2
    twice += '{"url": "http://a.test/", "text": "B", "tags": ["ray", "lmdb"]}'
    done = graffiti("add", "-", "--dry-run", "--json", stdin=twice, cwd=tmp_path)
    assert json_lines(done.stdout) == [
        {"url": "https://a.test", "title": "A", "text": "B", "tags": ["Ray", "lmdb"], "date": None}
    ]
    assert list(tmp_path.iterdir()) == []


def test_a_disk_that_takes_no_more_is_named_and_loses_nothing(tmp_path):
    source = write_jsonl(tmp_path / "posts.jsonl", posts(1500))

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    adding = launch("add", source, cwd=tmp_path, preexec_fn=limit_files)
    assert "free some space" in adding.communicate()[1].splitlines()[-1]
    assert adding.returncode == 1
    assert "Added 1,500" in graffiti("add", source, cwd=tmp_path).stderr


def test_help_has_an_example_for_each_command_and_loads_nothing_heavy():
    script = """
import sys
from typer.testing import CliRunner
from graffiti_ray.cli.app import COMMANDS, build_app
for name, _ in COMMANDS:
    assert f"graffiti {name}" in CliRunner().invoke(build_app(), [name, "--help"]).output, name
assert not {"ray", "numpy", "scipy", "aiohttp"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
