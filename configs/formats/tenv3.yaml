# Daily GNSS positions, projected on the direction of movement. Nevada Geodetic Laboratory
data:
  file: LHAS.tenv3
  points: all
step: day
horizon: 14
