import numpy as np
import pytest

from graffiti_ray.arrays import best_per_row


@pytest.mark.parametrize("row_count", [1, 7])
@pytest.mark.parametrize("size", [0, 1, 300])
def test_each_row_keeps_its_best_and_the_earlier_of_equals(row_count, size):
    rng = np.random.default_rng(size)
    rows, scores = rng.integers(row_count, size=size), rng.integers(9, size=size) / 4
    expected = [
        (place, rank)
        for row in range(row_count)
        for rank, place in enumerate(sorted(np.flatnonzero(rows == row), key=lambda p: -scores[p]))
        if rank < 5
    ]
    assert list(zip(*best_per_row(rows, scores, 5), strict=True)) == expected
