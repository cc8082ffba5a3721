"""Following needs no Ray."""

import pytest

from graffiti_ray.store.follows import read_follows
from graffiti_ray.store.layout import Store
from tests.support.site import Site

TEMPLATE = "https://blog.example/tag/{tag}/feed/"


def follows(live):
    with Store(live.path).documents.reading() as view:
        return read_follows(view)


def test_following_again_adds_feeds_and_no_duplicates(live):
    live("follow", "Python,", "C#", "--feed", TEMPLATE)
    live("follow", "python", "--feed", "devto", "--feed", "https://blog.example/tag/Python/feed/")
    assert {tag: follow.feeds for tag, follow in follows(live).items()} == {
        "python": ["https://blog.example/tag/Python/feed/", "https://dev.to/feed/tag/python"],
        "c#": ["https://blog.example/tag/C%23/feed/"],
    }
    live("stop", "c#")
    states = [(row["tag"], row["state"]) for row in live.status()["followed"]]
    assert states == [("C#", "stopped"), ("Python", "idle")]
    live("unfollow", "PYTHON")
    assert follows(live).keys() == {"c#"}


def test_only_typed_hosts_are_allowed_and_keys_are_never_shown(live, tmp_path):
    opml = '<opml><body><outline xmlUrl="http://{}/rss"/></body></opml>'
    (tmp_path / "list.opml").write_text(opml.format("nas.lan"))
    with Site() as site:
        site.serve("/list.opml", opml.format("wiki.lan"), "text/xml")
        typed = "http://nas.lan/feeds/SECRET/all"
        live("follow", tmp_path / "list.opml", site.url("/list.opml"), typed)
    allowed = {name: follow.allow_hosts for name, follow in follows(live).items()}
    assert allowed == {"nas.lan": (), "wiki.lan": (), "nas.lan~2": ("nas.lan",)}
    assert "SECRET" not in live("status").stdout + live("status", "--json").stdout
    live("unfollow", typed, "wiki.lan")
    assert follows(live).keys() == {"nas.lan"}


def test_a_list_without_feeds_is_an_error(live, tmp_path):
    (tmp_path / "list.opml").write_text("<opml><body></body></opml>")
    assert "names no feed" in live("follow", tmp_path / "list.opml", check=False).stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["follow"], "Nothing to follow"),
        (["follow", "python"], "--feed"),
        (["follow", "--feed", TEMPLATE], "Name the tags"),
        (["follow", "a", "b", "--feed", "https://blog.example/feed"], "Put {tag}"),
        (["follow", "a", "--feed", "wordpres:blog.example"], "wordpress, ghost"),
        (["follow", "a", "--feed", TEMPLATE, "--allow-host", "10.0.0.0/40"], "CIDR"),
        (["follow", "C", "C++", "--feed", "wordpress:blog.example"], "the same feed"),
        (["follow", "--popular", "5", "--feed", TEMPLATE], "no tags yet"),
        (["unfollow", "python"], "not followed"),
        (["start", "python"], "not followed"),
        (["stop", "python"], "not followed"),
    ],
)
def test_wrong_usage(live, arguments, advice):
    done = live(*arguments, check=False)
    assert (done.returncode, follows(live)) == (2, {})
    assert advice in done.stderr
