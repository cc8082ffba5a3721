import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from graffiti_ray.errors import UsageError
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.web.access import check_exposure
from tests.support.cli import graffiti, wait_for
from tests.support.serving import BREAD, NO_TRAINING, refusal, serving

JSON = {"Content-Type": "application/json"}
TOKEN = "a-token-of-some-length"


@pytest.mark.parametrize(
    ("path", "body", "says"),
    [
        ("suggest", b'{"text": ', "JSON"),
        ("suggest", b'{"text": "caf\xe9"}', "JSON"),
        ("suggest", b'{"text": "\\ud800"}', "JSON"),
        ("suggest", b"[" * 100_000, "JSON"),
        ("suggest", {"txt": "a"}, "txt"),
        ("suggest", {"text": 5}, "$.text"),
        ("suggest", {"text": " "}, "Describe the document"),
        ("suggest", {"text": "a", "html": "b"}, "not both"),
        ("suggest", {"text": "a", "k": 0}, "$.k"),
        ("suggest", {"text": "a", "model": "gpt"}, "$.model"),
        ("suggest-batch", {"documents": [{"text": "a"}] * 51, "k": 1000}, "fewer"),
        ("feedback", {"text": "a"}, "Name a tag"),
        ("feedback", {"id": 0, "accept": [" "]}, "empty"),
        ("feedback", {"id": 0, "accept": ["x" * 201]}, "max_tag_length"),
        ("feedback", {"id": 0, "accept": list(map(str, range(201)))}, "max_tags"),
        ("feedback", {"id": 0, "accept": ["A"], "reject": ["a"]}, "only one"),
        ("command", {"command": "remove"}, "$.command"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_request_gets_400_and_a_sentence(reader, path, body, says):
    data = body if isinstance(body, bytes) else json.dumps(body)
    status, detail = refusal(reader.send("POST", f"/api/{path}", data=data, headers=JSON))
    assert status == 400
    assert says in detail


def test_other_wrong_requests_get_their_own_status(reader):
    def status(method, path, **options):
        return refusal(reader.send(method, path, **options))[0]

    assert status("GET", "/nothing") == status("GET", "/static/..%2Fpage.py") == 404
    assert status("GET", "/api/suggest") == 405
    assert status("POST", "/api/suggest", data={"text": "a"}) == 415
    assert (
        status("POST", "/api/suggest", data="x", headers={**JSON, "Content-Encoding": "br"}) == 415
    )
    assert status("POST", "/api/suggest", json={"text": "x" * 10_000_000}) == 413
    assert status("POST", "/api/suggest", data=iter([b" " * 1_000_000] * 11), headers=JSON) == 413


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Origin": "https://foreign.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_a_foreign_page_can_neither_read_nor_change(reader, headers):
    responses = [
        reader.send("GET", "/api/queue", headers=headers),
        reader.send("GET", "/api/health", headers=headers),
        reader.send("OPTIONS", "/api/feedback", headers=headers),
        reader.send("POST", "/api/feedback", json={"id": 0, "accept": ["x"]}, headers=headers),
        reader.send("POST", "/v1/projects/graffiti/suggest", data={"text": "a"}, headers=headers),
    ]
    assert [refusal(response)[0] for response in responses] == [403] * 5
    assert not any("Access-Control-Allow-Origin" in response.headers for response in responses)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "myhost", "localhost.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(UsageError, match="needs a token"):
        check_exposure(ServeSettings(host=host))
    with pytest.raises(UsageError, match="16 or more"):
        check_exposure(ServeSettings(host=host, token=""))
    check_exposure(ServeSettings(host=host, token=TOKEN))


def test_a_port_in_use_is_named(reader):
    done = graffiti("serve", "--port", reader.port, "--store", reader.path, check=False)
    assert done.returncode == 1
    assert f"port {reader.port} (Address already in use)" in done.stderr


def test_the_token_guards_all_data_and_invited_origins_get_in(store_path):
    invited = "https://links.example"
    settings = f'{NO_TRAINING}[serve]\ntoken = "{TOKEN}"\nallow_origins = ["{invited}/"]\n'
    with serving(store_path, settings=settings) as server:
        for wrong in ("", "Bearer nope", "Basic é", TOKEN):
            for path in ("/api/status", "/api/queue", "/v1/projects"):
                assert refusal(server.send("GET", path, headers={"Authorization": wrong}))[0] == 401
        assert server.get("/api/health")["ok"]
        assert server.send("OPTIONS", "/api/tags", headers={"Origin": invited}).status_code == 204
        right = {"Authorization": f"Bearer {TOKEN}", "Host": "tags.example", "Origin": invited}
        response = server.send("GET", "/api/tags", headers=right)
        assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (
            200,
            invited,
        )


def unfinished_request(server, length):
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = f"POST /api/suggest HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def test_under_overload_it_refuses_and_then_recovers(store_path):
    with serving(store_path, settings=f"{NO_TRAINING}[serve]\nmax_requests = 6\n") as server:

        def status(text):
            return server.send("POST", "/api/suggest", json={"text": text}).status_code

        with ExitStack() as held:
            for _ in range(4):
                held.enter_context(unfinished_request(server, 10_000_000))
            wait_for(lambda: status(BREAD * 2000) == 503)
            assert status(BREAD) == 200
            for _ in range(2):
                held.enter_context(unfinished_request(server, 10))
            wait_for(lambda: status(BREAD) == 503)
            assert server.get("/api/health")["ok"]
        wait_for(lambda: status(BREAD * 2000) == 200)


def test_a_body_that_never_comes_times_out(store_path):
    settings = f"{NO_TRAINING}[serve]\nrequest_timeout_s = 0.1\n"
    with (
        serving(store_path, settings=settings) as server,
        unfinished_request(server, 10) as waiting,
    ):
        assert waiting.recv(100).startswith(b"HTTP/1.1 408")


def test_schemathesis_finds_no_fault_in_the_own_api(server, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"]
    command += ["run", f"{server.url}api/openapi.json", "--checks", checks, "--seed", "1"]
    # /api/command would start Ray; its refusals are tested above.
    command += ["--exclude-path", "/api/command", "--max-examples", "10"]
    command += ["--phases", "coverage,fuzzing", "--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 22" in done.stdout


def test_a_tag_with_countless_attributes_is_refused(reader):
    html = f"<p {' '.join(f'data-{number}=1' for number in range(50_000))}>text</p>"
    for path, more in (("suggest", {}), ("review", {}), ("feedback", {"accept": ["a"]})):
        status, detail = refusal(reader.send("POST", f"/api/{path}", json={"html": html, **more}))
        assert (status, "attributes" in detail) == (400, True)
    assert reader.get("/api/health")["ok"]


def test_applying_reaches_only_the_stores_own_sources(reader, tmp_path):
    (tmp_path / "post.md").write_text(f"---\ntitle: Bread\n---\n{BREAD}\n")
    for path, body in (
        ("diff", {"source": str(tmp_path)}),
        ("apply", {"source": str(tmp_path / "post.md"), "digest": ""}),
        ("tagged-copy", {"target": str(tmp_path / "post.md")}),
        ("undo-apply", {"run": 1}),
    ):
        assert refusal(reader.send("POST", f"/api/{path}", json=body))[0] == 400
    assert "tags" not in (tmp_path / "post.md").read_text()
