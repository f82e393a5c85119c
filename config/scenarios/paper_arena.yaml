# Liu et al.'s training arena, with the dimensions in their code: one robot crosses it.
version: 1
robots:
  - {name: tb3_0, start: [0, 0, 3.14159]}
mission: {waypoints: [[7, 7]]}
world:
  obstacles:
    - box: [0, 10, 20.2, 0.2]
    - box: [0, -10, 20.2, 0.2]
    - box: [10, 0, 0.2, 20.2]
    - box: [-10, 0, 0.2, 20.2]
    - box: [7.5, 0, 1, 1]
    - box: [-7.5, 0, 1, 1]
    - box: [0, 7.5, 1, 1]
    - box: [0, -7.5, 1, 1]
    - box: [5.5, 5.5, 1, 1]
    - box: [5.5, -5.5, 1, 1]
    - box: [-5.5, 5.5, 1, 1]
    - box: [-5.5, -5.5, 1, 1]
    - box: [3, 4, 1, 1]
    - box: [3, -4, 1, 1]
    - box: [-3, 4, 1, 1]
    - box: [-3, -4, 1, 1]
