"""Which of a page's characters a reader can see.

A file may hold an answer in the colour of its ground, under a box, outside a clip or on a layer
that is off. Drawing the page with its text and without it finds all of these alike.
"""

import math
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageChops
from pypdfium2 import raw

from epub_tools.convert.pdf.glyphs import Glyph
from epub_tools.convert.pdf.layout import Box, Frame, Shape, ShapeKind

_SCALE = 1.5  # pixels to a point
_LONGEST_SIDE = 2400  # pixels
_THIN = 3  # pixels
_FAINTEST = 5  # of 255
_UNLESS_FAINT = [0] * _FAINTEST + [255] * (256 - _FAINTEST)


def seen(
    glyphs: list[Glyph], shapes: list[Shape], text: pdfium.PdfTextPage, frame: Frame
) -> list[Glyph]:
    """The page must be turned upright. It is left without its text."""
    if all(glyph.is_invisible for glyph in glyphs):  # a scan, which is slow to draw
        return [glyph for glyph in glyphs if _is_on_picture(glyph, shapes)]
    scale = min(_SCALE, _LONGEST_SIDE / max(*frame.size(0), 1))
    whole = _drawn(text.page, scale)
    for part in text.page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFPageObj_SetIsActive(part.raw, False)
    ink = ImageChops.difference(whole, _drawn(text.page, scale)).point(_UNLESS_FAINT)
    pixels = ink.load()

    def is_seen(glyph: Glyph) -> bool:
        # Most letters are told at once, by the upright through their middle.
        x, y = int(glyph.box.centre * scale), int(glyph.baseline * scale)
        if pixels and 0 <= x < ink.width and y < ink.height:
            rows = range(y - 2, max(y - int(0.6 * glyph.size * scale), 0), -1)
            if any(pixels[x, row] for row in rows):
                return True
        outline = frame.upright(*text.get_charbox(glyph.index))
        if min(outline.width, outline.height) <= 0 or _may_lack_font(glyph, text):
            return True
        # A white letter's tail shows where it crosses the line of a blank.
        if outline.top < glyph.baseline - glyph.size / 3:
            outline = outline._replace(bottom=min(outline.bottom, glyph.baseline - 1 / scale))
        if _shades(ink, outline, scale)[1]:
            return True
        # Text recognition lays its words over or under the picture that shows them.
        darkest, lightest = _shades(whole, glyph.box, scale)
        return lightest - darkest >= _FAINTEST and _is_on_picture(glyph, shapes)

    return [glyph for glyph in glyphs if is_seen(glyph)]


def _may_lack_font(glyph: Glyph, text: pdfium.PdfTextPage) -> bool:
    """PDFium's stand-ins for the fonts that a file leaves out have only Western characters."""
    font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(text.raw, glyph.index))
    return not glyph.text.encode("cp1252", "ignore") and not raw.FPDFFont_GetIsEmbedded(font)


def _is_on_picture(glyph: Glyph, shapes: list[Shape]) -> bool:
    return any(shape.kind is ShapeKind.IMAGE and shape.box.holds(glyph.box) for shape in shapes)


def _drawn(page: pdfium.PdfPage, scale: float) -> Image.Image:
    with closing(page.render(scale, grayscale=True)) as bitmap:
        picture: Image.Image = bitmap.to_pil().copy()
    return picture


def _shades(picture: Image.Image, box: Box, scale: float) -> tuple[int, int]:
    """The least and the greatest in the box."""
    # A neighbour may touch a letter's sides, but a thin one may be drawn a pixel off its place.
    side = box.width / 6 if box.width * scale > _THIN else -1 / scale
    left, top = (
        max(math.floor(edge * scale), 0) for edge in (box.left + side, box.top - 1 / scale)
    )
    right = max(min(math.ceil((box.right - side) * scale), picture.width), left + 1)
    bottom = max(min(math.ceil(box.bottom * scale) + 1, picture.height), top + 1)
    shades = picture.crop((left, top, right, bottom)).tobytes()
    return min(shades), max(shades)
