from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.document import fold_tag
from graffiti_ray.tags.duplicates import Duplicate, find_duplicates
from graffiti_ray.tags.usage import TagUse


def duplicates(documents_by_tag):
    ordered = sorted(documents_by_tag.items(), key=lambda item: -len(item[1]))
    found = find_duplicates({fold_tag(tag): TagUse(tag, sorted(ids)) for tag, ids in ordered})
    return [(duplicate.tag, duplicate.into, duplicate.reason) for duplicate in found]


@pytest.mark.parametrize(
    ("rare", "common", "reason"),
    [
        ("machine_learning", "Machine Learning", "hyphen"),
        ("nodejs", "node.js", "hyphen"),
        ("python-3", "python3", "hyphen"),
        ("web2.0", "web 2.0", "hyphen"),
        ("recipe", "recipes", "plural"),
        ("libraries", "library", "plural"),
        ("cookies", "cookie", "plural"),
        ("boxes", "box", "plural"),
        ("knives", "knife", "plural"),
        ("message-queues", "messagequeue", "plural"),
        ("colours", "color", "spelling"),
        ("visualisation", "visualization", "spelling"),
        ("cafe", "Café", "spelling"),
        ("pyhton", "python", "spelling"),
        ("kubernets", "kubernetes", "spelling"),
        ("boook", "book", "spelling"),
        ("recipies", "recipes", "spelling"),
        ("calender", "calendar", "spelling"),
        ("LARs", "LAR", "plural"),
        ("apis", "API", "plural"),
        ("R语言", "R", "qualifier"),
        ("C++ 语言", "C++", "qualifier"),
        ("go", "golang", "qualifier"),
        ("Rust (programming language)", "rust", "qualifier"),
        ("İstanbul", "istanbul", "Turkish case"),
        ("ışık", "Işık", "Turkish case"),
    ],
)
def test_the_rarer_tag_is_paired_with_the_commoner(rare, common, reason):
    assert duplicates({rare: [0], common: range(1, 21)}) == [(rare, common, reason)]


SIBLINGS = ["C C++ C#", "python python2 python3", "F# F*", ".NET net", "v1.10 v11.0", "ie6 ie7"]
LOOKALIKES = ["cs css", "new news", "http https", "java lava", "baking making", "cooking cooling"]
LOOKALIKES += ["vitamin-a vitamin-e", "objective objective-c", "ガス カス", "r rs", "io ios"]
LOOKALIKES += ["LAR lars", "cor CORS", "kır kir", "C clang", "sign sign-language", "C R语言"]
LOOKALIKES += ["自然 自然语言", "C C++语言"]


@pytest.mark.parametrize("tags", SIBLINGS + LOOKALIKES)
def test_different_things_are_not_paired(tags):
    for common, rare in combinations(tags.split(), 2):
        assert duplicates({rare: [0], common: range(1, 21)}) == []
        assert duplicates({common: [0], rare: range(1, 21)}) == []


@pytest.mark.parametrize("tags", SIBLINGS)
def test_siblings_are_not_paired_even_on_the_same_documents(tags):
    assert duplicates({tag: range(10) for tag in tags.split()}) == []


def test_two_words_that_are_both_in_use_are_no_typo():
    assert duplicates({"forms": range(9), "forums": range(10, 16)}) == []


def test_case_is_listed_with_each_spellings_count():
    use = TagUse("python", [1, 2, 3], Counter({"python": 2, "Python": 1}))
    assert find_duplicates({"python": use}) == [Duplicate("Python", 1, "python", 2, "case")]


@pytest.mark.parametrize(
    ("one", "other"),
    [("javascript", "js"), ("kubernetes", "k8s"), ("password", "口令"), ("Lucid", "Ubuntu 10.04")],
)
def test_two_names_on_the_same_documents_are_paired(one, other):
    assert duplicates({one: range(10), other: range(9)}) == [(other, one, "same documents")]


@pytest.mark.parametrize(
    "tags", ["docker,containers", "docker,docker compose", "tea,茶,чай", "rust,cargo,crates"]
)
def test_tags_that_merely_go_together_are_not_paired(tags):
    assert duplicates({tag: range(30) for tag in tags.split(",")}) == []


def test_no_tag_is_merged_into_one_that_is_merged_away():
    found = duplicates({"colour": range(9), "colours": range(10, 14), "col-ours": [20]})
    assert {(tag, into) for tag, into, _ in found} == {
        ("colours", "colour"),
        ("col-ours", "colour"),
    }


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from("aжλ茶אก"), st.sets(st.integers(0, 11), max_size=8)))
def test_same_documents_finds_what_comparing_every_pair_finds(lacking):
    documents = {tag: set(range(12)) - ids for tag, ids in lacking.items()}
    ordered = sorted(documents, key=lambda tag: -len(documents[tag]))
    pairs = []
    for common, rare in combinations(ordered, 2):
        shared = len(documents[common] & documents[rare])
        if shared >= 5 and 5 * shared >= 4 * len(documents[common] | documents[rare]):
            pairs.append((rare, common))
    partners = Counter(tag for pair in pairs for tag in pair)
    alone = {(*pair, "same documents") for pair in pairs if max(map(partners.get, pair)) == 1}
    assert set(duplicates(documents)) == alone
