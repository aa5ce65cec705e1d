"""Pictures of the parts of a page that text cannot carry."""

import io
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from epub_tools.convert.pdf.layout import Frame, Passage
from epub_tools.convert.pdf.markup import PICTURE_MARGIN

MEDIA_TYPE = "image/webp"
_PIXELS_AN_EM = 28
_LONGEST_SIDE = 1400  # pixels


def draw(
    document: pdfium.PdfDocument, passages: list[Passage], frame: Frame, size: float
) -> Iterator[tuple[Passage, bytes]]:
    """The passages are all of one page. `size` is that of the running text."""
    if not passages:
        return
    whole = frame.page
    with closing(document[passages[0].page]) as page:
        for passage in passages:
            box = passage.box.grown(PICTURE_MARGIN).within(whole)
            scale = min(_PIXELS_AN_EM / size, _LONGEST_SIDE / max(box.width, box.height, 1))
            if min(box.width, box.height) * scale < 3:
                continue
            crop = (box.left, whole.bottom - box.bottom, whole.right - box.right, box.top)
            rotation = (frame.turns - frame.rotation) % 4 * 90
            file = io.BytesIO()
            with closing(page.render(scale, rotation, crop)) as bitmap:
                bitmap.to_pil().save(file, "WEBP", quality=75, method=1)
            yield passage, file.getvalue()
