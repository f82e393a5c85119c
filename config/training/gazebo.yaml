# For --backend gazebo, where steps are dear: a short run that learns much from each.
version: 1
families: [clutter]
steps: 400
updates_per_step: 10
warm_up: 300
validate_every: 100
actor_rate: 5.0e-4
