# Liu et al.'s simulation set-up: its square, starts and gains. The paper lists no obstacles, so these
# are ours: 1 m boxes and cylinders, placed at random.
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
    - circle: [11.4, 7.2, 0.5]
    - box: [1.5, -8.4, 1, 1]
    - circle: [-14.2, -5.5, 0.5]
    - box: [-2.1, -15.6, 1, 1]
    - circle: [6.2, -10.0, 0.5]
    - box: [14.5, 8.3, 1, 1]
    - circle: [-2.7, -2.2, 0.5]
    - box: [7.1, 9.1, 1, 1]
    - circle: [1.1, -3.9, 0.5]
    - box: [-9.1, -7.3, 1, 1]
    - circle: [11.4, -7.5, 0.5]
    - box: [-0.7, 7.0, 1, 1]
    - circle: [7.3, -3.1, 0.5]
    - box: [-3.1, 4.4, 1, 1]
    - circle: [4.8, 11.2, 0.5]
    - box: [-5.2, -4.9, 1, 1]
    - circle: [-7.2, -2.2, 0.5]
    - box: [2.8, -13.8, 1, 1]
    - circle: [-15.9, -11.1, 0.5]
    - box: [14.3, -2.6, 1, 1]
    - circle: [-0.5, 3.0, 0.5]
    - box: [4.2, 5.1, 1, 1]
    - circle: [-8.7, -10.9, 0.5]
    - box: [10.7, 11.2, 1, 1]
    - circle: [3.1, -2.2, 0.5]
    - box: [-7.1, -15.6, 1, 1]
    - circle: [8.9, -9.5, 0.5]
    - box: [-3.6, -11.7, 1, 1]
    - circle: [-16.0, -15.2, 0.5]
    - box: [-8.7, -4.5, 1, 1]
    - circle: [-5.0, 1.8, 0.5]
    - box: [-14.0, -8.7, 1, 1]
    - circle: [14.3, 11.5, 0.5]
    - box: [9.2, 4.4, 1, 1]
    - circle: [-1.5, -5.4, 0.5]
    - box: [2.9, 1.2, 1, 1]
    - circle: [-13.6, -12.3, 0.5]
    - box: [11.5, 3.0, 1, 1]
    - circle: [10.5, -0.3, 0.5]
    - box: [6.1, 0.5, 1, 1]
    - circle: [-11.8, -6.4, 0.5]
    - box: [4.9, -5.0, 1, 1]
    - circle: [17.4, -0.3, 0.5]
    - box: [-13.3, -14.9, 1, 1]
    - circle: [1.8, 6.4, 0.5]
