# For data=china_security: the vector printed by Li and Zhang (2018).
name: manual
note: >-
  These are the weights printed by Li and Zhang (2018), not weights worked out from these data.
  The paper's text gives y6 to y9 other values, so those four are uncertain.
weights:
  y1: 0.1363
  y2: 0.1278
  y3: 0.1110
  y4: 0.0827
  y5: 0.0611
  y6: 0.0335
  y7: 0.0231
  y8: 0.0890
  y9: 0.0439
  y10: 0.1044
  y11: 0.0688
  y12: 0.1185
