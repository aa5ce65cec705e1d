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
