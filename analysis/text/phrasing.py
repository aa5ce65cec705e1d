"""Putting findings into English."""

from collections.abc import Sequence


def listed(names: Sequence[str]) -> str:
    """Join names as a sentence would: "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
