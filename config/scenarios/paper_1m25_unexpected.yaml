# Liu et al.'s hardware set-up: its square, starts and gains. The paper lists no obstacles, so these
# are ours: a box springs up in each lane.
version: 1
robots:
  - {name: tb3_0, start: [0, 0, 0]}
  - {name: tb3_1, start: [-0.5, 0, 0]}
  - {name: tb3_2, start: [-1, 0, 0]}
  - {name: tb3_3, start: [-1.5, 0, 0]}
formation:
  offsets: [[0, 0], [0, 1.25], [-1.25, 1.25], [-1.25, 0]]
  gains: {k: 5, gamma: 6, iota: 0.4}
mission:
  # Along the paper's drift field h, equation (63), at its top speed.
  waypoints: [[6, 0]]
  speed: 0.06
world:
  obstacles:
    - {box: [2, 1.3, 0.3, 0.3], appears_within: 0.7}
    - {box: [3.4, -0.05, 0.3, 0.3], appears_within: 0.7}
