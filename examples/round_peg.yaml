# A round peg of 26 mm, and a socket with a round bore.
version: 2
task:
  socket:
    bore: {shape: round, width: 0.026}
    mate: [0.1, 0.0, 0.024]
  peg:
    boxes:
      - {centre: [0.0, 0.0, 0.022], size: [0.06, 0.025, 0.044]}
    cylinders:
      - {centre: [0.065, 0.0, 0.024], axis: x, diameter: 0.026, length: 0.07}
    mate: [0.1, 0.0, 0.024]
