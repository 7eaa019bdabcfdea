# A cut slope. liuzubo/An-Interpretable-Slope-Displacement-Decomposition-Model, MIT
data:
  file: cut_slope.xlsx
  time: Time
  points: [TP07]
step: week
horizon: 4
