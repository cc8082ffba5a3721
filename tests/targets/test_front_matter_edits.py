import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.sources.front_matter import parse_front_matter
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.finder import PLAIN
from graffiti_ray.sources.sites.zola import Zola
from graffiti_ray.targets.changes import folded
from graffiti_ray.targets.posts import front_matter_edits
from graffiti_ray.targets.posts.list_style import ListStyle

BODY = "\nBody\n\n---\ntags: [not, these]\n"
ADDING = [
    ("---", "tags: [a, b] # why\nx: 1", "tags: [a, b, new] # why\nx: 1"),
    ("---", "tags: [a,b]", "tags: [a,b,new]"),
    ("---", "tags: [ 'a' ]", "tags: [ 'a', 'new' ]"),
    ("---", 'tags: ["a",]', 'tags: ["a", "new",]'),
    ("---", "tags: []", "tags: [new]"),
    ("---", "tags:\nx: 1", "tags: [new]\nx: 1"),
    ("---", "tags: null", "tags: [new]"),
    ("---", 'tags: ""', 'tags: ["new"]'),
    ("---", "tags:\n  - a  # one\nx: 1", "tags:\n  - a  # one\n  - new\nx: 1"),
    ("---", 'Tags:\n- "a"\n\n# end', 'Tags:\n- "a"\n- "new"\n\n# end'),
    ("---", "tags: a b", "tags: a b new"),
    ("---", "tags: a b, c", "tags: a b, c, new"),
    ("---", "tags: a", "tags: [a, new]"),
    ("---", "tag: a b", "tags: [a b, new]"),
    ("---", "title: 🐈 é\nnote: |\n  tags: x", "title: 🐈 é\nnote: |\n  tags: x\ntags: [new]"),
    ("---", "title: 🐈\ntags: [a]", "title: 🐈\ntags: [a, new]"),
    ("---", "taxonomies:\n  tags: [a]", "taxonomies:\n  tags: [a, new]"),
    ("---", "tags:\n  - \nx: 1", "tags:\n  - new\nx: 1"),
    ("---", "tags:\n- a\n-\nx: 1", "tags:\n- a\n- new\nx: 1"),
    ("---", 'tags: [""]', 'tags: ["new"]'),
    ("---", "tags:  # fill in\nx: 1", "tags: [new]  # fill in\nx: 1"),
    ("---", "{x: 1}", '{x: 1, "tags": ["new"]}'),
    ("+++", 'tags = ["a"]', 'tags = ["a", "new"]'),
    ("+++", "tags = []", 'tags = ["new"]'),
    ("+++", "tags = [\n  'a', # [1]\n]", "tags = [\n  'a',\n  'new', # [1]\n]"),
    ("+++", 'tags = "a"', 'tags = ["a", "new"]'),
    ("+++", "x = 1\n\n[extra]\ny = 2", 'x = 1\ntags = ["new"]\n\n[extra]\ny = 2'),
    ("+++", '[taxonomies]\nby = ["me"]', '[taxonomies]\ntags = ["new"]\nby = ["me"]'),
    ("+++", '[taxonomies]\ntags = ["a"]', '[taxonomies]\ntags = ["a", "new"]'),
    ("+++", 'taxonomies = { tags = ["a"] }', 'taxonomies = { tags = ["a", "new"] }'),
]


def post(fence, matter, newline="\n"):
    return f"{fence}\n{matter}\n{fence}\n{BODY}".replace("\n", newline)


def tags_in(text):
    return PLAIN.own_tags(parse_front_matter(text), None)


def with_tags(text, tags, field, site=PLAIN, **style):
    return front_matter_edits.with_tags(text, tags, site, field, ListStyle(**style))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("fence", "before", "after"), ADDING)
def test_a_tag_is_added_in_the_style_of_the_file(fence, before, after, newline):
    text = post(fence, before, newline)
    assert with_tags(text, [*tags_in(text), "new"], None) == post(fence, after, newline)


def test_a_note_gets_front_matter_after_its_byte_order_mark():
    assert with_tags("\ufeffHi\r\n", ["a"], None) == "\ufeff---\r\ntags: [a]\r\n---\r\nHi\r\n"


@pytest.mark.parametrize(
    ("fence", "before", "after"),
    [
        ("+++", "x = 1", 'x = 1\n[taxonomies]\ntags = ["a"]'),
        ("+++", "taxonomies.by = []", 'taxonomies.by = []\ntaxonomies.tags = ["a"]'),
        ("+++", "taxonomies = { by = [] }", 'taxonomies = { tags = ["a"], by = [] }'),
        ("---", "x: 1", "x: 1\ntaxonomies:\n  tags: [a]"),
        ("---", "taxonomies:\nx: 1", "taxonomies:\n  tags: [a]\nx: 1"),
        ("---", "taxonomies:\n    by: []", "taxonomies:\n    tags: [a]\n    by: []"),
        ("---", "taxonomies: {}", 'taxonomies: {"tags": ["a"]}'),
    ],
)
def test_zola_gets_its_table(tmp_path, fence, before, after):
    zola = Zola(tmp_path / "config.toml")
    assert with_tags(post(fence, before), ["a"], None, zola) == post(fence, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n\t"x": "é"\n}', '{\n\t"x": "é",\n\t"tags": ["a", "b"]\n}'),
        ('{"tags": ["a", "c"]}', '{"tags": ["a", "b"]}'),
        ('{"tags": [], "x": 1}', '{"tags": ["a", "b"], "x": 1}'),
        ('{"tags": "a", "x": 1}', '{"tags": ["a", "b"], "x": 1}'),
    ],
)
def test_json_stays_json(before, after):
    assert with_tags(before + BODY, ["a", "b"], None) == after + BODY


@pytest.mark.parametrize("before", ["x: 1", "x: 1\ntags:", "x: 1\ntags: []", "x: 1\ntags: a"])
def test_a_new_list_takes_the_style_that_it_is_given(before):
    changed = with_tags(post("---", before), ["a", "b"], None, block=True, indent=0, quote="'")
    assert changed == post("---", "x: 1\ntags:\n- 'a'\n- 'b'")


def test_a_list_that_loses_its_last_item_stays_a_list():
    assert with_tags(post("---", "tags:\n  - a\nx: 1"), [], None) == post("---", "tags: []\nx: 1")


def test_tags_that_yaml_would_misread_are_quoted():
    changed = with_tags(post("---", "tags: []"), ["no", "1.10", "C#", "a: b", "C++"], None)
    assert changed == post("---", 'tags: ["no", "1.10", "C#", "a: b", C++]')


def test_a_list_that_another_field_shares_is_refused():
    with pytest.raises(BadRecordError, match="safely"):
        with_tags(post("---", "keywords: &k [a]\ntags: *k"), ["a", "b"], None)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from(ADDING),
    st.lists(st.text("ab é茶,:#'\"[]{}\\-&*1", min_size=1, max_size=6), max_size=3),
    st.booleans(),
    st.booleans(),
)
def test_any_tags_can_be_put_in_and_taken_out(case, extra, keep, block):
    text = post(*case[:2])
    extra = [tag for tag in distinct_tags(extra) if not tag.startswith("#")]
    wanted = distinct_tags(tags_in(text) * keep + extra)
    changed = with_tags(text, wanted, None, block=block)
    assert folded(tags_in(changed)) == folded(wanted)
    assert changed.endswith(f"\n{case[0]}\n{BODY}")
