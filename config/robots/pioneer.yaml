# Pioneer 3-DX, with the wheel separation and the 0.7 m/s limit of Jiang et al.'s experiments.
# A teammate's lidar sees its whole body, here as a disc.
version: 1
back: -0.26
front: 0.195
side: 0.15
wheel_side: 0.19
wheel_radius: 0.0975
wheel_separation: 0.331
wheel_speed: 0.7
acceleration: 2.0
max_speed: 0.7
max_turn: 4.23
command_step: 0.001
lidar_offset: -0.03
lidar_height: 0.2
turret_radius: 0.19
