"""A driver's past and its futures."""

import numpy as np
import pytest

from landslide_cli.models.drivers import forcings
from landslide_cli.models.response.courses import Course, usual_futures
from tests.models.planted import HORIZON, history, worked_level


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_a_delayed_future_begins_with_the_end_of_the_past(steps):
    course = Course(np.arange(10.0)[None], np.arange(10.0, 13)[None, None]).earlier(steps)
    assert course.past[0, -1] == 9 - steps
    assert course.ahead[0, 0].tolist() == [10 - steps, 11 - steps, 12 - steps]


@pytest.mark.parametrize("seed", range(5))
def test_a_usual_level_stays_within_the_record(seed):
    level = worked_level(np.random.default_rng(seed))
    given = history(np.arange(len(level), dtype=float), reservoir=(level, np.full(HORIZON, np.nan)))
    (driver,) = forcings(given)
    futures = usual_futures(driver, given.step.season)
    assert driver.past.min() <= futures.min() and futures.max() <= driver.past.max()
