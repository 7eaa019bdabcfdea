"""A slope whose answer to its drivers has changed must be forecast by today's answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import landslide_cli
from landslide_cli.models.auto.model import Network
from landslide_cli.models.response.model import Response
from landslide_cli.models.response.outlook import expect
from tests.models.planted import drifting_slope, history, share_of_true_effect

# By their mean gain, these slopes' drawdowns would come to about 0.6, 1.7, 0.5 and 1.6 of the truth.
GAINS = {
    "growing": lambda gone: 0.3 + gone,
    "fading": lambda gone: 2 - 1.4 * gone,
    "tripled": lambda gone: np.where(gone > 0.6, 1.5, 0.5),
    "settled": lambda gone: np.where(gone > 0.4, 0.6, 2.4),
}


@pytest.mark.parametrize("gain", GAINS)
@pytest.mark.parametrize("model", [Response(), Network()], ids=["response", "network"])
def test_a_drawdown_has_the_effect_that_it_would_have_today(model, gain):
    shares = [share_of_true_effect(model, drifting_slope(GAINS[gain]), seed) for seed in range(5)]
    assert np.median(shares) == pytest.approx(1, abs=0.2), shares


def yearly_steps(sizes, random):
    months = np.arange(12 * len(sizes))
    return np.cumsum(2 + np.repeat(sizes, 12) * np.isin(months % 12, (2, 3)) / 2) + random.normal(0, 4, len(months))


@pytest.mark.parametrize(("model", "within"), [(Response(), 0.15), (Network(), 0.08)], ids=["response", "network"])
def test_a_huge_first_year_does_not_set_the_later_ones(model, within):
    moved = []
    for seed in range(9):
        random = np.random.default_rng(seed)
        readings = yearly_steps([600, *random.normal(150, 8, 5)], random)
        moved.append(model.forecast(history(readings, "month", 6)).quantiles[0, -1, 2] - readings[-1])
    assert np.median(moved) == pytest.approx(150 + 6 * 2, rel=within)


def test_years_that_merely_differ_are_no_drift():
    found = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        readings = yearly_steps(random.normal(150, 15, 7), random)
        found.append((expect(history(readings, "month", 6)).law.drift.earlier != 1).any())
    assert sum(found) <= 1


def test_a_young_record_drifts_the_same_beside_an_old_one():
    random = np.random.default_rng(0)
    young, old = (history(yearly_steps(sizes, random), "month", 6) for sizes in ([500, 300, 90, 80], [100] * 10))
    names = ("readings", "drivers", "future", "neighbours")
    both = replace(young, **{name: np.concatenate([getattr(young, name), getattr(old, name)]) for name in names})
    assert expect(young).law.drift.earlier.max() > 2
    np.testing.assert_allclose(expect(both).given.mean[0], expect(young).given.mean[0], atol=1e-8)


def test_the_table_gives_todays_gain_and_how_it_grew(write_site):
    rain = np.random.default_rng(0).gamma(2, 50, 120)
    table = pd.DataFrame({"date": pd.date_range("2010-01-01", periods=120, freq="MS"), "rainfall_mm": rain})
    table["P"] = np.cumsum(3 + np.linspace(0.1, 0.3, 120) * rain)
    terms = landslide_cli.tables("predict", write_site(table), model="response")["response_coefficients"]
    main = terms.loc[terms.contribution_mm.idxmax()]
    assert main.gain_mm_per_day * 30.44 == pytest.approx(0.3, rel=0.1)
    assert main.gain_growth == pytest.approx(3, rel=0.2)
    assert abs(terms.contribution_mm[terms.term == "unexplained"].item()) < 0.05 * table.P.iloc[-1]
