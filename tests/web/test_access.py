import os
import socket
import stat
from contextlib import contextmanager

import pytest

from graffiti_ray.store.layout import Store
from graffiti_ray.web.access import kept_token
from graffiti_ray.web.peers import peer_user, tells_peer_users
from tests.support.serving import NO_TRAINING, serving

NOBODY = 65534
TOKEN = "a-token-of-some-length"
on_linux = pytest.mark.skipif(not tells_peer_users(), reason="needs Linux's socket diagnostics")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be a second user")


@contextmanager
def socket_of(user, host):
    """A socket belongs to whoever made it."""
    own = os.geteuid()
    os.seteuid(user)
    try:
        made = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    finally:
        os.seteuid(own)
    with made:
        yield made


def status(user, host, port, request, headers=""):
    with socket_of(user, host) as client:
        client.connect((host, port))
        client.sendall(f"{request} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        return int(client.recv(100).split()[1])


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@on_linux
@as_root
@pytest.mark.parametrize(
    ("host", "dialled"),
    [("127.0.0.1", "127.0.0.1"), ("127.0.0.1", "::ffff:127.0.0.1"), ("::1", "::1")],
)
def test_another_user_can_neither_read_nor_change(store_path, host, dialled):
    if ":" in dialled and not has_ipv6():
        pytest.skip("needs IPv6 on loopback")
    with serving(store_path, "--no-fetch", "--host", host) as server:
        for request in ("GET /api/queue", "GET /api/documents", "POST /api/feedback", "GET /v1/"):
            assert status(NOBODY, dialled, server.port, request) == 403
        assert status(NOBODY, dialled, server.port, "GET /api/health") == 200
        assert status(os.geteuid(), dialled, server.port, "GET /api/queue") == 200


@as_root
def test_with_the_token_another_user_gets_in(store_path):
    with serving(store_path, settings=f'{NO_TRAINING}[serve]\ntoken = "{TOKEN}"') as server:
        asked = NOBODY, "127.0.0.1", server.port, "GET /api/tags"
        assert (status(*asked), status(*asked, f"Authorization: Bearer {TOKEN}\r\n")) == (401, 200)


@on_linux
def test_a_socket_that_was_closed_is_nobodys():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own = listener.getsockname()
        with socket.create_connection(own) as client:
            peer = client.getsockname()
            assert peer_user(peer, own) == os.geteuid()
        assert peer_user(peer, own) is None
        assert peer_user(own, ("127.0.0.1", 1)) is None  # it listens, and has no such connection


def test_a_kept_token_is_for_the_owner_and_is_not_printed(store_path):
    said = []
    token = kept_token(Store(store_path), said.append)
    assert token == kept_token(Store(store_path), said.append) != ""
    assert stat.S_IMODE((store_path / "serve.token").stat().st_mode) == 0o600
    assert ("serve.token" in said[0], token in said[0]) == (True, False)
