"""What a page draws besides its text."""

import ctypes
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from epub_tools.convert.pdf.layout import Box, Frame, Shape, ShapeKind, around

_THICKEST_RULE = 2.5  # points
_MOST_SHAPES = 1500
_MOST_NESTING = 8
_MOST_CLIP_POINTS = 20
_SAMPLED_POINTS = 12
_WHITE = 250


def read_shapes(page: pdfium.PdfPage, frame: Frame) -> list[Shape]:
    count = raw.FPDFPage_CountObjects(page.raw)
    parts = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
    shapes = list(_shapes(parts, pdfium.PdfMatrix(), frame, frame.page, 0))
    if len(shapes) <= _MOST_SHAPES:
        return shapes
    # A map or a scatter plot. Neighbours in the file are mostly neighbours on the page.
    joined = shapes[:1]
    for shape in shapes[1:]:
        if joined[-1].box.grown(frame.page.width / 10).meets(shape.box):
            digest = hash((joined[-1].digest, shape.box))
            joined[-1] = Shape(ShapeKind.DRAWING, around([joined[-1].box, shape.box]), digest)
        else:
            joined.append(shape)
    return joined[:_MOST_SHAPES]


def _shapes(
    parts: Iterator[Any], matrix: pdfium.PdfMatrix, frame: Frame, visible: Box, depth: int
) -> Iterator[Shape]:
    edges = [ctypes.c_float() for _ in range(4)]
    for part in parts:
        kind = raw.FPDFPageObj_GetType(part)
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(part, *edges):
            continue
        box = frame.upright(*matrix.on_rect(*(edge.value for edge in edges))).within(visible)
        for clip in _clips(part):
            box = box.within(frame.upright(*matrix.on_rect(*clip)))
        if box.width < 0 or box.height < 0:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MOST_NESTING:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(part, own)
            count = raw.FPDFFormObj_CountObjects(part)
            inner = (raw.FPDFFormObj_GetObject(part, index) for index in range(count))
            placed = pdfium.PdfMatrix.from_raw(own).multiply(matrix)
            yield from _shapes(inner, placed, frame, box, depth + 1)
        elif kind == raw.FPDF_PAGEOBJ_PATH and _is_blank(part):
            continue
        elif min(box.width, box.height) <= _THICKEST_RULE:
            yield Shape(ShapeKind.RULE, box)
        elif kind != raw.FPDF_PAGEOBJ_PATH:
            yield Shape(ShapeKind.IMAGE, box, _image_digest(part))
        elif _is_rectangle(part):
            yield Shape(ShapeKind.PANEL, box)
        else:
            yield Shape(ShapeKind.DRAWING, box, _path_digest(part))


def _image_digest(image: Any) -> int:
    content = ctypes.create_string_buffer(raw.FPDFImageObj_GetImageDataRaw(image, None, 0))
    raw.FPDFImageObj_GetImageDataRaw(image, content, len(content))
    return zlib.crc32(content)


def _path_digest(path: Any) -> int:
    count = raw.FPDFPath_CountSegments(path)
    samples = range(0, count, count // _SAMPLED_POINTS + 1)
    points = [_point(raw.FPDFPath_GetPathSegment(path, index)) for index in samples]
    return hash(tuple((round(x - x0), round(y - y0)) for (x0, y0), (x, y) in pairwise(points)))


def _point(segment: Any) -> tuple[float, float]:
    x, y = ctypes.c_float(), ctypes.c_float()
    raw.FPDFPathSegment_GetPoint(segment, x, y)
    return x.value, y.value


def _clips(part: Any) -> Iterator[tuple[float, float, float, float]]:
    """The bounds of the simple paths that crop it."""
    clip = raw.FPDFPageObj_GetClipPath(part)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        if 0 < count <= _MOST_CLIP_POINTS:
            points = (_point(raw.FPDFClipPath_GetPathSegment(clip, path, n)) for n in range(count))
            xs, ys = zip(*points, strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


def _is_blank(path: Any) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    colour = [ctypes.c_uint() for _ in "rgba"]
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    raw.FPDFPageObj_GetFillColor(path, *colour)
    is_white = min(part.value for part in colour[:3]) >= _WHITE
    return not stroke.value and (not fill.value or is_white or not colour[3].value)


def _is_rectangle(path: Any) -> bool:
    count = raw.FPDFPath_CountSegments(path)
    if count not in (4, 5):
        return False
    points = [_point(raw.FPDFPath_GetPathSegment(path, index)) for index in range(count)]
    corners = {(round(x), round(y)) for x, y in points}
    return len(corners) == 4 and all(len(set(axis)) == 2 for axis in zip(*corners, strict=True))
