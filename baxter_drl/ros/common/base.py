"""What every node shares: parameters, the time, diagnostics, and the way it starts and ends."""

import contextlib
import functools
import gc
import os
import signal
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import TypeAlias, TypeVar

import rclpy
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions

from baxter_drl.config.loading import Config, load_config
from baxter_drl.errors import UserError, exit_on_user_error
from baxter_drl.processes import die_with_launch, set_realtime_priority
from baxter_drl.robot.constants import SIDES
from baxter_drl.ros.common.messages import convert_from_stamp
from baxter_drl.ros.launch.isolation import (
    get_logging_environment,
    get_namespace_variables,
    normalize_namespace,
)

T = TypeVar("T")
Diagnostics: TypeAlias = tuple[str | None, Mapping[str, object]]  # a problem, and named values
_NEVER_STALE = 2**62  # ns


class BaseNode(Node):  # type: ignore[misc]
    """A node with the parameters `config`, `stepped` and `priority`."""

    def __init__(self, name: str, **options: object) -> None:
        super().__init__(name, **options)
        self.is_finished = False
        self.config_path = self.read_parameter(
            "config", "", "YAML file of the task. Empty for the defaults."
        )
        self.stepped = self.read_parameter(
            "stepped",
            False,
            "The simulator runs in step with the policy, and its stamps are the time.",
        )
        self.priority = self.read_parameter(
            "priority", 0, "Real-time priority up to 99, if the user may have it. 0 for none."
        )
        if self.priority not in range(100):
            raise UserError(f"priority is {self.priority}: choose 0 to 99")
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_steady_timer(1.0, self._publish_diagnostics)

    def read_parameter(self, name: str, default: T, description: str) -> T:
        """Declare a read-only parameter, and return its value."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return self.declare_parameter(name, default, descriptor).value

    def load_configuration(self) -> Config:
        """Return the configuration that the parameter `config` names."""
        return load_config(self.config_path)

    def create_steady_timer(self, seconds: float, callback: Callable[[], object]) -> None:
        """Add a timer on the steady clock. One on ROS time stalls if that freezes or jumps."""
        self.create_timer(seconds, callback, clock=self._steady_clock)

    def create_sided_publishers(
        self, message_type: type, topic: str, qos: QoSProfile | int = 1
    ) -> list[Publisher]:
        """Return the left and the right publisher of a `topic` in which {} stands for the side."""
        return [self.create_publisher(message_type, topic.format(side), qos) for side in SIDES]

    def schedule_coroutine(self, coroutine: Callable[[], Awaitable[None]]) -> None:
        """Run `coroutine` once the node spins. An exception in it ends the node."""
        start_task = functools.cache(lambda: self.executor.create_task(coroutine()))
        self.create_steady_timer(0.1, lambda: start_task().done() and start_task().result())

    def get_receive_time(self, stamp: Time | None = None) -> int:
        """Return the time in ns at which a message with `stamp` counts as received.

        A robot's clock may be far off, so its stamps are ignored. In step, a message without a
        stamp is never stale.
        """
        if not self.stepped:
            return time.monotonic_ns()
        return _NEVER_STALE if stamp is None else convert_from_stamp(stamp)

    def get_diagnostics(self) -> Diagnostics:
        """Return the present problem or None, and the values for /diagnostics."""
        return None, {}

    def close(self) -> None:
        """Called once, when the node ends for any reason."""

    def _publish_diagnostics(self) -> None:
        problem, values = self.get_diagnostics()
        values = {**values, "priority": os.sched_getparam(0).sched_priority}
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if problem else DiagnosticStatus.OK,
            name=self.get_fully_qualified_name(),
            message=problem or "ok",
            hardware_id="baxter",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


@contextlib.contextmanager
def create_client_node(name: str, namespace: str) -> Iterator[BaseNode]:
    """Yield a node in `namespace`, for a command that connects to a running graph."""
    namespace = normalize_namespace(namespace)
    os.environ.update(get_namespace_variables(namespace))
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = BaseNode(f"{name}_{os.getpid()}", namespace=namespace)
        yield node
        node.destroy_node()
    finally:
        rclpy.shutdown()


def run_node(
    name: str, create_node: Callable[[], BaseNode], executor_type: type[Executor] = EventsExecutor
) -> None:
    """Run a node until it has finished, or until SIGINT, SIGTERM or SIGHUP.

    rclpy's default executor would take three times the processor time of this one.
    """
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    die_with_launch()
    with exit_on_user_error(name):
        os.environ.update(get_logging_environment())
        # rclpy's own handlers would shut ROS down before the guard could brake.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        try:
            node, executor = create_node(), executor_type()
            executor.add_node(node)
            gc.freeze()  # or each full collection would walk every imported library
            if node.priority:
                set_realtime_priority(node.priority)
            try:
                while not signals and not node.is_finished:
                    executor.spin_once(0.1)
            finally:
                node.close()
                node.destroy_node()
        finally:
            rclpy.shutdown()
            # A launch may repeat a Ctrl-C, which would end the exiting interpreter as a failure.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
