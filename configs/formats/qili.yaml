# Qili, Zhejiang. doi:10.5281/zenodo.21916040, CC BY 4.0
data:
  file: qili.xlsx
  time: Date
  points: [SD]
  drivers:
    RL: rain  # rainfall, not reservoir level
    GL: groundwater
step: day
horizon: 7
