"""`predict`: forecast from the latest readings, under unknown drivers and under each scenario."""

import numpy as np

from landslide_cli.methods.series import last_seen
from landslide_cli.models.registry import make_model
from landslide_cli.outputs.result import Failure, Result
from landslide_cli.workflows.forecasting import Questions
from landslide_cli.workflows.job import Job


def predict(job: Job, model: str = "auto") -> Result:
    config, site = job.config, job.site
    forecaster = make_model(model, config)
    result = Result("predict", notes=job.data_notes(), options={"model": model})
    last = last_seen(~np.isnan(site.displacement.standing()))[:, -1]
    origins = np.where(last.max() - last <= config.horizon, last.max(), last)
    questions = Questions.ask(site, np.flatnonzero(last >= 0), origins[last >= 0], config.horizon)
    forecast = questions.answer(job, forecaster)
    result.failures += [
        Failure(site.points[questions.points[row]], forecaster.name, why) for row, why in forecast.reasons.items()
    ]
    result.tables["forecast"] = questions.table(forecast, forecaster.name, "unknown")
    return result
