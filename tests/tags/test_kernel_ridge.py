import numpy as np
import pytest

from graffiti_ray.models.declared.kernel_ridge import KernelRidge


@pytest.mark.parametrize("seed", range(3))
def test_a_member_is_predicted_as_by_a_ridge_without_it(seed):
    rng = np.random.default_rng(seed)
    vectors, targets = rng.random((12, 5), np.float32), rng.random((12, 2), np.float32)
    kernel = vectors @ vectors.T
    ridge = KernelRidge.fit(kernel, targets, penalty=1.5)
    for member, predicted in enumerate(ridge.predict(kernel, own=np.arange(12))):
        others = np.arange(12) != member
        weights = np.linalg.solve(
            kernel[others][:, others] + 1.5 * np.eye(11), targets[others] - ridge.means
        )
        assert predicted == pytest.approx(kernel[member, others] @ weights + ridge.means, abs=1e-4)
