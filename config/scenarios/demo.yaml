# Four robots gather into a square, then cross a cluttered hall. One box springs up on the way.
version: 1
robots:
  - {name: tb3_0, start: [0, 0, 0]}
  - {name: tb3_1, start: [-0.6, -1.9, 0.5]}
  - {name: tb3_2, start: [-1.8, 0.6, -0.5]}
  - {name: tb3_3, start: [-2, -1.2, 0]}
formation: {shape: square, spacing: 1.25}
mission: {waypoints: [[13.5, 0]]}
world:
  obstacles:
    - box: [6, 2.5, 18, 0.15]
    - box: [6, -3.7, 18, 0.15]
    - circle: [2.6, 0.1, 0.3]
    - circle: [3.4, -2.4, 0.35]
    - box: [4.4, 1.5, 0.7, 0.5, 0.5]
    - box: [5, -1.2, 0.5, 0.5, 0.7]
    - circle: [6.4, -2.8, 0.2]
    - circle: [7, 1.2, 0.4]
    - {box: [8, -0.1, 0.5, 0.5], appears_within: 0.7}
    - box: [8.8, -2.6, 0.8, 0.4, -0.4]
    - circle: [10.3, -1.3, 0.25]
    - circle: [10.6, 1.4, 0.2]
