"""Decodes a channel's messages by the definition that their bag stores, into today's types."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import zstandard
from rosbags.interfaces import Nodetype
from rosbags.interfaces.typing import FieldDesc
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from baxter_drl.bags import layout
from baxter_drl.bags.contents import Message
from baxter_drl.bags.storage.records import MAX_RECORD_BYTES, Channel
from baxter_drl.errors import UserError

_MAX_DEFINITION_LENGTH = 100_000  # characters
_NUMPY_TYPES = {"byte": "uint8", "char": "uint8"}  # where ROS's name is not NumPy's
_ERRORS = (
    *(SerdeError, TypesysError, zstandard.ZstdError, SyntaxError, NameError, RecursionError),
    *(AssertionError, AttributeError, KeyError, TypeError, ValueError),
)


def normalize_type_name(name: str) -> str:
    """Return ROS 2's form, `package/msg/Type`, also for ROS 1's `package/Type`."""
    return re.sub(r"^(\w+)/(\w+)$", r"\1/msg/\2", name)


class MessageDecoder:
    """A stored field that today's type lacks is dropped. One that the bag lacks is zero."""

    def __init__(self, channel: Channel, source: str, add_note: Callable[[str], None]) -> None:
        """`source` names the bag, and `add_note` is told of each field that it lacks."""
        self._channel = channel
        self._source = source
        self._add_note = add_note
        self._type_name = normalize_type_name(channel.message_type)
        self._current_store = layout.load_typestore()
        try:
            self._store = _load_definition(self._type_name, channel.definition)
        except _ERRORS as error:
            raise UserError(
                f"{source}: the stored definition of {self._type_name} cannot be read"
            ) from error
        self._is_current = all(
            self._current_store.fielddefs.get(name, ([], None))[1] == fields
            for name, (_, fields) in self._store.fielddefs.items()
        )

    def decode_message(self, data: bytes) -> Message:
        """Return the message in `data`, which rosbag2 may have compressed."""
        channel, store = self._channel, self._store
        try:
            if channel.encoding == "ros1":
                message = store.deserialize_ros1(data, self._type_name)
            else:
                message = store.deserialize_cdr(_decompress_message(data), self._type_name)
            return message if self._is_current else self._convert_message(message, self._type_name)
        except _ERRORS as error:
            raise UserError(
                f"{self._source}: a message on {channel.topic} is no valid {self._type_name}"
            ) from error

    def _convert_message(self, stored: Message | None, type_name: str) -> Message:
        """Return `stored` as today's `type_name`, or that type's zero value for None."""
        values = []
        for name, description in self._current_store.fielddefs[type_name][1]:
            # ROS 1's CameraInfo has K, D, R and P in upper case.
            value = getattr(stored, name, getattr(stored, name.upper(), None))
            if value is None and stored is not None:
                self._add_note(
                    f"{self._source}: {type_name} has no field '{name}', which is read as zero"
                )
            values.append(self._convert_value(value, description))
        return self._current_store.types[type_name](*values)

    def _convert_value(self, value: Any, description: FieldDesc) -> Any:
        if description[0] == Nodetype.NAME:
            return self._convert_message(value, description[1])
        if description[0] == Nodetype.BASE:
            base_type = description[1][0]
            if base_type == "string":
                return "" if value is None else str(value)
            return np.array(value or 0, _NUMPY_TYPES.get(base_type, base_type)).item()
        element, length = description[1]
        is_fixed = description[0] == Nodetype.ARRAY
        if is_fixed and value is not None and len(value) != length:
            raise ValueError(f"an array has {len(value)} elements, not {length}")
        missing_count = length if is_fixed else 0
        if element[0] == Nodetype.BASE and element[1][0] != "string":
            dtype = _NUMPY_TYPES.get(element[1][0], element[1][0])
            return np.zeros(missing_count, dtype) if value is None else np.asarray(value, dtype)
        items = [None] * missing_count if value is None else value
        return [self._convert_value(item, element) for item in items]


@functools.lru_cache(256)
def _load_definition(type_name: str, definition: str) -> Typestore:
    """Return the types in `definition`. ROS 2 Humble stores none, and gets today's."""
    if not definition:
        return layout.load_typestore()
    if len(definition) > _MAX_DEFINITION_LENGTH:
        raise ValueError(f"the definition has {len(definition)} characters")
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, type_name))
    return store


def _decompress_message(data: bytes) -> bytes:
    if not data.startswith(zstandard.FRAME_HEADER):  # CDR starts with a zero
        return data
    return zstandard.ZstdDecompressor().stream_reader(data).read(MAX_RECORD_BYTES)
