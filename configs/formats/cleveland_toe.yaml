# Cleveland Corral, toe station. Reid, Brien and LaHusen, USGS, doi:10.5066/P1P9DMFX
data:
  file: CCtoe_daily_2001_2017.csv
  time: date
  unit: cm
  restarts: 10-01
  points:
    toe_E5:  # three sensors, one after another
      - toe_extensometerA_cm_toe_E5_A
      - toe_extensometerB_cm_toe_E5_B
      - toe_extensometerC_cm_toe_E5_C
  drivers:
    P7: {kind: groundwater, column: [toe_shallow_piezometerA_cm_toe_P7_A, toe_shallow_piezometerB_cm_toe_P7_B]}
    rain: {kind: rain, file: CCmiddle_daily_2002_2018.csv, column: mid_precipitation_mm_mid_R, restarts: 10-01}
step: day
horizon: 14
