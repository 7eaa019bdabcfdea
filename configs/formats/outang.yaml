# Outang, Three Gorges. Wang et al. 2025, doi:10.6084/m9.figshare.28171343.v1, CC BY 4.0
# The daily values are interpolated between monthly ones, so the step is a month.
data:
  file: outang.csv
  time: Date
  points: [MJ9, MJ1, MJ3, ATU1, ATU2, ATU3, ATU4, ATU5]
  drivers:
    Rainfall: {kind: rain, quantity: total}  # runs on within each wet spell
    RWL: reservoir
    GWT: groundwater
step: month
horizon: 6
