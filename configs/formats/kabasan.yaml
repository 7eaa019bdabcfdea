# A slope sprinkled until it failed, Mount Kaba-san. Reid and Ochiai, USGS, doi:10.5066/P18XMZPC
data:
  file: Japan_exp_complete_period_data.csv
  time: TIMER_(sec)
  elapsed: {unit: second, since: 2003-11-14T09:13:00}  # the clock start is nominal
  unit: m
  points:
    Ext3: Ext.3_corr_(m)
    Ext4: Ext.4_corr_(m)
    Ext5: Ext.5_corr_(m)
  drivers:
    P4: {kind: groundwater, column: Piezo.4_(cm_head)}
  exclude:
    - {from: 2003-11-14T16:03:29, columns: "*"}  # the failure took the instruments with it
step: 10 seconds
horizon: 6
