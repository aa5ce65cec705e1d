"""Draws one page: `python -m epub_tools.facsimile.picture FILE PAGE WIDTH > page.webp`.

It is a program, since PDFium may not be shared between threads, and a page can be made to
take any amount of time or memory.
"""

import math
import resource
import sys
from contextlib import suppress
from typing import IO

import pypdfium2 as pdfium
from PIL import Image, WebPImagePlugin  # or Pillow would load all its formats to find this one

CPU_SECONDS = 20
MEMORY_BYTES = 1536 * 2**20
MOST_PIXELS = 12_000_000
LONGEST_SIDE = 16_383  # that WebP allows
PHOTOGRAPHIC = (pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_SHADING)
WEBP = WebPImagePlugin.WebPImageFile.format
LOGO_SHARE = 0.01  # of the page; a picture that is no larger needs no fine shades
SIXTEEN_SHADES = [round(level / 17) * 17 for level in range(256)]


def _has_fine_shades(page: pdfium.PdfPage) -> bool:
    """The bounds of what lies inside a form are in the form's own units, so they say nothing."""
    for part in page.get_objects(filter=PHOTOGRAPHIC):
        left, bottom, right, top = part.get_bounds()
        if part.level or (right - left) * (top - bottom) > LOGO_SHARE * math.prod(page.get_size()):
            return True
    return False


def draw(page: pdfium.PdfPage, pixels: int, target: IO[bytes]) -> None:
    """`pixels` wide, unless the page is very tall."""
    width, height = page.get_size()
    scale = min(pixels / width, math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / height)
    picture: Image.Image = page.render(scale=scale * (1 - 1e-9)).to_pil().convert("RGB")
    if _has_fine_shades(page):
        picture.save(target, WEBP, quality=75, method=2)
    else:  # type and line drawings come out sharper so, and in under two thirds of the bytes
        picture.point(SIXTEEN_SHADES * 3).save(target, WEBP, lossless=True, quality=20, method=1)


def main(path: str, page: str, pixels: str) -> None:
    limits = {
        resource.RLIMIT_CPU: CPU_SECONDS,
        resource.RLIMIT_AS: MEMORY_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with suppress(ValueError):  # it is lower already, or macOS has no such limit
            resource.setrlimit(kind, (most, most))
    document = pdfium.PdfDocument(path)
    document.init_forms()  # or a form's filled-in fields would be blank
    draw(document[int(page)], int(pixels), sys.stdout.buffer)


if __name__ == "__main__":
    main(*sys.argv[1:])
