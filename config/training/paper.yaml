# Liu et al.'s task, reward, networks, rates and exploration. See docs/papers.md.
version: 1
task: paper
scenarios: [paper_arena]
learners: 4
consensus: {graph: ring, weight: 0.25, every: 5}
worlds: 1
robots: 1
steps: 500000
updates_per_step: 0.2
warm_up: 512
validate_every: 5000
actor: [500, 500, 500]
critic_state: [500, 250]
critic_action: [500, 250]
critic: [500]
max_turn: 1.0
actor_rate: 1.0e-4
critic_rate: 1.0e-4
final_rate: 1
actor_delay: 1
saturation_penalty: 0
discount: 0.9
return_steps: 1
target_rate: 0.01
batch: 512
replay: 10000
mirror: false
exploration: 0.2
