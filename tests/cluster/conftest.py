"""A head and two workers under the real `ray up`, and a site for them to crawl."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

from tests.cluster.hosts import ADDRESSES, CHECKOUT, HOME, Hosts
from tests.support.cli import TOPICS, posts, wait_for, write_jsonl

STORE = "graffiti/store"


class Cluster:
    def __init__(self, hosts):
        self.hosts = hosts
        self.store = hosts.home("head") / STORE
        self._file = hosts.folder / "cluster.yaml"
        self._questions = write_jsonl(hosts.folder / "questions.jsonl", posts(30, seed=9))

    def up(self):
        command = f"ray up -y --no-config-cache --disable-usage-stats {self._file}"
        return self.hosts.run("launcher", command)

    def down(self):
        self.hosts.run("launcher", f"ray down -y {self._file}")

    def exec(self, command):
        return self.hosts.run("launcher", f"ray exec {self._file} {shlex.quote(command)}")

    def graffiti(self, arguments):
        return self.hosts.run("head", f"graffiti {arguments}")

    def alone(self, arguments):
        """The same command on one machine, with a store and a private Ray of its own."""
        command = f"{sys.executable} -m graffiti_ray {arguments} --store {HOME}/alone"
        return self.hosts.run("launcher", command)

    def status(self):
        return json.loads(self.graffiti("status --json"))

    def wait_for_hosts(self, *names):
        """Until exactly these hosts have workers that answer."""
        wanted = {"head", *(ADDRESSES[name] for name in names)}

        def working():
            try:
                status = json.loads((self.store / "status.json").read_text())
            except FileNotFoundError:
                return False
            return set(status["hosts"]) == {each["host"] for each in status["workers"]} == wanted

        wait_for(working, 500)

    def serve_site(self, count, latency):
        """Returns the arguments with which `follow` follows all its tags."""
        options = f"--host {ADDRESSES['launcher']} --posts {count} --latency {latency}"
        command = f"exec {sys.executable} -m tests.support.site {options} --per-page 200"
        site = self.hosts.launch("launcher", command)
        return f"{' '.join(TOPICS)} --feed '{site.stdout.readline().strip()}'"

    def suggestions(self, run):
        return run(f"suggest {self._questions} -k 5 --json --no-fetch")


@pytest.fixture(scope="session")
def hosts():
    assert os.geteuid() == 0, "the test hosts need root"
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    needs = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    with tempfile.TemporaryDirectory(prefix="graffiti-hosts-") as name:
        folder = Path(name)
        # The hosts have no route out, so their pip finds its packages here.
        fetch = [sys.executable, "-m", "pip", "wheel", "-q", "-w", folder / "wheels", *needs]
        subprocess.run(fetch, check=True)
        with Hosts(folder, folder / "wheels") as made:
            made.write_cluster_file(["one", "two"])
            yield made


@pytest.fixture
def cluster(hosts):
    """Freshly booted hosts with no store. What `ray up` has installed on them stays."""
    for host in ADDRESSES:
        hosts.power_off(host)
        hosts.boot(host)
        hosts.run(host, f"rm -rf ~/{STORE} ~/graffiti/data ~/alone /mnt/tmp/*")
    return Cluster(hosts)
