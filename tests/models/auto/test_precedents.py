"""What the network is told of a point's own precedents."""

import numpy as np
import pytest

from landslide_cli.models.auto.precedent_features import describe_precedents
from tests.models.planted import history


def next_two_days(burst):
    """After the first day of a burst of 20 mm a day, on a slope that creeps at 1 and whose bursts last `burst` days."""
    speeds = np.append(np.tile([1] * 30 + [20] * burst, 20), [1] * 30 + [20])
    given = history(np.cumsum(speeds).astype(float))
    return describe_precedents(given)[1][0, 1, 0] * given.unit[0]


def test_a_burst_is_expected_to_last_as_earlier_ones_did():
    assert next_two_days(1) == pytest.approx(2, abs=0.5)
    assert 25 < next_two_days(8) <= 40


def test_steady_creep_is_its_own_precedent():
    given = history(-3.0 * np.arange(900))
    _, paths = describe_precedents(given)
    np.testing.assert_allclose(paths[0, :, 0] * given.unit[0], -3.0 * np.arange(1, 15), rtol=0.01)
