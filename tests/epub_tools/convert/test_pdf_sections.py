"""A PDF's sections, and where their words stand on its pages."""

import io
from zipfile import ZipFile

import pypdfium2 as pdfium
import pytest

from epub_tools.book import ORIGINAL
from epub_tools.convert.files import as_epub
from epub_tools.convert.pdf.page_map import printed_pages, section_layouts
from epub_tools.read import read_book
from tests.lessons import LESSONS
from tests.pdfs import Page, build_pdf, photograph, prose, text

PARAGRAPHS = [paragraph for lesson in LESSONS.values() for paragraph in lesson]
CHAPTERS = {"Rain": ("Clouds", "Gauges"), "Rivers": ("Banks", "Floods")}
OUTLINE = [
    ("Chapter 1: Rain", None),
    ("1.1 Clouds", "rain"),
    ("1.2 Gauges", "rain"),
    ("Chapter 2: Rivers", None),
    ("2.1 Banks", "rivers"),
    ("2.2 Floods", "rivers"),
]


def imported(pages, **options):
    archive = ZipFile(epub := io.BytesIO(as_epub("a.pdf", build_pdf(pages, **options))))
    book = read_book(epub)
    return book, list(section_layouts(archive, book.sections)), archive


def textbook():
    """A title page, then two pages a chapter. Its second section starts half way down."""
    pages = [text(200, 300, "Water", "bold", 30)]
    for number, (chapter, (first, second)) in enumerate(CHAPTERS.items(), 1):
        pages += [
            text(60, 100, f"Chapter {number}", "bold", 16)
            + text(60, 140, chapter, "bold", 22)
            + text(60, 200, f"{number}.1 {first}", "bold", 12)
            + prose(60, 220, PARAGRAPHS[number]),
            text(60, 40, f"{2 * number} CHAPTER {number}. {chapter.upper()}")
            + prose(60, 100, PARAGRAPHS[number + 2])
            + text(60, 400, f"{number}.2 {second}", "bold", 12)
            + prose(60, 420, PARAGRAPHS[number + 4]),
        ]
    return pages


BOOKMARKS = [
    (chapter, 2 * n + 1, [(first, 2 * n + 1, []), (second, 2 * n + 2, [])])
    for n, (chapter, (first, second)) in enumerate(CHAPTERS.items())
]


@pytest.mark.parametrize("bookmarks", [BOOKMARKS, []], ids=["bookmarks", "headings"])
def test_a_textbook_has_nested_numbered_sections_with_print_pages(bookmarks):
    labels = "0 << /S /r >> 1 << /S /D >>" if bookmarks else ""
    book, layouts, archive = imported(textbook(), bookmarks=bookmarks, labels=labels)
    assert (book.title, book.warnings) == ("Water", ())
    assert [(section.title, section.parent) for section in book.sections[1:]] == OUTLINE
    assert [page.label for page in printed_pages(archive)][1:] == ["1", "2", "3", "4"]
    assert [page.label for page in book.sections[2].pages] == ["2"]
    assert not any("CHAPTER" in section.text for section in book.sections)
    clouds, gauges = layouts[2:4]
    assert (clouds.first_page, clouds.last_page, gauges.first_page) == (1, 2, 2)
    assert 370 < clouds.bottom == gauges.top < 392
    assert (gauges.last_page, gauges.bottom) == (2, 842)


def test_a_bookmark_that_the_page_does_not_print_still_starts_a_section():
    pages = [prose(60, 100, paragraph) for paragraph in PARAGRAPHS[:2]]
    book, layouts, _ = imported(pages, bookmarks=[("Chapter 1", 0, []), ("Chapter 2", 1, [])])
    assert [section.title for section in book.sections[-2:]] == ["Chapter 1", "Chapter 2"]
    assert [(each.first_page, each.last_page) for each in layouts[-2:]] == [(0, 0), (1, 1)]


@pytest.mark.parametrize("entries", ["", "/Rotate 90", "/Rotate 180", "/CropBox [30 200 560 820]"])
def test_each_words_box_is_where_a_viewer_draws_it(entries):
    content = prose(60, 100, PARAGRAPHS[0]) + text(60, 300, r"Type \(x\) or $$y$$ and then go on.")
    content += "1 0 0 rg " + text(300, 500, "Red")
    book, (layout,), archive = imported([Page(content, entries=entries)])
    words = {book.sections[0].text[box.start : box.end]: box for box in layout.words}
    assert set(PARAGRAPHS[0].split()) <= words.keys()
    picture = pdfium.PdfDocument(archive.read(ORIGINAL))[0].render().to_pil().convert("RGB")
    (page,) = printed_pages(archive)
    assert (page.width, page.height) == picture.size
    red, green, _ = picture.split()
    ink = red.point(lambda value: 255 * (value > 200)).convert("1")
    ink.paste(0, mask=green.point(lambda value: 255 * (value > 150)))
    assert words["Red"].box == pytest.approx(ink.getbbox(), abs=4)


def test_a_scan_is_taken_in_parts_and_says_why_it_has_no_search():
    book, layouts, _ = imported([photograph(0, 0, 595, 842)] * 25)
    assert [s.title for s in book.sections[1:]] == ["Pages 1–10", "Pages 11–20", "Pages 21–25"]
    assert [(each.first_page, each.last_page) for each in layouts[1:]] == [
        (0, 9),
        (10, 19),
        (20, 24),
    ]
    (warning,) = book.warnings
    assert warning.code == "pdf-scanned"
    assert "search" in warning.message and "OCR" in warning.message


def test_a_long_deck_without_bookmarks_is_divided_by_tens_of_slides():
    slides = [
        Page(
            text(30, 40, f"Soil {name}", "bold", 16) + text(30, 90, f"• Dig pit {name}."),
            (450, 340),
        )
        for name in "abcdefghjkmnopqrstuwyz"
    ]
    book, layouts, _ = imported(slides)
    assert [s.title for s in book.sections[1:]] == ["Pages 1–10", "Pages 11–20", "Pages 21–22"]
    assert book.sections[2].text.count("Dig pit") == 10
    assert (layouts[2].first_page, layouts[2].last_page) == (10, 19)


def test_the_same_pdf_always_makes_the_same_file():
    pdf = build_pdf(textbook())
    assert as_epub("a.pdf", pdf) == as_epub("a.pdf", pdf)
