"""What the network reads of the fitted law: what it forecasts, and how well the record supports it."""

import numpy as np

from landslide_cli.methods.series import Array, correlation, ratio
from landslide_cli.models.drivers import Forcing
from landslide_cli.models.history import History
from landslide_cli.models.response.fit import Law, velocity_of
from landslide_cli.models.response.outlook import Outlook
from landslide_cli.models.response.terms import NO_DRIVER, irreversible

KIND_GROUPS = (("rain", "snowmelt"), ("reservoir",), ("groundwater",), ("temperature", "other"))
RECENT_SPANS = (1, 2, 4, 8, 16, 32, 48)
SCORED_SPANS = (4, 12, 48, 1_000)


def log_size(values: Array) -> Array:
    return np.log(values + 1e-3) / 2


def describe_law(history: History, drivers: list[Forcing], law: Law) -> dict[str, Array]:
    fitted, reversible = (velocity_of(law.past, each) for each in (law.gains, law.gains * ~irreversible(law.terms)))
    tamed, tamed_fit = np.arcsinh(law.pooling.speeds(history.change)), np.arcsinh(fitted)[:, None]
    reading_noise = np.sqrt(law.regression.variance)
    return {
        "fitted speed": np.arcsinh(2 * np.column_stack([fitted[:, -span:].mean(axis=1) for span in RECENT_SPANS])),
        "fit correlation": np.column_stack(
            [
                2 * correlation(tamed_fit[..., -n:], tamed[:, -n:], law.pooling.after_datum[:, -n:])
                for n in SCORED_SPANS[1:]
            ]
        ),
        "reversible share": ratio(np.abs(reversible).sum(axis=1), np.abs(fitted).sum(axis=1) + 1e-9).clip(max=2),
        "creep": np.arcsinh(2 * law.gains[:, 0]),
        "drift": np.column_stack(
            [2 * law.pooling.mean(np.log(law.drift.earlier)), np.log(law.drift.today), 3 * law.drift.doubt]
        ),
        "noise": np.column_stack(
            [
                log_size(reading_noise),
                *(np.log(each[:, 0]) / 3 for each in (law.noise.anomaly, law.noise.jerk, law.noise.memory / 10)),
                *(log_size(ratio(each[:, 0] * reading_noise, law.pace.mean_speed[:, 0])) for each in law.noise[:2]),
            ]
        ),
        "pace": np.column_stack([log_size(law.pace.mean_speed), np.log(law.pace.at_origin)]),
        "anomaly": np.arcsinh(3 * ratio(law.misfit(law.filtered.state.anomaly), law.pace.mean_speed[:, 0] + 1e-6)),
        "surprises": describe_surprises(law, reading_noise),
        "evidence": describe_evidence(drivers, law),
    }


def describe_surprises(law: Law, reading_noise: Array) -> Array:
    """The latest errors of the law, and how much smaller its errors have been than those of creep alone."""
    surprises = law.filtered.surprises
    creep, readings = surprises[..., 0], surprises[..., -1]
    left = law.misfit(surprises).T
    without_law = (readings - creep * ratio((creep * readings).sum(axis=0), (creep**2).sum(axis=0))).T
    standard = left / (reading_noise[:, None] + 1e-9)
    read = (law.pooling.counts * law.pooling.after_datum)[:, 1:] > 0
    columns = [np.arcsinh(standard[:, -4:])]
    for span in SCORED_SPANS:
        count = np.maximum(read[:, -span:].sum(axis=1), 1)
        with_it, without = (np.abs(each[:, -span:]).sum(axis=1) + 1e-6 for each in (left, without_law))
        columns += [
            np.log(with_it / without).clip(-4, 4),
            np.log(np.abs(standard[:, -span:]).sum(axis=1) / count + 0.05),
            np.arcsinh(standard[:, -span:].sum(axis=1) / np.sqrt(count)),
        ]
    return np.column_stack([*columns, np.arcsinh(np.abs(standard).max(axis=1)) - 2])


def group_members(drivers: list[Forcing]) -> list[list[int]]:
    return [[index for index, each in enumerate(drivers) if each.kind in kinds] for kinds in KIND_GROUPS]


def describe_evidence(drivers: list[Forcing], law: Law) -> Array:
    """For the calendar and each group of drivers: the strongest term's odds, how many are in, and their movement."""
    columns = []
    for members in ([NO_DRIVER], *group_members(drivers)):
        own = np.isin(law.drivers, members)
        own[0] = False
        evidence = law.regression.evidence[:, own]
        moved = law.pooling.mean(np.abs(velocity_of(law.past[:, own], law.gains[:, own])))[:, 0]
        columns += [
            np.arcsinh(evidence.max(axis=1, initial=-10) / 3),
            np.sqrt(law.regression.used[:, own].sum(axis=1)),
            np.arcsinh(3 * ratio(moved, law.pace.mean_speed[:, 0] + 1e-6)),
            np.full(len(moved), own.any()),
        ]
    return np.column_stack(columns)


def describe_outlook(drivers: list[Forcing], law: Law, usual: Outlook) -> dict[str, Array]:
    """By (row, horizon). Of the given drivers, this says only which are given."""
    steps = np.arange(1, usual.mean.shape[1] + 1)
    ordered = np.sort(usual.paths, axis=1)
    told = np.zeros((*usual.mean.shape, len(drivers)))
    for index, driver in enumerate(drivers):
        told[..., index] = np.cumsum(driver.known, axis=1) / steps
    weight = np.sqrt(np.einsum("rki,rki->rk", law.past, law.past)) * np.abs(law.gains)
    weights = weight @ (law.drivers[:, None] == np.arange(len(drivers)))
    return {
        "law paths": np.arcsinh(np.stack([ordered[:, 0], ordered[:, -1], usual.driven], axis=-1) / steps[:, None]),
        "law spreads": np.stack(
            [
                log_size(np.sqrt(each) / steps)
                for each in (usual.noise_variance, usual.law_variance, usual.weather_variance)
            ],
            axis=-1,
        ),
        "groups given": np.stack([told[..., each].max(axis=-1, initial=0) for each in group_members(drivers)], axis=-1),
        "share of the law given": ratio(np.vecdot(told, weights[:, None]), weights.sum(axis=1, keepdims=True), 1),
    }


def describe_given(usual: Outlook, given: Outlook, scale: Array) -> dict[str, Array]:
    """By (row, horizon): what the given drivers do to the law's forecast. Only the bands read this."""
    variances = (given.noise_variance, given.law_variance, given.weather_variance)
    return {
        "given effect": np.arcsinh(
            np.stack([given.mean - usual.mean, given.driven, given.mean], -1) / scale[..., None]
        ),
        "given spreads": np.stack([log_size(np.sqrt(each) / scale) for each in variances], axis=-1),
    }
