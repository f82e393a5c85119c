"""The names and qualities of service that several nodes must agree on."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

ORDERS = "/covey/order"
DIAGNOSTICS = "/diagnostics"
PREFIX = "covey: "  # of the name of a status there
# The shared frame. Nothing needs TF: set rviz's fixed frame to this name.
FRAME = "map"

# Best effort hears reliable publishers too, and never stalls behind a lost packet.
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
RECENT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
# A large message loses a fragment too often for best effort. Keeping only the last never blocks.
NEWEST = QoSProfile(depth=1)
BACKLOG = QoSProfile(depth=200)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def is_stop(order: str) -> bool:
    """Return whether an order halts the fleet. Anything but a clear `start` does."""
    return order.strip() != "start"
