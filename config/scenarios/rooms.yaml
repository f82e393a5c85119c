# Four robots fan out through unknown rooms, map them, and come home. Each --seed gives other rooms.
version: 1
robots:
  - {name: tb3_0, start: [0, 0, 0]}
  - {name: tb3_1, start: [0, -1.25, 0]}
  - {name: tb3_2, start: [-1.25, 0, 0]}
  - {name: tb3_3, start: [-1.25, -1.25, 0]}
formation: {shape: square, spacing: 1.25}
mission: {explore: true, split: true, return_home: true}
world: {generate: {family: rooms}}
