# Liu et al.'s simulation set-up: its square, starts and gains. The paper lists no obstacles, so these
# are ours: a box springs up before each follower.
version: 1
robots:
  - {name: tb3_0, start: [-3, -18, 0]}
  - {name: tb3_1, start: [-8, -18, 0]}
  - {name: tb3_2, start: [-13, -18, 0]}
  - {name: tb3_3, start: [-18, -18, 0]}
formation:
  offsets: [[0, 0], [0, 10], [-10, 10], [-10, 0]]
  gains: {k: 6, gamma: 9, iota: 0.3}
mission:
  # Along the paper's drift field h, equation (62), at about its top speed.
  waypoints: [[0.1, -14.0], [3.5, -10.3], [7.5, -7.3], [11.0, -3.7], [14.0, 0.3], [17.0, 3.0]]
  speed: 0.085
  timeout: 600
world:
  obstacles:
    - {box: [5.5, 1.2, 1, 1], appears_within: 0.7}
    - {box: [-0.8, -5.5, 1, 1], appears_within: 0.7}
    - {box: [2.5, 8.3, 1, 1], appears_within: 0.7}
