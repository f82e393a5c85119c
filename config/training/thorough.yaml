# Longer, and with more robots to a world: for whole fleets under the paper's stack.
version: 1
learners: 1
worlds: 32
robots: 6
steps: 20000
updates_per_step: 4
warm_up: 5000
validate_every: 1000
critic: [256, 256, 256]
actor_rate: 2.0e-4
critic_rate: 6.0e-4
final_rate: 0.1
actor_delay: 2
return_steps: 4
target_rate: 0.01
batch: 256
replay: 1000000
reward: {progress: 4, contact: 6, crowding: 0.5, comfort: 0.16, idling: 0}
