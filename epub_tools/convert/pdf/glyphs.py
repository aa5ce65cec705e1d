"""A page's characters, each with its place and look."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from epub_tools.convert.pdf.fonts import Font, characters, font_named
from epub_tools.convert.pdf.layout import Box, Frame, Look

_ASCENT, _DESCENT = 0.8, 0.24  # ems
_LINE_END_HYPHEN = 2  # as PDFium writes it
_SAMPLES = 40
_TILT = 0.1  # quarter turns that a crooked scan may be out by


@dataclass(slots=True, eq=False)
class Glyph:
    text: str
    box: Box
    baseline: float
    size: float
    look: Look
    index: int  # among PDFium's characters of the page
    after_space: bool
    is_invisible: bool


class _Pen(NamedTuple):
    """What the characters of one text object share."""

    font: Font
    look: Look
    size: float
    turns: float  # clockwise, to make it upright
    is_invisible: bool


def _pen(text: Any, index: int) -> _Pen:
    name, flags, matrix = ctypes.create_string_buffer(256), ctypes.c_int(), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(text, index, name, len(name), flags)
    raw.FPDFText_GetMatrix(text, index, matrix)
    font = font_named(name.value.decode("latin-1"), flags.value)
    stretch = math.hypot(matrix.a, matrix.b) or 1
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / stretch
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
    # A writer that lacks a bold or italic font strokes or shears the plain one.
    is_stroked = mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    is_sheared = abs(matrix.a * matrix.c + matrix.b * matrix.d) > 0.15 * stretch * scale
    look = font.look._replace(
        bold=font.look.bold or is_stroked, italic=font.look.italic or is_sheared
    )
    size = raw.FPDFText_GetFontSize(text, index)
    return _Pen(
        font,
        look,
        abs(size) * scale,
        math.atan2(matrix.b, matrix.a) / (math.pi / 2) + 2 * (size < 0),
        is_invisible=mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
    )


def frame_of(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> Frame:
    """A page is read in the direction that most of its text runs."""
    count, rotation = text.count_chars(), page.get_rotation() // 90
    directions = Counter(
        round(_pen(text.raw, index).turns) % 4
        for index in range(0, count, count // _SAMPLES + 1)
        if not raw.FPDFText_IsGenerated(text.raw, index)
    )
    return Frame(
        page.get_bbox(), rotation, max(directions, key=directions.__getitem__, default=rotation)
    )


def _codes(text: Any, count: int) -> Iterator[tuple[int, int]]:
    """Each character's index and code. PDFium gives the halves of a surrogate pair apart."""
    high = 0
    for index in range(count):
        code = raw.FPDFText_GetUnicode(text, index)
        if 0xD800 <= code < 0xDC00:
            high = code
            continue
        if high and 0xDC00 <= code < 0xE000:
            code = 0x10000 + ((high - 0xD800) << 10) + code - 0xDC00
        high = 0
        yield index, code


def read_glyphs(page: pdfium.PdfTextPage, frame: Frame) -> tuple[list[Glyph], list[Box]]:
    """The upright characters in the order of the file, and the boxes of all others."""
    text, bounds = page.raw, frame.page
    glyphs: list[Glyph] = []
    tilted: list[Box] = []
    pens: dict[bytes, _Pen] = {}
    loose, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    after_space = False
    for index, code in _codes(text, page.count_chars()):
        if code <= 32 and raw.FPDFText_IsGenerated(text, index):
            after_space |= code == 32
            continue
        address = bytes(raw.FPDFText_GetTextObject(text, index))
        pen = pens.get(address) or pens.setdefault(address, _pen(text, index))
        if code == _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(text, index):
            written = "-"
        else:
            written = characters(pen.font, code, not raw.FPDFText_HasUnicodeMapError(text, index))
        if written == " ":
            after_space = True
            continue
        raw.FPDFText_GetLooseCharBox(text, index, loose)
        box = frame.upright(loose.left, loose.bottom, loose.right, loose.top)
        if not box.meets(bounds) or not (written or pen.font.hangs):
            continue
        if abs((pen.turns - frame.turns + 2) % 4 - 2) > _TILT:
            tilted.append(box)
            continue
        # A font of bitmaps has a scale of its own, so its stated size says nothing.
        size = pen.size if pen.size > 2 else max(box.height, 1)
        if pen.font.hangs or written == "√":
            box = frame.upright(*page.get_charbox(index))
            baseline = box.middle + size / 4
        else:
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            baseline = frame.upright(x.value, y.value, x.value, y.value).top
            box = Box(box.left, baseline - _ASCENT * size, box.right, baseline + _DESCENT * size)
        look = pen.look._replace(maths=True) if 0x1D400 <= code <= 0x1D7FF else pen.look
        glyphs.append(
            Glyph(written, box, baseline, size, look, index, after_space, pen.is_invisible)
        )
        after_space = False
    return glyphs, tilted
