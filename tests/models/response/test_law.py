"""The fitted law against planted ones, and what it says when the record proves nothing."""

import numpy as np
import pandas as pd
import pytest

import landslide_cli
from landslide_cli.models.auto.model import Network
from landslide_cli.models.response.effects import Verdict, driver_effect, verdicts
from landslide_cli.models.response.model import Response
from landslide_cli.models.response.outlook import expect
from tests.models.planted import (
    HORIZON,
    cloudburst_slope,
    cold_crack,
    critical_rate_slope,
    drawdown_slope,
    earthflow,
    falls,
    history,
    late_slope,
    rain_slope,
    saturating_slope,
    share_of_true_effect,
    worked_level,
)


@pytest.mark.parametrize(
    "slope",
    [
        drawdown_slope,
        critical_rate_slope,
        late_slope,
        rain_slope,
        cloudburst_slope,
        earthflow,
        saturating_slope,
        cold_crack,
    ],
)
@pytest.mark.parametrize("model", [Response(), Network()], ids=["response", "network"])
def test_a_scenario_has_its_true_effect(model, slope):
    shares = [share_of_true_effect(model, slope, seed) for seed in range(15)]
    assert np.median(shares) == pytest.approx(1, abs=0.15), shares


def judged(level, velocity, future):
    readings = np.cumsum(velocity) + np.random.default_rng(1).normal(0, 1, len(level))
    given = history(readings, reservoir=(level, future, np.full(HORIZON, np.nan)))
    quantiles = Network().forecast(given).quantiles[:, -1]
    planned_width, usual_width = quantiles[:, 3] - quantiles[:, 1]
    return verdicts(driver_effect(given, expect(given)))[0], planned_width / usual_width


def test_the_record_says_whether_it_can_tell():
    level = worked_level(np.random.default_rng(0))
    lowered = 175 - 0.6 * np.arange(1, HORIZON + 1)
    assert judged(level, 0.2 + 5 * falls(level), lowered)[0] == Verdict.SHOWN
    assert judged(level, np.ones(len(level)), lowered)[0] == Verdict.SLIGHT
    verdict, widening = judged(np.full(700, 175.0), np.ones(700), lowered)
    assert verdict == Verdict.CANNOT_TELL and widening > 3


@pytest.mark.parametrize("seed", range(4))
def test_a_storm_beyond_the_record_does_not_blow_up_the_band_of_a_slope_that_ignores_rain(seed):
    random = np.random.default_rng(seed)
    _, _, rain, (dry, _), _ = rain_slope(random)
    readings = np.arange(len(rain)) + random.normal(0, 1, len(rain))
    given = history(readings, rain=(rain, np.append([80.0] * 3, dry[3:])))
    np.testing.assert_allclose(Response().forecast(given).quantiles[0, -1, 1:4] - readings[-1], HORIZON, atol=7)


def test_a_level_that_keeps_the_calendar_cannot_be_told_from_the_season():
    level = 160 + 15 * np.cos(2 * np.pi * np.arange(1096 + HORIZON) / 365.25)
    past, lowered = level[:-HORIZON], level[-HORIZON:] - 0.5 * np.arange(1, HORIZON + 1)
    verdict, widening = judged(past, 0.5 + 0.05 * (175 - past), lowered)
    assert verdict == Verdict.CANNOT_TELL and widening > 1.5


def test_predict_says_that_the_record_cannot_tell(write_site, landslide, tmp_path):
    table = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=300), "reservoir_m": 175.0})
    table["P"] = np.arange(300) + np.random.default_rng(0).normal(0, 0.5, 300)
    config = write_site(table, step="day", scenarios={"fast": {"drawdown": "0.6 m/day"}}, output={"plotted_points": 0})
    said = landslide("predict", config, "--out", tmp_path / "out").output
    assert "cannot tell what it does to P" in " ".join(said.split())
    rows = pd.read_csv(tmp_path / "out" / "forecast.csv").fillna({"effect": ""})
    assert dict(zip(rows.scenario, rows.effect)) == {"unknown": "", "fast": "cannot tell"}


def test_the_coefficients_are_in_the_drivers_own_units(write_site):
    rain = np.random.default_rng(0).gamma(2, 50, 120)
    table = pd.DataFrame({"date": pd.date_range("2010-01-01", periods=120, freq="MS"), "rainfall_mm": rain})
    table["P"] = np.cumsum(3 + 0.2 * np.roll(rain, 1))
    found = landslide_cli.tables("predict", write_site(table), model="response")
    terms = found["response_coefficients"].sort_values("contribution_mm")
    assert terms.lag_days.iloc[-1] == pytest.approx(30.44, abs=0.01)
    assert terms.gain_mm_per_day.iloc[-1] * 30.44 == pytest.approx(0.2, rel=0.02)
    assert terms.contribution_mm.sum() == pytest.approx(table.P.iloc[-1] - table.P[0], abs=0.01)
    moved = found["response_contributions"].velocity_mm_per_day.sum() * 30.4375
    assert moved == pytest.approx(terms.contribution_mm.sum(), rel=0.01)
