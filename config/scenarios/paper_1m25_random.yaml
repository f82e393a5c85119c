# Liu et al.'s hardware set-up: its square, starts and gains. The paper lists no obstacles, so these
# are ours: small boxes and cylinders.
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
    - circle: [1.7, 1.35, 0.15]
    - box: [2.4, -0.1, 0.3, 0.3, 0.4]
    - circle: [3, 2.3, 0.2]
    - box: [3.6, 1.1, 0.35, 0.25, 1.1]
    - circle: [3.9, -1, 0.2]
