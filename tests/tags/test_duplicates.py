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
    ],
)
def test_the_rarer_tag_is_paired_with_the_commoner(rare, common, reason):
    assert duplicates({rare: [0], common: range(1, 21)}) == [(rare, common, reason)]


SIBLINGS = ["C C++ C#", "python python2 python3", "F# F*", ".NET net", "v1.10 v11.0", "ie6 ie7"]
LOOKALIKES = ["cs css", "new news", "http https", "java lava", "baking making", "cooking cooling"]
LOOKALIKES += ["vitamin-a vitamin-e", "objective objective-c", "ガス カス", "r rs", "io ios"]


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


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from("abcdef"), st.sets(st.integers(0, 11), max_size=8)))
def test_same_documents_finds_what_comparing_every_pair_finds(lacking):
    documents = {tag: set(range(12)) - ids for tag, ids in lacking.items()}
    ordered = sorted(documents, key=lambda tag: -len(documents[tag]))
    expected = {}
    for common, rare in combinations(ordered, 2):
        shared = len(documents[common] & documents[rare])
        if shared >= 5 and 5 * shared >= 4 * len(documents[common] | documents[rare]):
            expected.setdefault(rare, (rare, common, "same documents"))
    assert set(duplicates(documents)) == set(expected.values())
