# A Campbell TOA5 file that holds drivers alone, for `landslide check`. COMPASS-DOE/compasstools, MIT
data:
  file: PNNL_21_WaterLevel200.dat
  time: TIMESTAMP
  drivers:
    Depth: groundwater
    Temperature: temperature
step: 15 minutes
horizon: 4
