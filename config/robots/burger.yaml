# TurtleBot3 Burger. Figures from ROBOTIS's URDF, OpenCR firmware and Gazebo model.
version: 1
back: -0.102
front: 0.038
side: 0.07
wheel_side: 0.089
wheel_radius: 0.033
wheel_separation: 0.16
wheel_speed: 0.21
acceleration: 1.0
max_speed: 0.21
max_turn: 2.6
command_step: 0.01
lidar_offset: -0.032
lidar_height: 0.182
turret_radius: 0.05
