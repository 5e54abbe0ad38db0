# The default parts, turned by any angle. The start areas are smaller and further apart, because a
# hand that has turned half way round leans towards the other.
version: 2
task:
  levels:
    standard: {turn_degrees: 180}
  socket:
    start: {centre: [0.59, 0.37], size: [0.12, 0.08]}
  peg:
    start: {centre: [0.59, -0.37], size: [0.12, 0.08]}
  start_shift: [-0.03, 0.1, 0]
training:
  episode_steps: 250
  easier: 0
