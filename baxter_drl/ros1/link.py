"""Keeps a session with Baxter's master, and says what is wrong with it."""

import contextlib
import functools
import math
import threading
import time
import uuid
from collections.abc import Callable

from baxter_drl.robot import conventions
from baxter_drl.ros1 import messages, tcpros
from baxter_drl.ros1.network import LinkError, Peer
from baxter_drl.ros1.session import Session
from baxter_drl.ros1.subscription import Callback

NAME_PREFIX = "/baxter_drl_"
_POLL_PERIOD = 0.04  # s
_MASTER_TIMEOUT = 0.2  # s; with the period, short enough for a stop within 0.3 s
_CONNECT_BACK_TIMEOUT = 3.0  # s
_BRAKING_TIME = 0.4  # s for which a failed session stays open, to carry the guard's stop
_COMMANDER_TIMEOUT = 2.0  # s after its last command
_SERVICE_TIMEOUT = 8.0  # s
_JOINT_COMMANDS = [f"/{topic}" for topic in conventions.list_sides(conventions.JOINT_COMMAND)]


def create_caller_id() -> str:
    """Return a new name. The master would shut down another node of the same name."""
    return NAME_PREFIX + uuid.uuid4().hex[:12]


class Link:
    """Topics and services have the relative names of `conventions`. Messages are in CDR.

    Both callbacks run in other threads. `on_message` takes a topic and a message. `on_problem`
    takes each change of `problem`, which is empty while the robot can be commanded.
    """

    def __init__(
        self,
        master_uri: str,
        on_message: Callable[[str, bytes], None],
        on_problem: Callable[[str], None],
    ) -> None:
        self._master_uri = master_uri
        self._caller_id = create_caller_id()
        self._on_message = on_message
        self._on_problem = on_problem
        self._session: Session | None = None
        self._commander_name, self._commander_time = "", -math.inf
        self._is_closed = threading.Event()
        for type_name in (*conventions.STATE_TYPES.values(), *conventions.COMMAND_TYPES.values()):
            messages.load_converter(type_name)
        self.problem = ""
        self._set_problem(conventions.LINK_CONNECTING)
        self._thread = threading.Thread(target=self._run_sessions, daemon=True)
        self._thread.start()

    def send_message(self, topic: str, message: bytes) -> None:
        """Send `message` now, or never."""
        if session := self._session:
            session.publications.send_message(f"/{topic}", message)

    def call_service(self, service: str, request: bytes) -> bytes:
        """Return the response. Raises `LinkError` if there is none."""
        if not (session := self._session):
            raise LinkError(self.problem)
        request_type, response_type = messages.get_service_types(conventions.SERVICE_TYPES[service])
        data = messages.convert_to_ros1(request, request_type)
        response = tcpros.call_service(session.master, f"/{service}", data, _SERVICE_TIMEOUT)
        return messages.convert_to_cdr(response, response_type)

    def close(self) -> None:
        """Leave the master. No callback runs afterwards."""
        self._is_closed.set()
        self._thread.join()

    def _set_problem(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self._on_problem(problem)

    def _run_sessions(self) -> None:
        while not self._is_closed.is_set():
            with contextlib.ExitStack() as stack:
                try:
                    session = stack.enter_context(contextlib.closing(self._create_session()))
                    self._session = session
                    session.register_topics()
                    self._supervise_session(session)
                except (LinkError, OSError) as error:
                    self._set_problem(str(error))
                    self._is_closed.wait(_BRAKING_TIME)
                self._session = None

    def _create_session(self) -> Session:
        subscribed_types: dict[str, tuple[str, Callback]] = {
            f"/{topic}": (type_name, functools.partial(self._receive_state, topic))
            for topic, type_name in conventions.STATE_TYPES.items()
        }
        for topic in _JOINT_COMMANDS:
            subscribed_types[topic] = conventions.COMMAND_TYPES[topic[1:]], self._receive_command
        published_types = {f"/{topic}": name for topic, name in conventions.COMMAND_TYPES.items()}
        return Session(Peer(self._master_uri, self._caller_id), published_types, subscribed_types)

    def _supervise_session(self, session: Session) -> None:
        """Return when the link is closed. Raises `LinkError` if the session must be replaced."""
        deadline = time.monotonic() + _CONNECT_BACK_TIMEOUT
        while not self._is_closed.wait(_POLL_PERIOD):
            session.master.call_method("getPid", timeout=_MASTER_TIMEOUT)
            if not (topic := _find_unconnected_topic(session)):
                deadline = -math.inf  # from now on, a lost connection fails at once
                self._set_problem(self._find_commander() or _find_input_problem(session) or "")
            elif deadline == -math.inf:
                raise LinkError(f"the robot's connection to {topic} was lost: check the cable")
            elif time.monotonic() > deadline:
                raise LinkError(_find_input_problem(session) or _explain_silence(session, topic))

    def _receive_state(self, topic: str, message: bytes, _: str) -> None:
        self._on_message(topic, message)

    def _receive_command(self, _: bytes, publisher_name: str) -> None:
        self._commander_name, self._commander_time = publisher_name, time.monotonic()

    def _find_commander(self) -> str | None:
        """Every program that uses Baxter's SDK advertises commands, so only sent ones count."""
        if time.monotonic() - self._commander_time > _COMMANDER_TIMEOUT:
            return None
        return f"a second commander, {self._commander_name}, sends joint commands: stop it"


def _list_robot_nodes(names: list[str]) -> list[str]:
    return [name for name in names if not name.startswith(NAME_PREFIX)]


def _find_unconnected_topic(session: Session) -> str | None:
    for topic in _JOINT_COMMANDS:
        if not _list_robot_nodes(session.publications.list_subscribers(topic)):
            return topic
    return None


def _find_input_problem(session: Session) -> str | None:
    problems = (session.subscriptions[f"/{t}"].find_problem() for t in conventions.STATE_TYPES)
    return next(filter(None, problems), None)


def _explain_silence(session: Session, topic: str) -> str:
    master = session.master
    _, subscribers, _ = master.call_method("getSystemState")
    if not (names := _list_robot_nodes(dict(subscribers).get(topic, []))):
        return f"no node at {master.uri} subscribes to {topic}: wait until the robot has booted"
    return (
        f"the robot's {names[0]} has not connected back to {session.address} in"
        f" {_CONNECT_BACK_TIMEOUT:g} s: let this machine's firewall accept TCP from"
        f" {master.address}, as with 'ufw allow from {master.address}'"
    )
