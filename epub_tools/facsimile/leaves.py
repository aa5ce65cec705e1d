"""Where one section lies on a PDF's pages, as plain data.

Pages count from 0. Lengths are in points, from the top left corner of a page as it is shown.
"""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from epub_tools.convert.pdf.layout import Box
from epub_tools.convert.pdf.page_map import WordBox

_WORD = struct.Struct("<IIH4f")


@dataclass(frozen=True, slots=True)
class PageLink:
    box: Box
    href: str  # a URL, or a section's id and a place in it
    name: str  # of what it leads to
    start: int = 0  # of the words that it covers, if any
    end: int = 0

    @property
    def attributes(self) -> dict[str, str]:
        """Few sites will open inside an LMS's frame."""
        outward = {"target": "_blank", "rel": "noopener noreferrer"} if ":" in self.href else {}
        return {"href": self.href, **outward}


@dataclass(frozen=True, slots=True)
class Leaf:
    """A page, of which the section has the strip from `top` to `bottom`."""

    page: int
    label: str
    width: float
    height: float
    top: float
    bottom: float
    veils: tuple[Box, ...] = ()  # other sections' lines within the strip, as in a second column
    links: tuple[PageLink, ...] = ()


@dataclass(frozen=True, slots=True)
class Facsimile:
    leaves: tuple[Leaf, ...]
    words: bytes  # packed, since a textbook has half a million; in the order of the text


def packed(words: Iterable[WordBox]) -> bytes:
    return b"".join(_WORD.pack(start, end, page, *box) for start, end, page, box in words)


def unpacked(words: bytes) -> Iterator[WordBox]:
    for start, end, page, *edges in _WORD.iter_unpack(words):
        yield WordBox(start, end, page, Box(*edges))


def follows_in_line(word: WordBox, following: WordBox) -> bool:
    left, right = word.box, following.box
    return (
        word.page == following.page
        and left.top < right.middle < left.bottom
        and left.left < right.left < left.right + 1.5 * left.height
    )
