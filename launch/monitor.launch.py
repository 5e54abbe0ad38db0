"""Opens rviz on a running graph."""

from baxter_drl.launching.ros import describe


def generate_launch_description():
    return describe("monitor")
