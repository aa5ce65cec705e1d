"""Pages that are drawn and compressed once for a class, with gaps for each reader's own parts.

A template leaves a gap with `{{ own("part.html") }}`, which is drawn again once the reader has
changed anything. With `alike=f`, readers for whom `f(**context)` is equal share the part. With
`live=true` it is drawn for every request. On any other page `own` simply includes the part.
"""

import secrets
import struct
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition
from typing import Any

from cachetools import LRUCache, cached
from flask import Response, current_app, g, request
from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

MOST_BYTES = 6 * 2**20
PIECE_BYTES = 150  # what keeping a piece costs, besides its text
GAP = secrets.token_hex(16)  # no book or title can hold it
GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
LAST_BLOCK = b"\x03\0"


@dataclass(frozen=True, slots=True)
class Piece:
    text: bytes
    deflated: bytes  # whole blocks that refer to nothing outside, so pieces can be joined


NOTHING = Piece(b"", b"")


@dataclass(frozen=True, slots=True)
class Gap:
    template: str
    alike: Callable[..., Hashable] | None
    live: bool


@pass_context
def own(
    context: Context,
    template: str,
    alike: Callable[..., Hashable] | None = None,
    live: bool = False,
) -> Markup:
    if "gaps" not in g:
        return Markup(_draw(template, context.get_all()))
    g.gaps.append(Gap(template, alike, live))
    return Markup(GAP)


def class_page(
    key: Hashable,
    reader: Hashable,
    template: str,
    shared: Callable[[], dict[str, Any]],
    **context: Any,
) -> Response:
    """`key` stands for all that shows outside the gaps, and `reader` for the rest but live gaps.

    The gaps are drawn with `context`, and the page around them with `shared()` too.
    """

    def fill(gap: Gap) -> Piece:
        def draw() -> list[Piece]:
            return [_piece(_for_any_launch(_draw(gap.template, context)))]

        filled: list[Piece] = (
            _parts((key, gap.template, gap.alike(**context)), draw) if gap.alike else draw()
        )
        return filled[0]

    parts = _parts(key, lambda: _prepare(template, context | shared()))
    gaps = (part for part in parts if isinstance(part, Gap) and not part.live)
    filled = iter(_parts((key, reader), lambda: [fill(gap) for gap in gaps]))
    pieces = []
    for part in parts:
        if isinstance(part, Gap):
            part = _piece(_draw(part.template, context)) if part.live else next(filled)
        pieces.append(part)
    if not request.accept_encodings["gzip"]:
        return Response(b"".join(piece.text for piece in pieces))
    return Response(_gzip(pieces), headers={"Content-Encoding": "gzip"})


def _size(parts: list[Piece | Gap]) -> int:
    pieces = (part for part in parts if isinstance(part, Piece))
    return sum(PIECE_BYTES + len(piece.text) + len(piece.deflated) for piece in pieces)


@cached(LRUCache(MOST_BYTES, getsizeof=_size), key=lambda key, make: key, condition=Condition())
def _parts(key: Hashable, make: Callable[[], list[Any]]) -> list[Any]:
    return make()


def _prepare(template: str, context: dict[str, Any]) -> list[Piece | Gap]:
    with _nobody_signed_in() as gaps:
        first, *rest = _for_any_launch(_draw(template, context)).split(GAP)
    parts: list[Piece | Gap] = [_piece(first)]
    for gap, text in zip(gaps, rest, strict=True):
        parts += [gap, _piece(text)]
    return parts


@contextmanager
def _nobody_signed_in() -> Iterator[list[Gap]]:
    """So that a template which asks about the reader outside a gap fails, rather than leaks."""
    launch, g.gaps = g.pop("launch"), []
    try:
        yield g.gaps
    finally:
        g.launch = launch
        del g.gaps


def _for_any_launch(html: str) -> str:
    """Links that name this launch become relative."""
    home = f"/l/{g.launch_id}/"
    return html.replace(f'="{home}', '="' + "../" * request.path.removeprefix(home).count("/"))


def _draw(template: str, context: dict[str, Any]) -> str:
    return current_app.jinja_env.get_template(template).render(context)


def _piece(html: str) -> Piece:
    if not html or html.isspace():
        return NOTHING
    text, deflater = html.encode(), zlib.compressobj(wbits=-zlib.MAX_WBITS)
    return Piece(text, deflater.compress(text) + deflater.flush(zlib.Z_SYNC_FLUSH))


def _gzip(pieces: list[Piece]) -> bytes:
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece.text, checksum)
    trailer = struct.pack("<II", checksum, sum(len(piece.text) for piece in pieces))
    return b"".join([GZIP_HEADER, *(piece.deflated for piece in pieces), LAST_BLOCK, trailer])
