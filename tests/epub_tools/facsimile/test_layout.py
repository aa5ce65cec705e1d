"""A PDF's sections are laid out on its pages, with their words and links."""

from io import BytesIO

import pytest
from lxml import html

from epub_tools.convert.files import as_epub
from epub_tools.convert.pdf.layout import Box
from epub_tools.convert.pdf.page_map import PrintedPage, SectionLayout, WordBox
from epub_tools.facsimile.layout import facsimiles, laid_out
from epub_tools.facsimile.text_layer import text_layer
from epub_tools.read import read_book
from epub_tools.write.excerpts import excerpt
from epub_tools.write.quotations import quote, with_pictures
from tests.lti_app.reader.rivers import link, rivers
from tests.pdfs import Page, build_pdf, prose, rule, text

A4 = PrintedPage(595, 842, "1")


def opened(pdf):
    epub = BytesIO(as_epub("a.pdf", pdf))
    book = read_book(epub)
    return book, facsimiles(epub, book)


def test_the_layer_has_each_sections_text_exactly_and_a_shared_page_is_cut_between_them():
    book, laid = opened(rivers())
    for section in book.sections:
        layer = html.fragment_fromstring(text_layer(section, laid[section.id]), create_parent=True)
        assert layer.text_content() == section.text
    above, below = laid["springs"].leaves[-1], laid["floods"].leaves[0]
    assert above.page == below.page == 1
    assert (above.top, below.bottom) == (0, 842)
    assert 400 < above.bottom == below.top < 430


def test_another_sections_column_is_veiled_and_a_slides_early_step_is_left_out():
    def line(page, left, top):
        box = Box(left, top, left + 200, top + 10)
        return WordBox(int(left + top), int(left + top) + 1, page, box)

    first = SectionLayout("first", 0, 0, 1, 400, [line(1, 50, 60), line(1, 50, 380)])
    second = SectionLayout("second", 1, 54, 1, 842, [line(1, 50, 420), line(1, 320, 60)])
    laid = laid_out([PrintedPage(595, 842, "1", is_step=True), A4], [first, second])
    (one,), (other,) = laid["first"].leaves, laid["second"].leaves
    assert one.veils == (Box(320, 60, 520, 70),)
    assert other.veils == (Box(50, 60, 250, 70), Box(50, 380, 250, 390))


def test_links_lead_to_the_web_or_to_their_words_and_never_run_anything():
    book, laid = opened(rivers())
    floods = next(section for section in book.sections if section.id == "floods")
    links = [link for leaf in laid["springs"].leaves for link in leaf.links]
    assert [link.href for link in links] == [
        "https://example.org/rivers",
        f"floods#at={floods.text.index('Levees')}",
    ]


@pytest.mark.parametrize(
    ("rotation", "box"),
    [
        (0, (60, 90, 160, 104)),
        (90, (738, 60, 752, 160)),
        (180, (435, 738, 535, 752)),
        (270, (90, 435, 104, 535)),
    ],
)
def test_a_link_turns_with_its_page(rotation, box):
    address = link(60, 100, "/A << /S /URI /URI (https://example.org) >>")
    words = prose(60, 100, "Rivers run down to the sea, and the sea is never full. " * 4)
    _, laid = opened(build_pdf([Page(words, entries=f"/Rotate {rotation} /Annots [{address}]")]))
    ((leaf,),) = (each.leaves for each in laid.values())
    assert [each.box for each in leaf.links] == [box]


def test_a_formula_is_quoted_as_its_picture_and_never_as_its_scattered_signs():
    before = "The density of a body is the mass that each unit of its volume holds. " * 3
    fraction = text(260, 180, "d =", "italic") + rule(282, 177, 300)
    fraction += text(286, 172, "m", "italic") + text(287, 189, "V", "italic")
    book, _ = opened(build_pdf([prose(60, 100, before) + fraction + prose(60, 230, before)]))
    (section,) = book.sections
    sign = section.text.index("=")
    quotation = quote(section, section.text.rindex("holds", 0, sign), sign + 1)
    assert quotation.line == "holds. [formula]"
    (picture,) = html.fromstring(with_pictures(quotation, "/book/").html).iter("img")
    assert picture.get("src").removeprefix("/book/files/") in {r.path for r in book.resources}
    assert "<img" in excerpt(section, sign, sign + 1)
