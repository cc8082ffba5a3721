from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.evaluation.metrics import (
    CUTOFFS,
    Bin,
    calibration,
    document_metrics,
    ranking_metrics,
)
from graffiti_ray.models.tally import Tally, tally_tags

TAGS = st.sampled_from("abcdefghijklmnopqrst")


def test_a_ranking_worked_out_on_paper():
    metrics = document_metrics(["a", "b", "never suggested"], ["x", "A", "y", "b"])
    ideal = 1 + 1 / log2(3) + 1 / 2
    assert metrics["P@1"] == 0
    assert metrics["F1@5"] == 2 * 2 / (5 + 3)
    assert metrics["nDCG@5"] == pytest.approx((1 / log2(3) + 1 / log2(5)) / ideal)
    assert [metrics[f"{name}@3"] for name in ("hit", "recall", "precision")] == [1, 1 / 3, 1 / 3]
    # Only four were suggested, and precision is a share of those.
    assert [metrics[f"{name}@6"] for name in ("hit", "recall", "precision")] == [1, 2 / 3, 1 / 2]


def test_a_document_with_no_suggestion_counts_as_a_miss():
    assert set(document_metrics(["a"], []).values()) == {0}
    assert ranking_metrics([(["a"], ["a"]), (["a"], [])])["nDCG@5"] == 0.5


def test_a_repeated_tag_scores_once():
    assert document_metrics(["a", "A"], ["a", "A"]) == document_metrics(["a"], ["a"])


@settings(derandomize=True, deadline=None)
@given(st.sets(TAGS, min_size=1), st.lists(TAGS, unique=True))
def test_metrics_are_shares_and_right_tags_first_is_best(truth, ranked):
    metrics = document_metrics(truth, ranked)
    best = document_metrics(truth, sorted(ranked, key=lambda tag: tag not in truth))
    assert all(0 <= metrics[name] <= best[name] + 1e-12 <= 1 + 2e-12 for name in metrics)
    assert [metrics[f"recall@{k}"] for k in CUTOFFS] == [
        len(truth & set(ranked[:k])) / len(truth) for k in CUTOFFS
    ]


def test_the_tag_score_leaves_out_unsure_and_a_right_no():
    tallies = tally_tags(
        [
            (["Perl"], {"perl": "yes", "ruby": "no"}),
            (["perl"], {"perl": "yes", "ruby": "unsure"}),
            (["perl"], {"perl": "yes"}),
            (["go"], {"perl": "yes", "go": "unsure"}),
            (["perl"], {"perl": "no"}),
            (["perl"], {}),
            (["perl"], {"perl": "unsure"}),
        ]
    )
    assert tallies == {"perl": Tally(tp=3, fp=1, fn=2), "go": Tally()}
    assert (tallies["perl"].score, tallies["go"].score) == (0, None)
    assert Tally(tp=3, fp=1).score == 0.5


def test_calibration_groups_by_tenths():
    outcomes = [(1.0, True), (0.9, False), (0.25, False)]
    assert calibration(outcomes) == [Bin(0.25, 0, 1), Bin(0.95, 0.5, 2)]
