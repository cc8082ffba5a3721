import gzip
import json
import os
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.text.extract import extract_page, fragment_text
from graffiti_ray.text.html_limits import HtmlTooComplexError
from graffiti_ray.text.junk import junk_reason

FIRST = "The dough rests overnight in a cool place, which gives the loaf its open crumb."
SECOND = "Bake it under a lid for twenty minutes, and then uncovered until it is dark."


def page(extra="", head="<title>A slow loaf</title>"):
    return f"<html><head>{head}</head><body><article><p>{FIRST}</p><p>{SECOND}</p>{extra}</article>"


@pytest.mark.parametrize(
    "extra",
    [
        '<nav><a href="/">Home</a> Menu</nav>',
        '<div id="onetrust-consent-sdk"><p>We use cookies, and so do our partners.</p></div>',
        '<ul class="tags"><li>sourdough</li><li>baking</li></ul>',
        '<p>Tags: <a href="/t/1">sourdough</a>, baking</p>',
        '<p><a href="/x" rel="category tag">sourdough</a></p>',
        '<p><a href="/tags/sourdough">sourdough</a> <a href="/tags/baking">baking</a></p>',
        '<div class="c-story__tags">More on <a href="/1">sourdough</a> <a href="/2">rye</a></div>',
        '<p><span class="tag">sourdough</span><span class="tag">baking</span></p>',
        "<p>Filed under: sourdough, baking</p>",
        "<p>标签：面包，烘焙</p>",
        "<p>#sourdough #baking</p><p>#パン</p>",
        "<script>var tags = ['sourdough'];</script>",
    ],
)
def test_only_the_article_is_left(extra):
    extracted = extract_page(page(extra))
    assert (extracted.title, extracted.text) == ("A slow loaf", f"{FIRST}\n\n{SECOND}")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<p>I fed my <a href="/tag/starter">starter</a> today.</p>', "I fed my starter today."),
        (
            '<p>Fresh <a rel="tag" href="/tags/b">#<span>bread</span></a> today! '
            '<a rel="tag">#baking</a> <a rel="tag">#food</a></p>',
            "Fresh #bread today!",
        ),
        ("<p>Rye #bread 🍞 #food</p><p>https://a.example/</p>", "Rye 🍞\n\nhttps://a.example/"),
        ("<p>#bread #food</p><p>A rye loaf</p>", "A rye loaf"),
        ('<div class="post has-tags">A <a href="/">rye</a> loaf</div>', "A rye loaf"),
        ('<article class="post tag-cloud">Rain today</article>', "Rain today"),
        ('<code><span class="tag">&lt;p&gt;</span></code>', "<p>"),
        ("<p>Written in C#</p>", "Written in C#"),
        ("<p>Fixed in #123</p>", "Fixed in #123"),
        ("<pre>#include &lt;stdio.h&gt;</pre>", "#include <stdio.h>"),
        ("<p>one</p><p>two<br>three</p>", "one\n\ntwo\nthree"),
    ],
)
def test_a_fragment_keeps_its_sentences_whole(html, text):
    assert fragment_text(html) == text


@pytest.mark.parametrize(
    ("encoding", "content_type", "head"),
    [
        ("koi8-r", "text/html; charset=KOI8-R", '<meta charset="utf-8">'),
        ("cp1251", "text/html", '<meta charset="windows-1251">'),
        ("utf-8", "text/html; charset=no-such-thing", ""),
        ("utf-8-sig", None, ""),
        ("utf-16", None, ""),
        ("utf-16-le", "text/html; charset=utf-16le", ""),
        ("iso2022_jp", "text/html; charset=iso-2022-jp", ""),
        ("utf-16", "text/html; charset=utf-8", ""),
    ],
)
def test_charsets(encoding, content_type, head):
    html = page(head=f"{head}<title>Хлеб на закваске</title>").encode(encoding)
    assert extract_page(html, content_type).title == "Хлеб на закваске"


def test_unnamed_utf8_is_read_and_a_broken_character_costs_only_itself():
    assert extract_page("<p>Café".encode()).text == "Café"
    broken = "<meta charset=utf-8><p>Crème brûlée ".encode() + b"\xe9"
    assert extract_page(broken).text == "Crème brûlée \ufffd"


@pytest.mark.parametrize("text", ["Хлеб на закваске без дрожжей", "天然酵母でパンを焼く方法"])
@pytest.mark.parametrize(("real", "named"), [("utf-8", "iso-8859-1"), ("euc_jp", "utf-8")])
def test_a_page_that_names_the_wrong_charset_is_not_learnt(text, real, named):
    html = f"<p>{text}".encode(real)
    assert junk_reason(*extract_page(html, f"text/html; charset={named}")) == "wrong charset"
    assert junk_reason("", text) is junk_reason("", "Příliš žluťoučký kůň píše básně") is None


def test_a_page_that_scripts_fill_in_has_its_description():
    html = '<head><meta name="description" content="A map of bakeries"></head><div id="app"></div>'
    assert extract_page(html).text == "A map of bakeries"


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    ("piece", "cause"),
    [
        ("<div>", "nested"),
        ("<span></b>", "nested"),
        ("<p a{}=1>", "names"),
        ("<body a{}>", "names"),
        ("<x{0}></x{0}>", "names"),
        ("<p><b id={}>x</p>", "unclosed"),
    ],
)
def test_markup_that_takes_quadratic_time_is_refused(piece, cause):
    with pytest.raises(HtmlTooComplexError, match=cause):
        extract_page("".join(map(piece.format, range(20_000))))


def test_scripts_and_sloppy_markup_are_within_the_limits():
    script = "<script>if (a<b " + "&& c " * 5000 + ") {}</script>"
    sloppy = "<table>" + "<tr><td><font size=2><p><a href=x>cell</td>" * 3000 + "</table>"
    assert fragment_text(script + sloppy).count("cell") == 3000


def test_deep_or_crowded_markup_takes_no_quadratic_time():
    assert extract_page("<div>" * 1500 + "bottom").text == "bottom"
    assert fragment_text("<a rel=tag>x</a>" * 30_000 + "<p>end") == "end"
    menu = "<select>" + "<option value=1>Town</option>" * 200_000 + "</select>"
    assert fragment_text(menu + "<p>end") == "end"


@settings(derandomize=True, deadline=None)
@given(st.binary() | st.text(st.characters()).map("<p>\ud800{}<a rel=tag>".format))
def test_any_input_gives_text_that_can_be_stored(html):
    text = extract_page(html).text
    assert text.encode().decode() == text.strip()


@pytest.mark.parametrize(
    ("title", "text", "reason"),
    [
        ("News", "We value your privacy. We use cookies. Accept all or reject all.", "cookie wall"),
        ("Zeitung", "Wir verwenden Cookies. Alle akzeptieren", "cookie wall"),
        ("Just a moment...", "Enable JavaScript and cookies to continue", "challenge page"),
        ("bread.example", "This domain may be for sale. Related searches", "parked domain"),
        ("Page not found – The Bakery", "Try a search.", "soft 404"),
        ("The Bakery", "Sorry, the page you’re looking for doesn’t exist.", "soft 404"),
        ("Oat cookies", "We use cookies as the base of this cheesecake.", None),
        ("Page not found", "Why does my nginx say this when I reload?", None),
        ("Fixing 404 Not Found in Django", "Check the order of the URL patterns.", None),
        ("On banners", "Accept all, reject all, cookie policy. " + FIRST * 50, None),
    ],
)
def test_junk(title, text, reason):
    assert junk_reason(title, text) == reason


@pytest.mark.skipif("GRAFFITI_SAMPLES" not in os.environ, reason="needs GRAFFITI_SAMPLES")
def test_real_pages():
    def shingles(text):
        words = re.findall(r"\w+", text)
        return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))

    folder = Path(os.environ["GRAFFITI_SAMPLES"]) / "pages"
    precisions, recalls = [], []
    for name, truth in json.loads((folder / "ground-truth.json").read_bytes()).items():
        html = gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())
        extracted = extract_page(html, "text/html; charset=utf-8")
        assert junk_reason(extracted.title, extracted.text) is None
        found, wanted = shingles(extracted.text), shingles(truth["articleBody"])
        precisions.append((found & wanted).total() / max(1, found.total()))
        recalls.append((found & wanted).total() / wanted.total())
    assert fmean(precisions) > 0.88
    assert fmean(recalls) > 0.97
