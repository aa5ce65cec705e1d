"""The corpus's small files that were once misread, and its real documents."""

import pytest
from click.testing import CliRunner

from epub_tools.convert.files import read_source
from lti_app.cli.main import main
from lti_app.course.group_sheets import read_groups
from lti_app.studio.csv_json import read_csv
from lti_app.tables.courses import User
from tests import needs
from tests.epub_tools.convert.documents import formulas, texts, tree, words
from tests.lti_app.studio.test_syllabus_tables import COLLECTION


def headings(book):
    return texts(book, "h1", "h2")


def titles(book):
    return [section.title for section in book.sections]


def found(path):
    return lambda book: tree(book).xpath(path)


def count(word):
    return lambda book: sum(word in section.text.lower() for section in book.sections)


def times(*phrases):
    return lambda book: [words(book).count(phrase) for phrase in phrases]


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
    "pdf-exponents-and-fractions.pdf": (
        lambda book: (times("1½ litres", "10³ grams")(book), texts(book, "sup")),
        ([1, 1], ["9"]),
    ),
    "pdf-compact-maths-font.pdf": (times("Then ∀x ∈ S, x ≤ 1."), [1]),
    "pdf-tex-accents.pdf": (times("löss", "régime"), [1, 1]),
    "pdf-paper-headings.pdf": (
        headings,
        ["Water in three soils", "1 Porosity", "2 Permeability", "3 Compaction"],
    ),
    "pdf-running-heads.pdf": (count("chapter 1. porosity"), 0),
    "pdf-slides-with-pauses.pdf": (
        times("Porosity is", "Permeability is", "Compaction is"),
        [1] * 3,
    ),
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


def test_the_case_of_an_empty_list_is_refused():
    files = (needs.corpus(f"cases/{name}") for name in CASES if name.endswith(".md"))
    listed = needs.corpus("cases/order-empty-list.txt")
    result = CliRunner().invoke(main, ["order", *map(str, files), "--against", str(listed)])
    assert (result.exit_code, "names none of the items" in result.stderr) == (1, True)


def test_the_case_of_a_syllabus_names_its_chapters():
    table = needs.corpus("cases/syllabus-chapter-and-title.csv").read_bytes()
    assert [reading.key for reading in read_csv(table, COLLECTION)] == ["b:air", "b:water"]


def test_the_case_of_moodles_participants_passes_over_staff():
    table = needs.corpus("cases/groups-moodle-participants.csv").read_bytes()
    assert read_groups(table, [User(id=1, name="Demo student", id_number="")]) == {1: ["Team 1"]}


def test_the_same_notes_read_alike_in_three_formats():
    word, markdown, page = (
        read_source(needs.corpus(f"books/documents/mechanics-week2-notes.{suffix}"))
        for suffix in ("docx", "md", "html")
    )
    assert titles(word) == titles(markdown) == titles(page)
    assert len(formulas(word)) == 121
    assert formulas(markdown) == formulas(page)
