"""A scenario in Gazebo: its SDF, its topics, and a server to run them."""
