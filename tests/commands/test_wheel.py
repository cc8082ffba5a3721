import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.cli import graffiti, json_lines, posts, write_jsonl

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_does_the_main_job_beside_a_users_own_actors_package(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    project = tmp_path / "project"
    (project / "actors").mkdir(parents=True)
    (project / "actors" / "__init__.py").write_text("raise RuntimeError('the wrong actors')")
    write_jsonl(project / "posts.jsonl", [*posts(20), {"text": "The bicycle needs a new chain."}])

    installed = {"PYTHONPATH": str(tmp_path / "installed")}
    done = graffiti("run", "posts.jsonl", "--json", cwd=project, env=installed)
    assert json_lines(done.stdout)[0]["tags"][0]["tag"] == "cycling"
