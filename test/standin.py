"""Stand-in TurtleBot3 bases: real ROS 2, in real time, with the hardware's quirks.

Run as `standin.py WORLD BOARD TYPE ROBOT...`. The board is a file that every stand-in and the test
map into memory: it holds the truth, and switches for faults. So robots in other processes, and in
other network namespaces, share one world.
"""

import array
import math
import sys
import time

import numpy as np

BOARD = np.dtype(
    [
        (name, float)
        for name in (
            *("x", "y", "yaw", "v", "w", "command_v", "command_w"),
            *("commands", "zeroed_at", "least_clearance", "alive"),
            *("no_scan", "no_odom", "empty_scan", "wild_odom", "reset_odom", "clock", "voltage"),
            *("odom_scale", "mocap", "carried"),
        )
    ]
)
# Per robot in turn: the beams of successive scans, the rate, no return, and the declared ranges.
LIDARS = [
    ((360,), 5, 0.0, (0.12, 3.5)),
    ((246, 248, 247), 7, math.nan, (0.0, 100.0)),
    ((401, 399, 400), 10, math.nan, (0.1, 100.0)),
    ((360,), 5, math.inf, (0.12, 3.5)),
]
DT = 0.025


class Base:
    def __init__(self, scenario, k, board, stamped):
        import rclpy
        from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
        from nav_msgs.msg import Odometry
        from rclpy.qos import qos_profile_sensor_data
        from sensor_msgs.msg import BatteryState, LaserScan

        from covey.ros.inbox import Inbox

        self.k, self.row, name = k, board[k], scenario.names[k]
        self.node = node = rclpy.create_node("turtlebot3_node", namespace=name)
        self.inbox = Inbox(node)
        self.inbox.subscribe(TwistStamped if stamped else Twist, "cmd_vel", self.command, 10)
        self.odom = node.create_publisher(Odometry, "odom", 10)
        self.scan = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        self.battery = node.create_publisher(BatteryState, "battery_state", 10)
        if self.row["mocap"]:
            self.mocap = node.create_publisher(PoseStamped, f"/mocap/{name}", 10)
        self.reading, self.last = (0.03, 0.29, 1.44), scenario.file.robots[k].start
        self.scans, self.scan_due = 0, 0

    def command(self, message):
        """Like the real base, keep it for ever."""
        twist, row = getattr(message, "twist", message), self.row
        if (row["command_v"] or row["command_w"]) and not (twist.linear.x or twist.angular.z):
            row["zeroed_at"] = time.monotonic()
        row["command_v"], row["command_w"] = twist.linear.x, twist.angular.z
        row["commands"] += 1

    def stamped(self, publisher, **fields):
        message = publisher.msg_type(**fields)
        message.header.stamp.sec = int(time.time() + self.row["clock"])
        return message

    def publish_odometry(self):
        from covey.onboard.frame import compose, invert
        from covey.ros.messages import set_pose

        row = self.row
        pose = row["x"], row["y"], row["yaw"]
        x, y, yaw = (0, 0, 0) if row["carried"] else compose(invert(self.last), pose)
        self.reading = compose(self.reading, (x * (1 + row["odom_scale"]), y, yaw))
        self.reading = (0, 0, 0) if row["reset_odom"] else self.reading
        odometry = self.stamped(self.odom)  # and it reports no speed while moving
        set_pose(odometry.pose.pose, *((1705, 0, 0) if row["wild_odom"] else self.reading))
        self.last, row["reset_odom"], row["wild_odom"] = pose, 0, 0
        if not row["no_odom"]:
            self.odom.publish(odometry)
        if row["mocap"]:
            fix = self.stamped(self.mocap)
            set_pose(fix.pose, *pose)
            self.mocap.publish(fix)
        self.battery.publish(self.stamped(self.battery, voltage=row["voltage"], percentage=28.0))

    def publish_scan(self, fine):
        counts, rate, no_return, (least, most) = LIDARS[self.k % 4]
        if time.monotonic() < self.scan_due or self.row["no_scan"]:
            return
        self.scans, self.scan_due = self.scans + 1, time.monotonic() + 1 / rate - DT / 2
        count, first = counts[self.scans % len(counts)], 0.1 * (self.scans % 4) * (rate == 7)
        angles = first + np.arange(count) * math.tau / count
        ranges = fine[np.rint(angles / math.tau * len(fine)).astype(int) % len(fine)]
        ranges = np.where(ranges > 0, ranges, no_return)[: 0 if self.row["empty_scan"] else count]
        scan = self.stamped(self.scan, angle_min=first, angle_max=first + math.tau)
        scan.angle_increment, scan.range_min, scan.range_max = math.tau / count, least, most
        scan.ranges = array.array("f", ranges)
        self.scan.publish(scan)


def main(world, board_path, kind, *names):
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from covey.scenario.fleet import load_scenario
    from covey.scenario.schema import Faults, Lidar
    from covey.scenario.world import build_world
    from covey.sim.simulator import Simulator

    scenario, board = load_scenario(world), np.memmap(board_path, BOARD, "r+").view(np.ndarray)
    count, lidar = len(scenario.names), Lidar(beams=1440, rate=1 / DT, dropout=0.05)
    simulator = Simulator(scenario.robot, lidar, Faults(), 1, count, DT)
    simulator.load(0, build_world(scenario, 0).bodies, scenario.starts, 0)
    simulator.sense()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    mine = [scenario.names.index(name) for name in names]
    bases = [Base(scenario, k, board, kind == "stamped") for k in mine]
    state, began, steps = simulator.bases[0], time.monotonic(), 0
    while True:
        for base in bases:
            base.inbox.deliver()
        theirs = ~np.isin(np.arange(count), mine) | (board["carried"] > 0)
        for key in ("x", "y", "yaw"):
            state[key][theirs] = board[key][theirs]
        commands = np.column_stack([board["command_v"], board["command_w"]]) * ~theirs[:, None]
        due = int((time.monotonic() - began) / DT) - steps
        simulator.step(commands[None], due)
        for base in bases:
            row = base.row
            if not row["carried"]:
                for key in ("x", "y", "yaw", "v", "w"):
                    row[key] = state[key][base.k]
            row["least_clearance"] = min(row["least_clearance"], state["clearance"][base.k])
            row["alive"] = 1
            if (steps + due) // 2 > steps // 2:
                base.publish_odometry()
                base.publish_scan(simulator.ranges[0, base.k])
        steps += due
        time.sleep(max(began + (steps + 1) * DT - time.monotonic(), 0))


if __name__ == "__main__":
    main(*sys.argv[1:])
