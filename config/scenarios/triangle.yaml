# Three robots with no radio form a triangle beside a wall, and keep it through a bend.
version: 1
robots:
  - {name: tb3_0, start: [0, 0, 0]}
  - {name: tb3_1, start: [-1.5, 0.5, 1]}
  - {name: tb3_2, start: [-0.6, -1, -1]}
formation: {law: learned, spacing: 1.0}
mission:
  velocity: [[0, 0.2, 0], [20, 0.2, 0], [40, 0.2, -1]]    # time, speed, heading
world:
  obstacles:
    - box: [3, 1.8, 12, 0.2]
