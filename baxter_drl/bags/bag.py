"""A bag of ours, of `ros2 bag record` or of ROS 1, as decoded messages in time order."""

import contextlib
import functools
import json
import sys
from collections.abc import Collection, Generator, Iterator
from pathlib import Path
from typing import Any

from baxter_drl.bags import layout
from baxter_drl.bags.contents import Message
from baxter_drl.bags.decoding import MessageDecoder, normalize_type_name
from baxter_drl.bags.storage import files
from baxter_drl.bags.storage.records import Channel, FileIndex, RawMessage, merge_by_time
from baxter_drl.config.loading import parse_stored_config
from baxter_drl.config.task import Task
from baxter_drl.config.trust import sanitize_stored_task
from baxter_drl.errors import UserError
from baxter_drl.robot import conventions

_CAMERA_ROLES = (*layout.IMAGES, *layout.INFOS)
_OWN_ROLES = (*_CAMERA_ROLES, layout.JOINTS, layout.EPISODE)
_ROBOT_ROLES = (*_CAMERA_ROLES, conventions.JOINT_STATES, *layout.GRIPPERS)


class Bag:
    """Raises `UserError` if the bag at `path` cannot give observations."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self.notes: list[str] = []  # on what is missing; each is also printed once
        self.about: dict[str, Any] = {}  # the JSON of its `about` topic
        self.is_ours = False  # whether `recorder` wrote it
        self._indices = {file: _read_index(file) for file in files.list_storage_files(self.path)}
        if not self._indices:
            raise UserError(f"{path} is no bag: {files.BAG_REMEDY}")
        channels = [channel for index in self._indices.values() for channel in index.channels]
        if not channels:
            raise UserError(f"{path} is damaged or empty: it holds no message")
        self._decoders: dict[Channel, MessageDecoder] = {}
        self._roles = self._assign_roles(channels)  # by channel
        self._read_about()
        required_roles = _OWN_ROLES if self.is_ours else _ROBOT_ROLES
        if missing := [f"/{role}" for role in required_roles if not self.has_role(role)]:
            raise UserError(f"{path} lacks {', '.join(missing)}: record it again with that")
        if self.path.is_dir() and not (self.path / "metadata.yaml").exists():
            self.add_note(f"{path} has no metadata.yaml: its files are read without it")

    def load_task(self) -> Task | None:
        """Return the recorded task after `sanitize_stored_task`, or None if the bag has none."""
        if not self.about:
            return None
        return sanitize_stored_task(parse_stored_config(self.about["config"], str(self.path)).task)

    def has_role(self, role: str) -> bool:
        """Return whether the bag has a message for `role`, a key of `layout.TYPES`."""
        return role in self._roles.values()

    def read_messages(
        self, roles: Collection[str] = layout.TYPES
    ) -> Generator[tuple[str, int, Message], None, None]:
        """Yield the role, the log time in ns and the content of each message for `roles`."""
        topics = {channel.topic for channel, role in self._roles.items() if role in roles}
        streams = (
            (index.start_time, functools.partial(self._read_file, file, topics))
            for file, index in self._indices.items()
        )
        for channel, log_time, data in merge_by_time(streams):
            if channel in self._roles:
                yield self._roles[channel], log_time, self._decode_message(channel, data)

    def add_note(self, note: str) -> None:
        """Tell the user once what the bag leaves out."""
        if note not in self.notes:
            self.notes.append(note)
            print(note, file=sys.stderr)

    def _assign_roles(self, channels: list[Channel]) -> dict[Channel, str]:
        roles = {}
        for channel in channels:
            role = layout.find_role(channel.topic)
            has_type = role and normalize_type_name(channel.message_type) == layout.TYPES[role]
            if role and has_type and f"/{layout.FULL_SIZE}" not in channel.topic:
                roles[channel] = role
        # Compressed images serve only where the bag has no raw ones.
        replacements = {
            role + layout.COMPRESSED: role for role in layout.IMAGES if role not in roles.values()
        }
        roles = {channel: replacements.get(role, role) for channel, role in roles.items()}
        topics: dict[str, str] = {}
        for channel in sorted(roles, key=lambda channel: channel.topic):
            role = roles[channel]
            if topics.setdefault(role, channel.topic) == channel.topic:
                continue
            both = f"{self.path} has both {topics[role]} and {channel.topic}"
            if role in _ROBOT_ROLES:
                raise UserError(f"{both}: keep one with ros2 bag convert")
            self.add_note(f"{both}: only the first is read")
            del roles[channel]
        return {key: role for key, role in roles.items() if not role.endswith(layout.COMPRESSED)}

    def _read_about(self) -> None:
        if not self.has_role(layout.ABOUT):
            return
        with contextlib.closing(self.read_messages([layout.ABOUT])) as messages:
            text = next((message.data for _, _, message in messages), "")
        try:
            about = json.loads(text)
            version, _ = about.get("format"), about["config"]
        except (ValueError, KeyError, AttributeError):
            return  # another program's topic of that name
        if version not in (None, layout.FORMAT):
            raise UserError(f"{self.path} has format {version}: update baxter_drl")
        self.about = about
        self.is_ours = version is not None

    def _read_file(self, file: Path, topics: Collection[str]) -> Iterator[RawMessage]:
        index = self._indices[file]
        is_damaged, end_time = index.is_damaged, index.start_time
        try:
            for message in files.read_messages(file, topics):
                end_time = message.log_time
                yield message
        except files.DamagedFileError:
            is_damaged = True
        if is_damaged:
            seconds = (end_time - index.start_time) / 1e9
            self.add_note(f"{file} is cut short or damaged: it is read up to {seconds:.1f} s")

    def _decode_message(self, channel: Channel, data: bytes) -> Message:
        if channel not in self._decoders:
            self._decoders[channel] = MessageDecoder(channel, str(self.path), self.add_note)
        return self._decoders[channel].decode_message(data)


def _read_index(file: Path) -> FileIndex:
    try:
        return files.read_index(file)
    except files.DamagedFileError:
        return FileIndex(set(), start_time=0, is_damaged=True)
