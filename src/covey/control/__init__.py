"""What one robot computes. Nothing here has a clock, a file, ROS or torch."""
