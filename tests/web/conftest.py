import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.browser import LocalServer
from tests.support.cli import posts
from tests.support.serving import BREAD_PAGE, serving, trained_store

HOSTILE = '<img src=x onerror="document.title=`broken`">'


def collection():
    """Tagged posts, one of them wrongly, and three newer ones that wait for tags."""
    waiting = [
        ("bread", "🍞 Baking a loaf", "🍞 Knead the sourdough, then baking: yeast, flour, oven."),
        ("sky", "A comet by telescope", "The telescope shows a comet, a nebula and the moon."),
        ("markup", HOSTILE, f"{HOSTILE} bicycle chain gear saddle pedal"),
    ]
    untagged = [
        {
            "url": f"https://new.example/{name}",
            "title": title,
            "text": text,
            "date": f"{year}-01-01",
        }
        for year, (name, title, text) in zip((2033, 2032, 2031), waiting, strict=True)
    ]
    wrong = {
        "url": "https://blog.example/wrong",
        "title": "Soil compost mulch",
        "text": "soil compost seed tomato prune mulch greenhouse weed harvest root " * 4,
        "tags": ["databases"],
        "date": "2020-03-01",
    }
    return [*posts(240), wrong, *untagged]


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    return trained_store(tmp_path_factory.mktemp("web") / "store", collection()).path


@pytest.fixture
def store_path(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "store", symlinks=True)


@pytest.fixture(scope="session")
def reader(trained, tmp_path_factory):
    """A server for tests that change nothing."""
    path = shutil.copytree(trained, tmp_path_factory.mktemp("reader") / "store", symlinks=True)
    with serving(path, "--no-fetch") as server:
        yield server


@pytest.fixture
def server(store_path):
    with serving(store_path, "--no-fetch") as server:
        yield server


@pytest.fixture
def serve(caplog):
    """Starts servers in this process, which is quicker."""
    servers = []

    def start(path, **options):
        servers.append(LocalServer(path, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
    assert [r.getMessage() for r in caplog.get_records("call") if r.exc_info] == []


@pytest.fixture
def local(serve, store_path):
    return serve(store_path)


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if self.path == "/slow":
                server.release.wait()
            self.send_response(200 if self.path.startswith(("/bread", "/slow")) else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(BREAD_PAGE.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.release = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.release.set()
        server.shutdown()
