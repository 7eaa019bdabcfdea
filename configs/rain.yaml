# Simulated data (seed 0): no real slope is behind it.
name: Simulated rain-driven slope
data:
  file: ../sample_data/simulated_rain.csv
  time: date
  points: [GNSS-1, GNSS-2]
  drivers:
    rainfall_mm: rain
step: day
horizon: 14
as_of: 2024-03-05  # remove for live data: "now" is then the clock
scenarios:
  rain x1.5: {scale: {rain: 1.5}}
