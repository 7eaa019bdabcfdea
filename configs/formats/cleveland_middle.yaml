# Cleveland Corral, middle station. Reid, Brien and LaHusen, USGS, doi:10.5066/P1P9DMFX
data:
  file: CCmiddle_daily_2002_2018.csv
  time: date
  points:
    mid_E2: {column: mid_downslope_extensometer_cm_mid_E2_B, unit: cm, restarts: 10-01}
  drivers:
    rain: {kind: rain, column: mid_precipitation_mm_mid_R, restarts: 10-01}
    P2: {kind: groundwater, column: mid_deep_open_tube_piezometer_cm_mid_P2}
  offsets:
    - {time: 2016-05-26, columns: mid_E2}  # set to zero between restarts
  exclude:
    - {from: 2018-09-25, columns: P2}  # a false 306 cm on the last day
step: day
horizon: 14
