"""A page that is drawn and compressed once for a class, with gaps for each reader's own parts."""

import gzip
import secrets
import struct
import zlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from threading import Condition
from typing import Any

from cachetools import LRUCache, cached
from flask import Response, g, request

from lti_app.web.frame import render_fragment

PAGE_CACHE_BYTES = 32 * 2**20
PIECE_BYTES = 200  # what keeping a piece costs, besides its text
LAYOUT_BYTES = 600  # and a list of them, with its key
GAP = secrets.token_hex(16)  # stands on both sides of a part's name; no book or title can hold it
GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
LAST_BLOCK = b"\x03\0"

Variables = dict[str, Any]


@dataclass(frozen=True, slots=True)
class GapFiller:
    """What fills a gap. Its functions are called with the page's `subject`, and only to draw it."""

    template: str
    gather: Callable[..., Variables] = dict
    needs: str = ""  # a gathered variable, without which there is nothing to draw
    alike: Callable[..., Hashable] | None = None  # readers for whom it is equal share a drawing
    live: bool = False  # drawn for every request


@dataclass(frozen=True, slots=True)
class PagePiece:
    deflated: bytes  # whole blocks that refer to nothing outside, so pieces can be joined
    length: int  # of the text
    checksum: int  # the text's CRC-32, XOR that of as many zeros


NOTHING = PagePiece(b"", 0, 0)


def class_page(
    template: str,
    gather: Callable[..., Variables],
    parts: Mapping[str, GapFiller],
    *,
    key: Hashable,
    reader: Hashable,
    subject: Variables,
) -> Response:
    """The template leaves a gap for a part with `{{ own.NAME }}`.

    Or `gather` leaves one in its markup with `gap_for`, and names the part under `more_parts`.
    `key` stands for all that shows outside the gaps, and `reader` for all in them but live parts.
    """

    def draw(part: GapFiller) -> PagePiece:
        gathered = part.gather(**subject)
        if part.needs and not gathered.get(part.needs):
            return NOTHING
        return _piece(render_fragment(part.template, **subject | gathered))

    def fill(part: GapFiller) -> PagePiece:
        if part.alike is None:
            return draw(part)
        shared: PagePiece = _kept((key, part, part.alike(**subject)), lambda: [draw(part)])[0]
        return shared

    layout = _kept(key, lambda: _lay_out(template, subject | gather(**subject), parts))
    lasting = (gap for gap in layout if isinstance(gap, GapFiller) and not gap.live)
    filled = iter(_kept((key, reader), lambda: [fill(part) for part in lasting]))
    pieces = [
        slot if isinstance(slot, PagePiece) else draw(slot) if slot.live else next(filled)
        for slot in layout
    ]
    if not request.accept_encodings["gzip"]:
        return Response(gzip.decompress(_gzip(pieces)))
    return Response(_gzip(pieces), headers={"Content-Encoding": "gzip"})


def gap_for(name: str) -> str:
    return f"{GAP}{name}{GAP}"


def _size(layout: list[PagePiece | GapFiller]) -> int:
    pieces = (slot for slot in layout if isinstance(slot, PagePiece))
    return LAYOUT_BYTES + sum(PIECE_BYTES + len(piece.deflated) for piece in pieces)


@cached(
    LRUCache(PAGE_CACHE_BYTES, getsizeof=_size), key=lambda key, make: key, condition=Condition()
)
def _kept(key: Hashable, make: Callable[[], list[Any]]) -> list[Any]:
    return make()


def _lay_out(
    template: str, context: Variables, parts: Mapping[str, GapFiller]
) -> list[PagePiece | GapFiller]:
    gaps = {name: gap_for(name) for name in parts}
    parts = {**parts, **context.get("more_parts", {})}
    # With nobody signed in, a template that asks about the reader fails, rather than leaks.
    launch = g.pop("launch")
    try:
        cuts = render_fragment(template, own=gaps, **context).split(GAP)
    finally:
        g.launch = launch
    return [parts[cut] if place % 2 else _piece(cut) for place, cut in enumerate(cuts)]


def _for_any_launch(html: str) -> str:
    """Links that name this launch become relative."""
    home = f"/l/{g.launch_id}/"
    return html.replace(f'="{home}', '="' + "../" * request.path.removeprefix(home).count("/"))


def _piece(html: str) -> PagePiece:
    if not html or html.isspace():
        return NOTHING
    text = _for_any_launch(html).encode()
    # Setting up a large window takes longer than compressing a short text.
    window = min(max(len(text).bit_length(), 9), zlib.MAX_WBITS)
    deflater = zlib.compressobj(wbits=-window, memLevel=window - 7)
    deflated = deflater.compress(text) + deflater.flush(zlib.Z_SYNC_FLUSH)
    return PagePiece(deflated, len(text), zlib.crc32(text) ^ zlib.crc32(bytes(len(text))))


def _gzip(pieces: list[PagePiece]) -> bytes:
    """A 74 KB section takes 3.1 ms of CPU so, and 4.7 ms compressed anew, for 12% more bytes."""
    checksum = 0
    for piece in pieces:
        # A CRC is linear, so zeros can stand in for the text, which is five times the size.
        checksum = zlib.crc32(bytes(piece.length), checksum) ^ piece.checksum
    trailer = struct.pack("<II", checksum, sum(piece.length for piece in pieces))
    return b"".join([GZIP_HEADER, *(piece.deflated for piece in pieces), LAST_BLOCK, trailer])
