"""Converts serialised messages between ROS 1 and CDR. A type is named `package/msg/Type`."""

import functools

from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from baxter_drl.files import get_resource_path

_IMAGE_TYPE = "sensor_msgs/msg/Image"
_EMPTY_ARRAY = bytes(4)  # its length


def get_service_types(service_type: str) -> tuple[str, str]:
    """Return the message types of the request and the response of `package/srv/Type`."""
    name = service_type.replace("/srv/", "/msg/")
    return f"{name}Request", f"{name}Response"


def get_ros1_name(type_name: str) -> str:
    """Return `package/Type`."""
    package, _, name = type_name.split("/")
    return f"{package}/{name}"


@functools.cache
def describe_type(type_name: str) -> dict[str, str]:
    """Return the fields of a connection header that identify `type_name`."""
    definition, md5sum = _load_typestore(Stores.ROS1_NOETIC).generate_msgdef(type_name)
    return {"type": get_ros1_name(type_name), "md5sum": md5sum, "message_definition": definition}


def convert_to_cdr(data: bytes | memoryview, type_name: str) -> bytes:
    """Return the CDR form of the ROS 1 `data`. Raises `SerdeError` if it is no `type_name`."""
    store = _load_typestore(Stores.ROS2_JAZZY)
    if type_name != _IMAGE_TYPE:
        return bytes(store.ros1_to_cdr(data, type_name))
    # The pixels come last, and are the same in both forms. This way they are copied only once.
    image = _load_typestore(Stores.ROS1_NOETIC).deserialize_ros1(data, type_name)
    start = len(data) - len(image.data) - len(_EMPTY_ARRAY)  # type: ignore[attr-defined]
    fields = store.ros1_to_cdr(bytes(data[:start]) + _EMPTY_ARRAY, type_name)
    return b"".join([fields[: -len(_EMPTY_ARRAY)], data[start:]])


def convert_to_ros1(data: bytes, type_name: str) -> memoryview:
    """Return the ROS 1 form of the CDR `data`."""
    return _load_typestore(Stores.ROS2_JAZZY).cdr_to_ros1(data, type_name)


def load_converter(type_name: str) -> None:
    """Generate the code for `type_name` now, as that would delay its first message."""
    describe_type(type_name)
    for distribution in (Stores.ROS1_NOETIC, Stores.ROS2_JAZZY):
        _load_typestore(distribution).get_msgdef(type_name)


@functools.cache
def _load_typestore(distribution: Stores) -> Typestore:
    types: Typesdict = {}
    for path in get_resource_path("interfaces/baxter_core_msgs").glob("*/*"):
        name, text = f"baxter_core_msgs/{path.parent.name}/{path.stem}", path.read_text()
        if distribution is Stores.ROS1_NOETIC:  # the MD5 sum covers these spellings
            text = text.replace("is_input_only", "isInputOnly").replace('"', "")
        names = get_service_types(name) if path.suffix == ".srv" else (name,)
        for type_name, definition in zip(names, text.split("---"), strict=True):
            types |= get_types_from_msg(definition, type_name)
    store = get_typestore(distribution)
    store.register(types)
    return store
