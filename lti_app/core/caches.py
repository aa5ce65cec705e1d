"""What a process keeps between requests. A key names all that its result depends on, so nothing
ever has to be told that it is stale. Results are shared between threads: do not change them.
"""

from collections.abc import Callable, Hashable
from threading import Condition
from typing import Any, ParamSpec, TypeVar, cast

from cachetools import Cache, LRUCache, TTLCache, cached
from cachetools.keys import hashkey

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

COURSES_KEPT = 512  # for caches that hold a little of each course
ENTRY_BYTES = 250  # a key, and its place in a cache


def remembered(
    most: int,
    *,
    key: Callable[..., Hashable] = hashkey,
    size: Callable[[Any], int] | None = None,
    seconds: float | None = None,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Keep a function's latest results: `most` of them, or as many as have that `size` in all.

    `key` takes the function's arguments. When a class asks at once, one thread works and the
    others wait for its result.
    """

    def keeping(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        results: Cache[Hashable, Result] = (
            TTLCache(most, seconds, getsizeof=size) if seconds else LRUCache(most, getsizeof=size)
        )
        recall = cached(results, key=key, condition=Condition())(function)
        return cast(Callable[Arguments, Result], recall)

    return keeping


class Recent:
    """The values used lately, of about `most_bytes` in all. A hit costs little more than a dict's.

    When the newer half is full, what is only in the older half goes. There is no lock, so two
    threads may both make a value.
    """

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._newer: dict[Hashable, tuple[Any, int]] = {}
        self._older: dict[Hashable, tuple[Any, int]] = {}
        self._newer_bytes = 0

    def get(
        self, key: Hashable, make: Callable[..., tuple[Result, int]], *arguments: Any
    ) -> Result:
        """`make(*arguments)` gives the value and its size in bytes."""
        entry: tuple[Result, int] | None = self._newer.get(key)
        if entry is None:
            entry = self._older.pop(key, None) or make(*arguments)
            size = entry[1] + ENTRY_BYTES
            if 2 * (self._newer_bytes + size) > self.most_bytes:
                self._older, self._newer, self._newer_bytes = self._newer, {}, 0
            self._newer[key] = entry
            self._newer_bytes += size
        return entry[0]


# All that a process holds of books, and of what is made from them. `open_site` gives it its size.
recent = Recent(0)
