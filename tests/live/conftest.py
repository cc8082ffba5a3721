import json
from contextlib import suppress

import psutil
import pytest

from actors.runtime.private_ray import RAY_LOCK, read_ray_info
from graffiti_ray.operations.status import summarise
from graffiti_ray.store.layout import Store, create_store
from tests.support.cli import graffiti, json_lines, wait_for
from tests.support.commands import graffiti_in_process

WITHOUT_RAY = ("follow", "unfollow", "status", "export")


class Live:
    """A store, and the real commands on it."""

    def __init__(self, path):
        create_store(path)
        self.path = path

    def __call__(self, *arguments, **options):
        run = graffiti_in_process if arguments[0] in WITHOUT_RAY else graffiti
        return run(*arguments, "--store", self.path, **options)

    def configure(self, text):
        (self.path / "graffiti.toml").write_text(text)

    def follow(self, site, *tags):
        self("follow", *tags, "--feed", site.template, "--allow-host", "127.0.0.0/8")

    def status(self):
        return json.loads(self("status", "--json").stdout)

    def wait_until(self, condition):
        """`condition` gets the store's summary."""
        return wait_for(lambda: condition(summary := summarise(Store(self.path))) and summary)

    def wait_for_documents(self, count):
        return self.wait_until(lambda s: (s.documents, s.links, s.pending) == (count, 0, 0))

    def assert_holds(self, site):
        """Every document of the site, with its text and all its tags."""
        stored = {d["url"]: (d["text"], set(d["tags"])) for d in json_lines(self("export").stdout)}
        assert stored == {
            site.page_url(number): (document["text"], set(document["tags"]))
            for number, document in enumerate(site.documents)
        }

    def kill(self, kind):
        """SIGKILL this store's actors of one class, and say how many there were."""
        keeper, killed = psutil.Process(read_ray_info(Store(self.path)).keeper), 0
        for process in keeper.children(recursive=True):
            with suppress(psutil.Error):
                if " ".join(process.cmdline()).startswith(f"ray::{kind}"):
                    process.kill()
                    killed += 1
        return killed


@pytest.fixture
def live(tmp_path):
    running = Live(tmp_path / "store")
    yield running
    if (running.path / RAY_LOCK).exists():
        running("shutdown")
