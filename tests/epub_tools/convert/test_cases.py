"""The corpus's small files that were once misread, and its real documents."""

import pytest

from epub_tools.convert.files import read_source
from tests import needs
from tests.epub_tools.convert.documents import formulas, texts, tree, words


def headings(book):
    return texts(book, "h1", "h2")


def titles(book):
    return [section.title for section in book.sections]


def found(path):
    return lambda book: tree(book).xpath(path)


def count(word):
    return lambda book: sum(word in section.text.lower() for section in book.sections)


def opening(book):
    return book.title, texts(book, "b", "sup"), headings(book)


CASES = {
    "word-equations.docx": (formulas, ["W", "ρ=W/V"]),
    "word-list-numbers.docx": (found("//li/@value | //li//ol/@type"), [*"123a12"]),
    "word-heading-numbers.docx": (
        headings,
        ["3 Water in soil", "3.1 Porosity", "3.2 Permeability"],
    ),
    "word-own-heading-styles.docx": (headings, ["Measuring soil", "Porosity", "Permeability"]),
    "word-hidden-answer.docx": (count("answer"), 0),
    "epub-links-without-file.epub": (lambda book: found("//a/@href")(book)[0][-9:], "#b-drains"),
    "epub-soft-hyphens.epub": (count("porosity"), 3),
    "epub-katex-formula.epub": (lambda book: "is WV when" in words(book), True),
    "epub-formula-in-title.epub": (titles, ["1 The ϕ scale of grain size"]),
    "epub-framed-svg-formula.epub": (
        found("//rect/@fill | //rect/@stroke-width"),
        ["70px", "none"],
    ),
    "epub-tags-in-part-title.epub": (titles, ["Part I. Testing in situ", "1. Pores"]),
    "markdown-bracket-formulas.md": (lambda book: len(formulas(book)), 3),
    "markdown-own-macros.md": (formulas, ["𝐪=−K∇h"]),
    "html-sphinx-page.html": (opening, ("Pores", [], ["Pores"])),
    "html-google-docs-export.html": (
        opening,
        ("Life in the soil", ["Biomass", "9"], ["Life in the soil", "Counting"]),
    ),
    "text-decomposed-accents.txt": (count("n\xe9v\xe9"), 1),
}


@pytest.mark.parametrize("name", CASES)
def test_a_case_reads_truly_and_needs_no_warning(name):
    book, (measure, expected) = read_source(needs.corpus(f"cases/{name}")), CASES[name]
    assert (measure(book), book.warnings) == (expected, ())


def test_the_same_notes_read_alike_in_three_formats():
    word, markdown, page = (
        read_source(needs.corpus(f"books/documents/mechanics-week2-notes.{suffix}"))
        for suffix in ("docx", "md", "html")
    )
    assert titles(word) == titles(markdown) == titles(page)
    assert len(formulas(word)) == 121
    assert formulas(markdown) == formulas(page)
