# Simulated data (seed 0): no real slope is behind it.
name: Simulated reservoir slope
data:
  file: ../sample_data/simulated_reservoir.csv
  time: date
  points: [GPS-1, GPS-2, GPS-3, GPS-4]
  drivers:
    rainfall_mm: rain
    reservoir_m: reservoir
step: month
horizon: 6
as_of: 2024-05-02  # remove for live data: "now" is then the clock
scenarios:
  wet year: {year: wet}
  dry year: {year: dry}
exceedance_mm: 100
