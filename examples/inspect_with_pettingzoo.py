"""Random actions in the inspection environment: python examples/inspect_with_pettingzoo.py."""

from covey.envs.inspection import parallel_env

env = parallel_env()
observations, infos = env.reset(seed=0)
while env.agents:
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}
    observations, rewards, terminated, truncated, infos = env.step(actions)
print(f"coverage: {infos['wheeled_0']['coverage']:.0%}")
