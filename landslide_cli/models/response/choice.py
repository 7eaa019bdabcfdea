"""Which terms a record gives evidence for. `surprises` are by (interval, row, term + 1), the readings' last."""

from collections import Counter

import numpy as np

from landslide_cli.methods.regression import OUTLIER, Regression, fit_by_evidence, robust_table
from landslide_cli.methods.series import Array
from landslide_cli.models.history import History
from landslide_cli.models.response.terms import NO_DRIVER, Term, pushing

# Prior odds that a driver matters at all, and that the calendar does. Each is shared among its terms.
DRIVER_ODDS, CALENDAR_ODDS = 2.0, 0.5
# The first fit's terms set the pace, and a lasting anomaly at that pace could stand in for them. They get these log
# odds, or the law could be dropped just where the slope moves most.
CHOSEN_BEFORE = 8.0
# Before there is a law, every episode of movement is a large surprise. Only a far larger one then counts as an outlier.
FIRST_OUTLIER = 10.0
# The logarithms of how much an answer is tried as having faded and grown over the record: nearly fourfold.
TRENDS = (1.3, -1.3)
# In comparing those fits, the log odds against a trend, and against each term.
AGAINST_A_TREND, AGAINST_A_TERM = 2.0, 5.0


def gain_priors(history: History, energy: Array) -> Array:
    """The variance of each gain before the fit: any one term could account for all the movement."""
    total = np.vecdot(history.change, history.change)[:, None] + 1e-9
    # A term that never stirred in the record gets a prior as if it had, a little, once.
    return total / np.maximum(energy, 1e-2)


def choose_terms(
    terms: list[Term], surprises: Array, left: Array, count: Array, priors: Array, chosen_before: Array | None = None
) -> Regression:
    """`left` is what an earlier fit left of the surprises, by (interval, row). It sets the weights and the noise."""
    table, variance = robust_table(surprises, left, count, FIRST_OUTLIER if chosen_before is None else OUTLIER)
    sharing = Counter(term.driver for term in terms)
    odds = [(CALENDAR_ODDS if term.driver == NO_DRIVER else DRIVER_ODDS) / sharing[term.driver] for term in terms]
    log_odds = np.log(odds) + (0 if chosen_before is None else CHOSEN_BEFORE * chosen_before)
    return fit_by_evidence(table, count, variance[:, None] / priors, log_odds, pushing(terms))


def first_gains(terms: list[Term], surprises: Array, count: Array, priors: Array, ago: Array) -> Array:
    """By (row, term), for the middle of the record. `ago` is by (row, interval), the datum's included.

    A record has few drawdowns or wet seasons. With one gain for all of them, a fading answer would be put down to
    whatever set the early ones apart, such as their rate. So an answer that fades or grows is tried too.
    """
    pushes, from_middle = np.append(pushing(terms), False), ago[:, 1:].T[..., None] - 0.5
    has_drivers = any(term.driver != NO_DRIVER for term in terms)
    gains, log_odds = [], []
    for trend in (0, *TRENDS) if has_drivers else (0,):
        scaled = surprises * np.where(pushes, np.exp(trend * from_middle), 1) if trend else surprises
        fit = choose_terms(terms, scaled, surprises[..., -1], count, priors)
        against = AGAINST_A_TERM * fit.used.sum(axis=1) + AGAINST_A_TREND * bool(trend)
        gains.append(fit.gains)
        log_odds.append(-count / 2 * np.log(fit.variance + 1e-12) - against)
    return np.array(gains)[np.argmax(log_odds, axis=0), np.arange(len(count))]
