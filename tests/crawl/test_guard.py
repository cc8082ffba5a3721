"""The guard's decisions, and its effect on the test site. Nothing else is ever contacted."""

import asyncio
from ipaddress import ip_address

import pytest

from graffiti_ray.crawl.fetcher import Fetcher
from graffiti_ray.errors import UsageError
from graffiti_ray.net import guard
from graffiti_ray.net.addresses import Allowance
from graffiti_ray.settings.crawl import FetchSettings

PRIVATE = (
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1"
    " :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_are_refused(address):
    assert not Allowance([]).permits("blog.example", ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:4700::1", "64:ff9b::5db8:d822"])
def test_public_addresses_are_permitted(address):
    assert Allowance([]).permits("blog.example", ip_address(address))


@pytest.mark.parametrize(
    "entry",
    ["10.0.0.0/8", "10.1.2.3", "10.1.2.3:80", "Wiki.LAN", "http://wiki.lan:81/x", "a, wiki.lan"],
)
def test_an_allowed_host_as_people_type_it(entry):
    assert Allowance([entry]).permits("wiki.lan", ip_address("10.1.2.3"))
    assert not Allowance([entry]).permits("other.lan", ip_address("192.168.0.1"))


@pytest.mark.parametrize("entry", ["10.0.0.0/99", "", "*.lan", "two words"])
def test_a_mistyped_entry_is_named(entry):
    with pytest.raises(UsageError, match="no host name"):
        Allowance([entry])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f000001", "[::ffff:127.0.0.1]"])
def test_a_blocked_link_costs_no_request(site, fetch, host):
    assert fetch(f"http://{host}:{site.port}/post/0", allow_hosts=()).status == "blocked"
    assert site.visits == []


@pytest.mark.parametrize("path", ["/moved", "/refreshed"])
def test_every_hop_is_guarded(site, fetch, path):
    site.serve("/moved", status=302, headers={"Location": site.page_url(1)})
    site.serve("/refreshed", f'<meta http-equiv="refresh" content="0; url={site.page_url(1)}">')
    assert fetch(site.url(path), allow_hosts=("127.0.0.1",)).status == "blocked"
    assert {visit.host for visit in site.visits} == {"127.0.0.1"}
    assert fetch(site.url(path)).text == site.documents[1]["text"]


def test_a_link_cannot_use_the_connection_that_another_was_allowed(site):
    async def both():
        async with Fetcher(FetchSettings()) as fetcher:
            url = f"http://localhost:{site.port}/post/0"
            return [(await fetcher.page(url, hosts)).status for hosts in (("localhost",), ())]

    assert asyncio.run(both()) == ["ok", "blocked"]


def test_only_the_permitted_ones_of_a_names_addresses_are_used(site, fetch, monkeypatch):
    monkeypatch.setattr(guard, "_look_up", lambda host: [*map(ip_address, site.hosts[:2])])
    local = []

    async def note_address(request):
        local.append(request.transport.get_extra_info("sockname")[0])
        return site.page(0)

    site.routes["/page"] = note_address
    assert fetch(f"http://blog.test:{site.port}/page", allow_hosts=("127.0.0.2",)).status == "ok"
    assert local == ["127.0.0.2"]


def test_behind_a_proxy_the_name_is_still_checked(site, fetch, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url(""))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr(guard, "_look_up", lambda host: [ip_address(site.hosts[1])])
    url = f"http://wiki.test:{site.port}/post/0"
    assert fetch(url, allow_hosts=()).status == "blocked"
    assert site.visits == []
    assert fetch(url, allow_hosts=("wiki.test",)).status == "ok"
    assert "Host" in site.visits[-1].headers and site.visits[-1].host == "wiki.test"


def test_no_cookie_or_netrc_login_is_sent(site, fetch, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine localhost login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site.serve("/in", status=302, headers={"Location": "/post/0", "Set-Cookie": "id=1"})
    fetched = fetch(f"http://localhost:{site.port}/in", contact="me@example.org")
    assert fetched.status == "ok"
    for visit in site.visits:
        assert not {"Cookie", "Authorization"} & visit.headers.keys()
        assert visit.headers["User-Agent"].startswith("Graffiti/")
        assert "me@example.org" in visit.headers["User-Agent"]
