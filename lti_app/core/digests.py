"""Short stand-ins for plain data: in a cache's key, or where a name would give something away."""

import hashlib

import msgspec


def digest_of(data: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(data), digest_size=10).hexdigest()
