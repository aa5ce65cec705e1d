"""A dataclass in a file, from which only what is asked for is read.

Read back, each of its dicts is a `Records` and each of its tuples a `Listing`. They behave as the
originals do, but hold next to nothing: what they have read lately is in `caches.recent`.
"""

import os
import struct
import weakref
from array import array
from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import count, pairwise
from pathlib import Path
from typing import IO, Any, TypeVar, get_args, get_origin, get_type_hints
from zlib import crc32

import msgspec

from lti_app.core.caches import recent

Value = TypeVar("Value")
Place = tuple[int, int]  # where some bytes start and end

KEYS_TO_A_BUCKET = 4
GROWTH = 3  # bytes of memory to a byte of the file
ENDING = struct.Struct("<QI")  # where the head starts, and the checksum of all before the ending
CHUNK = 2**18
ABSENT: Any = object()

_serial = count()


class Unusable(Exception):
    """The file is damaged, or holds another version."""


class _Head(msgspec.Struct):
    version: str
    layout: msgspec.Raw


class _Buckets(msgspec.Struct):
    """A dict, divided by the checksums of its keys."""

    length: int
    order: Place  # of the list of its keys
    bounds: bytes  # an array of offsets


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


class _File:
    """It stays readable after it has been replaced or removed."""

    def __init__(self, path: Path) -> None:
        self.descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self.descriptor)

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self.descriptor, end - start, start)

    def decoded(self, place: Place, kind: Any) -> tuple[Any, int]:
        """The value, and the memory that it takes."""
        return _decoder(kind).decode(self.read(*place)), GROWTH * (place[1] - place[0])


class Records(Mapping[str, Value]):
    __slots__ = ("_bounds", "_file", "_kind", "_length", "_order", "_serial")

    def __init__(self, file: _File, buckets: _Buckets, kind: Any) -> None:
        self._file, self._kind, self._serial = file, kind, next(_serial)
        self._length, self._order = buckets.length, buckets.order
        self._bounds = array("I", buckets.bounds)

    def _find(self, key: object) -> Any:
        return recent.get((self._serial, key), self._read, key)

    def _read(self, key: object) -> tuple[Any, int]:
        if not isinstance(key, str):
            return ABSENT, 0
        number = _bucket_of(key, len(self._bounds) - 1)
        bucket = self._file.read(self._bounds[number], self._bounds[number + 1])
        if (raw := _decoder(dict[str, msgspec.Raw]).decode(bucket).get(key)) is None:
            return ABSENT, len(key)
        return _decoder(self._kind).decode(raw), GROWTH * len(raw)

    def __getitem__(self, key: str) -> Value:
        value: Value = recent.get((self._serial, key), self._read, key)
        if value is ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not ABSENT

    def __len__(self) -> int:
        return self._length

    def _keys(self) -> tuple[str, ...]:
        keys: tuple[str, ...] = recent.get(
            (self._serial,), self._file.decoded, self._order, tuple[str, ...]
        )
        return keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._keys())

    def _whole(self) -> dict[str, Value]:
        return recent.get(self._serial, self._read_whole)

    def _read_whole(self) -> tuple[dict[str, Value], int]:
        first, whole = self._bounds[0], dict.fromkeys(self._keys(), ABSENT)
        content = memoryview(self._file.read(first, self._bounds[-1]))
        decoder = _decoder(dict[str, self._kind])  # type: ignore[name-defined]
        for start, end in pairwise(self._bounds):
            whole.update(decoder.decode(content[start - first : end - first]))
        return whole, GROWTH * len(content)

    def items(self) -> ItemsView[str, Value]:
        return self._whole().items()

    def values(self) -> ValuesView[Value]:
        return self._whole().values()

    def __or__(self, other: Mapping[str, Value]) -> dict[str, Value]:
        return self._whole() | dict(other.items())

    def __ror__(self, other: dict[str, Value]) -> dict[str, Value]:
        return other | self._whole()


class Listing(Sequence[Value]):
    __slots__ = ("_file", "_kind", "_place", "_serial")

    def __init__(self, file: _File, place: Place, kind: Any) -> None:
        self._file, self._place, self._kind, self._serial = file, place, kind, next(_serial)

    def _whole(self) -> tuple[Value, ...]:
        whole: tuple[Value, ...] = recent.get(
            self._serial, self._file.decoded, self._place, self._kind
        )
        return whole

    def __getitem__(self, index: Any) -> Any:
        return self._whole()[index]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def __add__(self, other: Sequence[Value]) -> tuple[Value, ...]:
        return (*self, *other)

    def __radd__(self, other: Sequence[Value]) -> tuple[Value, ...]:
        return (*other, *self)

    def __eq__(self, other: object) -> bool:
        return other == self._whole()

    def __hash__(self) -> int:
        return hash(self._whole())


def _bucket_of(key: str, buckets: int) -> int:
    return crc32(key.encode(errors="replace")) % buckets


@cache
def _fields_of(kind: Any) -> dict[str, Any]:
    """Their types by name, or nothing if it is no dataclass."""
    if not is_dataclass(kind):
        return {}
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}


def write_records(file: IO[bytes], value: Any, version: str) -> None:
    """`value` is a dataclass. The keys of its dicts are strings."""
    content, encoder = bytearray(), msgspec.msgpack.Encoder()

    def put(part: object) -> Place:
        start = len(content)
        encoder.encode_into(part, content, -1)
        return start, len(content)

    def layout_of(part: Any, kind: Any) -> object:
        if kinds := _fields_of(kind):
            return {name: layout_of(getattr(part, name), kinds[name]) for name in kinds}
        if get_origin(kind) not in (dict, Mapping):
            return put(part)
        buckets: list[dict[str, object]] = [{} for _ in range(len(part) // KEYS_TO_A_BUCKET + 1)]
        for key, record in part.items():
            buckets[_bucket_of(key, len(buckets))][key] = record
        order = put(list(part))
        bounds = array("I", [order[1], *(put(bucket)[1] for bucket in buckets)])
        return _Buckets(len(part), order, bounds.tobytes())

    layout = msgspec.Raw(encoder.encode(layout_of(value, type(value))))
    head, _ = put(_Head(version, layout))
    file.write(content)
    file.write(ENDING.pack(head, crc32(content)))


def read_records(path: Path, kind: type[Value], version: str) -> Value:
    """Raises `Unusable`, or `FileNotFoundError`."""
    file = _File(path)

    def part_at(layout: Any, kind: Any) -> Any:
        if kinds := _fields_of(kind):
            return kind(**{name: part_at(layout[name], kinds[name]) for name in kinds})
        if get_origin(kind) in (dict, Mapping):
            return Records(file, msgspec.convert(layout, _Buckets), get_args(kind)[1])
        if get_origin(kind) is tuple:
            return Listing(file, layout, kind)
        return file.decoded(layout, kind)[0]

    value: Value = part_at(msgspec.msgpack.decode(_checked_head(file, version).layout), kind)
    return value


def _checked_head(file: _File, version: str) -> _Head:
    end = os.fstat(file.descriptor).st_size - ENDING.size
    try:
        start, expected = ENDING.unpack(file.read(max(end, 0), end + ENDING.size))
        head: _Head = file.decoded((min(start, end), end), _Head)[0]
    except (struct.error, ValueError) as error:
        raise Unusable from error
    checksum = 0
    for offset in range(0, end if head.version == version else 0, CHUNK):
        checksum = crc32(file.read(offset, min(offset + CHUNK, end)), checksum)
    if (head.version, checksum) != (version, expected):
        raise Unusable
    return head
