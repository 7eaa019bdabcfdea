# A cut slope, with rain and blasting. liuzubo/An-Interpretable-Slope-Displacement-Decomposition-Model, MIT
data:
  file: cut_slope.csv
  time: date
  points: [TP07]
  drivers:
    rainfall_mm: rain
    blasting_kg: other
step: week
horizon: 4
