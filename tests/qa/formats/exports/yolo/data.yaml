path: .
val: images/val
names:
  0: boat
  1: buoy
