"""The numbers printed in the two papers."""

import numpy as np
import pandas as pd

GWO_ELM_TITLE = (
    "Application of GWO-ELM Model to Prediction of Caojiatuo Landslide Displacement in the Three Gorge Reservoir Area"
)
SVR_TITLE = "Large-Scale Landslide Displacement Rate Prediction Based on Multi-Factor Support Vector Regression Machine"

# GWO-ELM paper, Table 1. t = 1 is January 2008.
TREND = pd.DataFrame(
    [
        ("GPS-6", "2008-01", "2009-06", 0.019, -0.569, 14.31, 52.0, 0.9987),
        ("GPS-6", "2009-07", "2010-07", -0.0794, 5.665, -109.61, 801.7, 0.9998),
        ("GPS-6", "2010-08", "2012-07", 0.0077, -0.886, 38.65, -94.1, 0.9982),
        ("GPS-6", "2012-08", "2013-12", -0.0238, 4.132, -218.30, 4090.7, 0.9998),
        ("GPS-3", "2008-01", "2009-06", 0.0152, -0.6089, 13.317, 51.855, 0.9993),
        ("GPS-3", "2009-07", "2010-07", -0.0653, 4.7216, -92.024, 691.59, 0.9996),
        ("GPS-3", "2010-08", "2013-07", -0.0025, 0.6822, -40.139, 1113, 0.9949),
    ],
    columns=["point", "start", "end", "a", "b", "c", "d", "r2"],
).astype({"start": "datetime64[us]", "end": "datetime64[us]"})

# Table 2, inputs 1 to 8.
INPUT_GRADES = {
    "GPS-6": [0.83, 0.81, 0.88, 0.86, 0.86, 0.87, 0.85, 0.83],
    "GPS-3": [0.82, 0.80, 0.87, 0.84, 0.82, 0.86, 0.82, 0.80],
}
# Table 3.
SETTINGS = {
    "gwo-elm": {"wolves": 30, "iterations": 220, "neurons": 10, "nodes": 70, "activation": "sigmoid"},
    "elm": {"neurons": 10, "nodes": 70, "activation": "sigmoid"},
}

# Tables 4 and 5, January to December 2013, in mm: each model's predictions, absolute and relative errors (%).
MEASURED = {
    "GPS-6": [60.12, 52.34, 40.22, 34.56, 41.50, 48.58, 96.36, 106.08, 120.79, 105.90, 72.77, 64.62],
    "GPS-3": [93.8, 75.4, 57.1, 38.8, 23.8, 57.9, 120.0, 113.3, 101.7, 90.0, 78.3, 66.7],
}
PREDICTED = {
    ("GPS-6", "gwo-elm"): (
        [53.2, 46.5, 37.0, 28.0, 37.5, 44.2, 103.0, 111.3, 125.9, 111.3, 65.4, 58.7],
        [6.9, 5.8, 3.2, 6.5, 4.0, 4.4, 6.6, 5.3, 5.1, 5.4, 7.3, 5.9],
        [11.47, 11.15, 8.04, 18.91, 9.57, 8.96, 6.84, 4.95, 4.20, 5.11, 10.06, 9.11],
    ),
    ("GPS-6", "elm"): (
        [72.8, 64.4, 52.1, 22.4, 27.5, 38.6, 85.1, 122.5, 135.9, 119.7, 58.2, 48.1],
        [12.7, 12.1, 11.9, 12.1, 14.0, 9.9, 11.3, 16.4, 15.1, 13.8, 14.6, 16.5],
        [21.08, 23.03, 29.49, 35.08, 33.83, 20.47, 11.74, 15.49, 12.54, 13.03, 20.05, 25.56],
    ),
    ("GPS-3", "gwo-elm"): (
        [96.9, 78.1, 60.2, 42.3, 21.4, 55.4, 123.5, 116.6, 99.5, 93.4, 82.1, 64.2],
        [3.1, 2.7, 3.1, 3.6, 2.4, 2.5, 3.5, 3.2, 2.1, 3.4, 3.8, 2.5],
        [3.33, 3.56, 5.47, 9.18, 10.09, 4.31, 2.96, 2.85, 2.09, 3.82, 4.79, 3.72],
    ),
    ("GPS-3", "elm"): (
        [84.2, 67.1, 49.1, 32.0, 18.4, 53.5, 128.1, 120.2, 107.9, 83.8, 70.6, 60.1],
        [9.5, 8.3, 8.0, 6.7, 5.3, 4.4, 8.1, 6.8, 6.2, 6.2, 7.7, 6.6],
        [10.18, 11.02, 13.95, 17.37, 22.44, 7.61, 6.73, 6.04, 6.13, 6.92, 9.85, 9.87],
    ),
}
MONTHS = pd.concat(
    pd.DataFrame(
        {"point": point, "model": model, "time": pd.date_range("2013-01", periods=12, freq="MS")}
        | {"observed_mm": MEASURED[point]}
        | dict(zip(("forecast_mm", "absolute_error_mm", "relative_error_percent"), columns))
    )
    for (point, model), columns in PREDICTED.items()
).reset_index(drop=True)
FEET = pd.DataFrame(
    [
        (point, model, statistic, absolute, relative)
        for (point, model), foot in {
            ("GPS-6", "gwo-elm"): [(3.2, 4.20), (7.3, 18.91), (5.5, 9.03), (5.66, np.nan)],
            ("GPS-6", "elm"): [(9.9, 11.74), (16.5, 35.08), (13.4, 21.78), (13.52, np.nan)],
            ("GPS-3", "gwo-elm"): [(2.1, 2.09), (3.8, 10.09), (3.0, 4.68), (3.04, np.nan)],
            ("GPS-3", "elm"): [(4.4, 6.04), (9.5, 22.44), (7.0, 10.67), (7.12, np.nan)],
        }.items()
        for statistic, (absolute, relative) in zip(("min", "max", "mean", "RMSE"), foot)
    ],
    columns=["point", "model", "statistic", "absolute_error_mm", "relative_error_percent"],
)

# SVR paper, Table 1.
YEARLY_GRADES = pd.DataFrame(
    {
        "period": [*map(str, range(1998, 2006)), "overall"],
        "rain": [0.840, 0.878, 0.887, 0.871, 0.913, 0.910, 0.929, 0.911, 0.894],
        "level": [0.347, 0.337, 0.336, 0.336, 0.337, 0.337, 0.336, 0.336, 0.338],
    }
)
# Table 2.
SVR_MODELS = pd.DataFrame(
    {
        "variant": ["rate", "rate + rainfall_mm", "rate + reservoir_m", "rate + rainfall_mm + reservoir_m"],
        "c": [0.5, 11.31371, 1, 11.31370],
        "gamma": [2.82840, 0.06250, 0.70711, 0.06250],
        "rmse": [0.01644, 0.00614, 0.01063, 0.00739],
    }
)
