from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from epub_tools.book import Block, BlockKind, Book, Section, Span
from lti_app.course.books import read_upload
from lti_app.demo.app import add_demo_book
from lti_app.search.index import build_index, fold, read_index
from lti_app.search.query import patterns_for, respelled, search
from lti_app.search.snippets import hit_on
from lti_app.tables.books import SearchIndex
from tests.browsing import PHONE
from tests.epub_tools.small_books import files, read
from tests.lti_app.notes.books import book_of

TEXT = (
    "The Café’s densities vary.\nA well-known\u00a0law, in C++ or a+b.\nStudies of art are a start."
)


def hits_in(book, query):
    index, sections = read_index(build_index(book)), {each.id: each for each in book.sections}
    patterns = patterns_for(index, query)
    return [hit_on(page, sections[page.section_id], patterns) for page in search(index, patterns)]


def found(text, query, language="en"):
    hits = hits_in(book_of(language, one=text), query)
    return [text[span.start : span.end] for hit in hits for span in hit.matches]


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("cafe", ["Café"]),
        ("CAFE\u0301", ["Café"]),
        ("café's", ["Café’s"]),
        ("density", ["densities"]),
        ("what is density?", ["densities"]),
        ("study", ["Studies"]),
        ("art", ["art"]),
        ("“well known  law”", ["well-known\u00a0law"]),
        ('"known well"', []),
        ('"density"', []),
        ("c++", ["C++"]),
        ("(c++)", ["C++"]),
        ("a+b?", ["a+b"]),
        ("(density)", ["densities"]),
        ("[art].", ["art"]),
        ("*art*", ["art"]),
        ("density,law", ["densities", "law"]),
        ("density/law", ["densities", "law"]),
        ("density & law", ["densities", "law"]),
        ("density—law", ["densities", "law"]),
        ('"law in"', ["law, in"]),
        ('"well-known law."', ["well-known\u00a0law"]),
        ('"art', ["art"]),
        (".*", []),
        ("art pottery", []),
    ],
)
def test_words_are_found_as_people_type_them(query, matches):
    assert found(TEXT, query) == matches


def test_brackets_and_commas_do_not_narrow_a_search_to_where_the_book_has_them_too():
    text = "Its drag (viscosity) is 1,000 units.\nViscosity falls by 1 in 000."
    assert found(text, "(viscosity)") == ["viscosity", "Viscosity"]
    assert found(text, "1,000") == ["1,000"]


def test_a_word_finds_the_forms_that_drop_its_last_letter():
    assert found("Using a lens, we use light as usual.", "use") == ["Using", "use"]


def test_cells_with_no_space_between_them_are_words_of_their_own():
    cells = (Block(BlockKind.TABLE, 0, 4), Block(BlockKind.TABLE, 4, 10))
    book = Book("A book", (Section("one", "", "One", "MassVolume", blocks=cells),))
    assert hits_in(book, "mass volume")[0].matches == [Span(0, 4), Span(4, 10)]


def test_a_hit_quotes_formulas_scripts_and_its_whole_row():
    formula = "<math><mfrac><mi>m</mi><mi>V</mi></mfrac></math>"
    rows = [("Gold", "19.32", "solid"), ("Mercury", "13.6", "liquid"), ("Air", "0.001", "gas")]
    table = "".join("<tr><td>" + "</td><td>".join(row) + "</td></tr>" for row in rows)
    body = f"<p>Density is {formula} in 10<sup>3</sup> kg.</p><table>{table}</table>"
    book = read(files(body))
    quoted = [hits_in(book, query)[0].snippet().words for query in ("density", "liquid")]
    assert [words.text for words in quoted] == [
        "Density is m/V in 10³ kg.",
        "Mercury | 13.6 | liquid",
    ]
    assert "<mfrac>" in quoted[0].html


def test_a_long_query_is_refused(guide, student):
    response = student.get(f"search/{guide.book_id}?q={'air,' * 41}")
    assert (response.status_code, "up to 40 words" in response.text) == (400, True)


def test_a_script_without_spaces_is_searched_inside_its_runs():
    assert found("山路を登りながら、こう考えた。", "ながら", "ja") == ["ながら"]


@given(st.text(max_size=30))
def test_folding_keeps_offsets_and_no_query_fails(text):
    assert len(fold(text)) == len(text)
    printed = "".join(filter(str.isprintable, text))  # XML allows a book no control character
    for hit in hits_in(book_of(one=f"{TEXT} {printed}"), text):
        assert "<mark" in hit.snippet().words.html


def test_words_side_by_side_outrank_words_apart():
    book = book_of(apart="Air is thin. Pressure, pressure and air.", together="Air pressure falls.")
    assert [hit.section.id for hit in hits_in(book, "air pressure")] == ["together", "apart"]


def test_a_slip_gets_a_suggestion_only_if_that_finds_something():
    index = read_index(build_index(book_of(one=TEXT)))
    assert respelled(index, "denisties") == "densities"
    assert respelled(index, "denisties pottery") == ""


def test_the_section_that_explains_a_concept_comes_first_with_its_definition(guide, student):
    page = student.page(f"search/{guide.book_id}?q=Dew+points")
    assert page.xpath("//*[@class='hits']//a/text()")[0] == "2.2 Humidity and the Dew Point"
    assert "temperature" in page.find_class("notice")[0].text_content()


def test_a_print_page_opens_at_its_mark(site, sample_epub, student, open_page):
    paged = BytesIO()
    with ZipFile(sample_epub) as source, ZipFile(paged, "w") as copy:
        for name in source.namelist():
            mark = b'<span epub:type="pagebreak" id="p12" title="12"/>Carry a'
            copy.writestr(name, source.read(name).replace(b"Carry a", mark))
    paged.seek(0)
    book = add_demo_book(site, read_upload("paged.epub", paged)).book_id
    assert "no print page “13”" in student.get(f"pages/{book}?page=13").text
    page = open_page(student, f"books/{book}/", **PHONE)
    page.get_by_label("Print page").tap()
    page.keyboard.type("p. 12\n")
    expect(page.get_by_text("Carry a barometer")).to_be_in_viewport()


def test_a_book_is_searched_before_its_analysis(site, db, sample_epub, student):
    other = BytesIO(sample_epub.read_bytes() + b"\0")  # or it would be the course's own copy
    edition = add_demo_book(site, read_upload("other.epub", other))
    assert db.get(SearchIndex, edition.id) is None
    assert student.page(f"search/{edition.book_id}?q=barometer").xpath("//*[@class='hits']//a")
    assert db.get(SearchIndex, edition.id) is not None


def test_the_analysis_leaves_an_index_so_that_no_search_waits_for_one(db, guide):
    assert read_index(db.get_one(SearchIndex, guide.edition_id).content).pages


def test_a_search_gives_no_solution_away():
    book = read(files("<h2>Quiz</h2><p>1. What pulls the sea?<br/>Answer: the Moon</p>"))
    assert hits_in(book, "Moon") == []
    (hit,) = hits_in(book, "pulls")
    assert hit.snippet().words.text == "1. What pulls the sea?"
