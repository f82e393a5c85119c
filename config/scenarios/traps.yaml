# A 1.25 m square passes two cups that open toward it.
# Each --seed gives another world.
version: 1
robots:
  - {name: tb3_0, start: [0, 0, 0]}
  - {name: tb3_1, start: [0, -1.25, 0]}
  - {name: tb3_2, start: [-1.25, 0, 0]}
  - {name: tb3_3, start: [-1.25, -1.25, 0]}
formation: {shape: square, spacing: 1.25}
mission: {waypoints: [[13.5, 0]], tolerance: 0.3, timeout: 240}
world: {generate: {family: traps}}
