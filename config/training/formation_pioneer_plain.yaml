# Jiang et al.'s plain imitation: their image, expert and 110,160 demonstrations. It makes 35 passes
# over them at a falling rate, where the paper makes 500 at 1e-4.
version: 1
task: formation
model: pioneer
lidar: {rate: 20, range_max: 7.5}
image: plain
speed: 0.7
spacings: [1, 1.5, 2]
radius: 3
gain: 0.3
runs: 153
seconds: 12
keep_every: 1
rounds: 1
updates: 30000
