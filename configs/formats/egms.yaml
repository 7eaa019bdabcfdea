# An InSAR tile with a row for each point. European Ground Motion Service, Copernicus
data:
  file: EGMS_L2b_022_0845_IW2_VV_2020_2024_1.zip
  point_column: pid
  points: all
step: 12 days
horizon: 6
