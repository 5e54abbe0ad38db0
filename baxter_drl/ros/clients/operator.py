"""The operator's side of the runner's and the stand-in's services."""

import signal
import time
from typing import Any

import rclpy
from baxter_drl_msgs.srv import Fault
from rclpy.client import Client
from rclpy.task import Future
from std_srvs.srv import SetBool, Trigger

from baxter_drl.errors import UserError
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, create_client_node
from baxter_drl.ros.common.episodes import STARTING_UP

_SERVICE_TIMEOUT = 5.0  # s
_STARTUP_TIMEOUT = 30.0  # s


def send_operator_command(node: BaseNode, command: str, is_starting: bool = False) -> str:
    """Return the runner's message once `command` has ended. A signal stops the robot first.

    With `is_starting`, the runner has only just been started, and is awaited.
    """
    stop = node.create_client(Trigger, topics.OPERATOR.format("stop"))
    if command in ("assembled", "failed"):
        client = node.create_client(SetBool, topics.OPERATOR.format("verdict"))
        request = SetBool.Request(data=command == "assembled")
    else:
        client = node.create_client(Trigger, topics.OPERATOR.format(command))
        request = Trigger.Request()
    timeout = _STARTUP_TIMEOUT if is_starting else _SERVICE_TIMEOUT
    deadline = time.monotonic() + timeout
    if not (client.wait_for_service(timeout) and stop.wait_for_service(timeout)):
        raise UserError(
            f"no runner answers in the namespace {node.get_namespace()}:"
            " launch real_robot_policy, and for the stand-in add --namespace /sim"
        )
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    reply = _call_interruptibly(node, client, request, stop)
    while STARTING_UP in reply.message and time.monotonic() < deadline:
        time.sleep(0.1)
        reply = _call_interruptibly(node, client, request, stop)
    return _get_checked_message(reply)


def _call_interruptibly(node: BaseNode, client: Client, request: object, stop: Client) -> Any:
    future = None
    try:
        future = client.call_async(request)
        return _wait_for_reply(node, client, future)
    except KeyboardInterrupt:
        # The stop may overtake the command, so it is repeated until the command has ended.
        deadline = time.monotonic() + _SERVICE_TIMEOUT
        _call_service(node, stop, Trigger.Request())
        while future and not future.done() and time.monotonic() < deadline:
            _call_service(node, stop, Trigger.Request())
        raise


def inject_fault(name: str, namespace: str) -> str:
    """Start the stand-in's fault `name`, and return its description."""
    with create_client_node("operator", namespace) as node:
        client = node.create_client(Fault, topics.FAULT)
        if not client.wait_for_service(_SERVICE_TIMEOUT):
            raise UserError(
                f"no stand-in answers in the namespace {node.get_namespace()}:"
                " launch real_robot_policy stand_in:=true"
            )
        return _get_checked_message(_call_service(node, client, Fault.Request(name=name)))


def _get_checked_message(reply: Trigger.Response) -> str:
    if not reply.success:
        raise UserError(reply.message)
    return str(reply.message)


def _call_service(node: BaseNode, client: Client, request: object) -> Any:
    return _wait_for_reply(node, client, client.call_async(request))


def _wait_for_reply(node: BaseNode, client: Client, reply: Future) -> Any:
    while not reply.done():
        rclpy.spin_once(node, timeout_sec=0.05)
        if not reply.done() and not client.service_is_ready():
            raise UserError(f"{client.srv_name} has gone: see the launch's output")
    return reply.result()
