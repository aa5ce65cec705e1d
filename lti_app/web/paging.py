"""A long list of students, a page at a time, narrowed by the name that the request asks for."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from flask import request

PAGE_LENGTH = 100

T = TypeVar("T")


def asked_page(students: Iterable[T], name: Callable[[T], str]) -> tuple[list[T], str, int | None]:
    """The page's students, the name that was asked for, and where the next page starts."""
    wanted, start = request.args.get("name", "").strip(), max(request.args.get("start", 0, int), 0)
    found = [student for student in students if wanted.casefold() in name(student).casefold()]
    end = start + PAGE_LENGTH
    return found[start:end], wanted, end if end < len(found) else None
