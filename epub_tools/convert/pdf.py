"""A PDF's text, for analysis and search, under a link to the file itself."""

import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, Any

from epub_tools.book import BookError
from epub_tools.convert.draft import Manuscript
from epub_tools.convert.lines import lines_as_html
from epub_tools.write.new_book import Asset

if TYPE_CHECKING:
    from pypdf import PageObject

ORIGINAL = "original.pdf"
MAX_PAGES = 500
# A scan often carries a page number or the scanner's stamp as text.
FEWEST_WORDS_A_PAGE = 5
HEADING_SIZE = 1.15  # times that of the running text, at least
_HEADING = re.compile(r"(?=.*\w\w)(?!.*\. ?\. ?\.).{1,100}")  # not a line of a contents list


def _lines(text: str) -> list[str]:
    # NFKC takes ligatures apart, so that "ﬁeld" is the word "field".
    return [line.strip() for line in unicodedata.normalize("NFKC", text).splitlines()]


def _read_page(page: "PageObject", sizes: dict[str, float]) -> list[str]:
    """Its lines. The size of the smallest type in each is noted in `sizes`."""
    rows: list[list[tuple[str, float]]] = [[]]
    height = 0.0

    def note(text: str, matrix: list[float], text_matrix: list[float], _: Any, size: float) -> None:
        nonlocal height
        size *= math.hypot(*matrix[2:4]) * math.hypot(*text_matrix[2:4])
        last, height = height, text_matrix[5] * matrix[3] + matrix[5]
        if abs(height - last) > size / 2:  # pypdf does not report every break that it makes
            rows.append([])
        for piece in text.splitlines(keepends=True):
            rows[-1].append((piece, size))
            if piece.endswith("\n"):
                rows.append([])

    lines = _lines(page.extract_text(visitor_text=note))
    for row in rows:
        if line := "".join(_lines("".join(piece for piece, _ in row))):
            sizes.setdefault(line, round(min(size for piece, size in row if piece.strip()), 1))
    return lines


def _heading_levels(sizes: dict[str, float]) -> dict[str, int]:
    """Short lines in larger type than most of the text has; the largest are of level 1."""
    # Code and notes are set smaller and may be most of it, so this looks above the median.
    of_words = sorted(size for line, size in sizes.items() for _ in line.split())
    usual = of_words[len(of_words) * 3 // 4] if of_words else 0
    large = {
        line: size
        for line, size in sizes.items()
        if size > HEADING_SIZE * usual and _HEADING.fullmatch(line)
    }
    ranks = sorted(set(large.values()), reverse=True)
    return {line: min(ranks.index(size) + 1, 4) for line, size in large.items()}


def _outline_titles(outline: list[Any]) -> Iterator[str]:
    for entry in outline:
        if isinstance(entry, list):
            yield from _outline_titles(entry)
        elif entry.title:
            yield entry.title.strip()


def _without_running_heads(pages: list[list[str]], headings: Container[str]) -> list[str]:
    """Drop the lines that stand at the top or foot of most pages, page numbers among them."""

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(edge for page in pages for edge in set(map(pattern, page[:2] + page[-2:])))
    running = {edge for edge, count in edges.items() if count > max(2, len(pages) / 3)}
    return [
        line
        for page in pages
        for number, line in enumerate(page)
        if 2 <= number < len(page) - 2
        or pattern(line) not in running
        or (page is pages[0] and line in headings)
    ]


def from_pdf(content: bytes) -> Manuscript:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError, PyPdfError

    try:
        reader = PdfReader(io.BytesIO(content))
        if len(reader.pages) > MAX_PAGES:
            raise BookError(
                "document-too-large", f"has more than {MAX_PAGES} pages. Split it into chapters."
            )
        sizes: dict[str, float] = {}
        pages = [_read_page(page, sizes) for page in reader.pages]
        headings = dict.fromkeys(_outline_titles(reader.outline), 2) | _heading_levels(sizes)
        author = reader.metadata.author if reader.metadata else None
    except FileNotDecryptedError as error:
        raise BookError("pdf-password", "has a password. Save a copy without one.") from error
    except (PyPdfError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise BookError("not-pdf", "is damaged or is not a PDF. Export it again.") from error
    lines = _without_running_heads(pages, headings)
    if sum(len(line.split()) for line in lines) <= FEWEST_WORDS_A_PAGE * len(pages):
        raise BookError(
            "pdf-scanned",
            "has no text: its pages are pictures, as in a scan. "
            "Run it through text recognition (OCR), then add it again.",
        )
    link = f'<nav><p><a href="{ORIGINAL}">Open the PDF</a></p></nav>'
    return Manuscript(
        link + lines_as_html(lines, headings),
        author=str(author or ""),
        assets=(Asset(ORIGINAL, "application/pdf", content),),
    )
