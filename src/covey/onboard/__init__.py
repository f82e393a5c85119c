"""What a real robot needs around the tick: its frame, its interlock and its logbook. No ROS."""
