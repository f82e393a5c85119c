# The improved learned law, in Jiang et al.'s set-up. See docs/laws.md.
version: 1
task: formation
model: pioneer
lidar: {rate: 20, range_max: 7.5}
speed: 0.7
spacings: [1, 1.5, 2]
radius: 3
gain: 1.0
seconds: 10
keep_every: 3
rounds: 4
updates: 2500
