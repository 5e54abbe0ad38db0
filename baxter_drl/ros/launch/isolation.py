"""Sets up DDS, and keeps a simulation away from robots and from other simulations."""

import contextlib
import errno
import hashlib
import itertools
import os
import re
import socket
from collections.abc import Iterator, Mapping

from baxter_drl.directories import create_writable_directory
from baxter_drl.errors import UserError
from baxter_drl.files import get_resource_path

_PROFILE, _SEGMENT = "FASTRTPS_DEFAULT_PROFILES_FILE", "BAXTER_DRL_SEGMENT_BYTES"
_PORT_OFFSET = "BAXTER_DRL_PORT_OFFSET"
_MAX_DOMAIN_ID = 232  # the UDP ports of a higher one exceed 65535
_MIDDLEWARE_PREFIXES = ("ROS_", "ROS2_", "RMW_", "RCL_", "RCUTILS_", "FASTDDS_", "FASTRTPS_")
_INSTALLATION_VARIABLES = ("ROS_DISTRO", "ROS_VERSION", "ROS_PYTHON_VERSION", "ROS_HOME")


def _read_domain_id() -> int | None:
    """Return None if ROS_DOMAIN_ID is invalid."""
    text = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    return int(text) if text.isdecimal() and int(text) <= _MAX_DOMAIN_ID else None


def get_logging_environment() -> dict[str, str]:
    """Return a writable ROS_LOG_DIR, without which no node starts. It is ROS's own if possible."""
    ros_home = os.environ.get("ROS_HOME") or "~/.ros"
    preferred_path = os.environ.get("ROS_LOG_DIR") or f"{ros_home}/log"
    return {"ROS_LOG_DIR": str(create_writable_directory(preferred_path, "ros_log"))}


def get_simulation_variables() -> dict[str, str]:
    """Return the variables that keep a graph on this machine, whatever the inherited ones say.

    Of the inherited middleware settings, only a valid ROS_DOMAIN_ID stays. The others become
    empty, which ROS and Fast DDS read as unset: `ros2 launch` can only add variables.
    """
    cleared_variables = {
        name: ""
        for name in os.environ
        if name.startswith(_MIDDLEWARE_PREFIXES) and name not in _INSTALLATION_VARIABLES
    }
    return {
        **cleared_variables,
        **get_logging_environment(),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": str(_read_domain_id() or 0),
        "SKIP_DEFAULT_XML_FILE": "1",  # a profile in the working directory
        **get_transport_variables(sends_images=True, receives_images=True),
    }


def get_transport_variables(sends_images: bool, receives_images: bool) -> dict[str, str]:
    """Return the variables that select a node's Fast DDS profile. The flags mean large images."""
    name = "images" if receives_images else "udp"
    return {
        _PROFILE: str(get_resource_path(f"config/fastdds_{name}.xml")),
        _SEGMENT: str(2**24 if sends_images else 2**22),
        _PORT_OFFSET: str(11 + 2 * (os.getpid() % 30)),
    }


def has_own_profile(variables: Mapping[str, str]) -> bool:
    """Return whether a namespace's `variables` select a profile of this package."""
    return _PROFILE in variables


def normalize_namespace(namespace: str) -> str:
    """Return `namespace` with a leading slash and no trailing one. Raises if it is invalid."""
    normalized = "/" + namespace.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", normalized, re.ASCII):
        raise UserError(f"'{normalized}' is no namespace: use letters, digits, _ and /")
    return normalized


def is_replay(namespace: str) -> bool:
    """Return whether the nodes in `namespace` replay a bag, and so command nothing."""
    return namespace.split("/")[1] == "replay"


def is_isolated(namespace: str) -> bool:
    """Return whether the nodes in `namespace` cannot reach a robot's topics."""
    return namespace.split("/")[1] == "sim" or is_replay(namespace)


def get_namespace_variables(namespace: str) -> dict[str, str]:
    """Return the variables for a node in `namespace`. Behind a bridge, the user's settings stay."""
    if is_isolated(namespace) or _is_claimed(f"link{namespace}"):
        return get_simulation_variables()
    if _read_domain_id() is None:
        raise UserError(
            f"ROS_DOMAIN_ID is {os.environ['ROS_DOMAIN_ID']!r}:"
            f" set it to the bridge's domain, from 0 to {_MAX_DOMAIN_ID}"
        )
    # A bridge may come with a profile of its own, which then stays.
    transport = get_transport_variables(sends_images=False, receives_images=True)
    has_users_profile = os.environ.get(_PROFILE, "") not in ("", transport[_PROFILE])
    return get_logging_environment() | ({} if has_users_profile else transport)


@contextlib.contextmanager
def claim_namespace(first: str) -> Iterator[str]:
    """Claim `first`, or `first`/n2 and so on if that is taken. The claim ends with the process."""
    for number in itertools.count(1):
        with _claim_name(f"{first}/{number}") as is_claimed:
            if is_claimed:
                yield first if number == 1 else f"{first}/n{number}"
                return


def is_robot_claimed(namespace: str) -> bool:
    """Return whether a launch or a command on this machine runs nodes for that robot."""
    return _is_claimed(f"robot{namespace}")


@contextlib.contextmanager
def claim_robot(namespace: str, is_linked: bool) -> Iterator[str]:
    """Claim the robot in `namespace`. With `is_linked`, its DDS traffic stays on this machine."""
    if is_isolated(namespace):
        raise UserError(f"the namespace {namespace} is for simulations: choose another for a robot")
    with contextlib.ExitStack() as stack:
        if not stack.enter_context(_claim_name(f"robot{namespace}")):
            raise UserError(
                f"a launch or a command already runs for the robot in {namespace}:"
                " end it, or give another robot its own namespace"
            )
        if is_linked:
            stack.enter_context(_claim_name(f"link{namespace}"))
        yield namespace


def _get_claim_address(name: str) -> str:
    return f"\0baxter_drl/{_read_domain_id() or 0}/{hashlib.sha256(name.encode()).hexdigest()}"


@contextlib.contextmanager
def _claim_name(name: str) -> Iterator[bool]:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as lock:
        try:
            lock.bind(_get_claim_address(name))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
        yield bool(lock.getsockname())


def _is_claimed(name: str) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex(_get_claim_address(name)) == 0
