"""Definitions and checks quote the book truly, whichever release stored them."""

import json
from dataclasses import replace

import msgspec
import pytest
from click.testing import CliRunner
from lxml import html

from analysis.findings import Concept, Passage
from analysis.pipeline import analyze
from epub_tools.read import read_book
from epub_tools.write.spelling import BLANK
from lti_app.cli.commands.analyze import command as analyze_command
from lti_app.cli.report import render_report
from lti_app.course.books import load_book, read_upload, store_edition
from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus, DefinitionChange
from lti_app.course.checks import check_question_id
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.members import local_user
from lti_app.course.question_markup import DRAWN_BLANK
from lti_app.course.quotations import stem_of, with_quotations
from lti_app.course.summaries import Wording
from lti_app.library.carry_over import adopt_edition
from lti_app.library.jobs import quote_stored
from lti_app.tables.books import Analysis
from lti_app.tables.courses import Launch
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.epub_tools.small_books import files, zipped
from tests.lti_app.study.pages import press, words

ENERGY = (
    "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>m</mi><msup><mi>v</mi><mn>2</mn></msup></math>"
)
LONG_SUM = "<math>" + "<mi>m</mi><mo>+</mo>" * 30 + "<mi>m</mi></math>"
MOTION = f"""<h1>Tides</h1>
<p>A body that moves has <dfn>kinetic energy</dfn>, and it loses kinetic energy as it slows down.
The <dfn>total mass</dfn> of the water stays the same, as <a href="#ebb">[link]</a> shows.
In the water there is an <dfn>sp<sup>3</sup> orbital</dfn>, and it is on each of the atoms.</p>
<figure id="ebb"><figcaption>Figure 1.2 The ebb.</figcaption></figure>
<dl epub:type="glossary">
<dt>kinetic energy</dt><dd>what a body has because it moves, equal to {ENERGY}</dd>
<dt>total mass</dt><dd>the sum of the masses of all the parts, {LONG_SUM}</dd>
<dt>sp<sup>3</sup> orbital</dt><dd>one of four that point to the corners of a tetrahedron</dd>
</dl>"""
TRUE = "what a body has because it moves, equal to (1/2)mv²"


@pytest.fixture
def epub(tmp_path):
    path = tmp_path / "motion.epub"
    path.write_bytes(zipped(files(MOTION)).getvalue())
    return path


@pytest.fixture
def guide(site, db, course):
    """With findings as 0.1.0 stored them: flattened, and with no ranges, then quoted."""
    upload = read_upload("motion.epub", zipped(files(MOTION)))
    edition = store_edition(site, db, local_user(db, "Uploader"), upload, None)
    found = analyze(load_book(db, edition.id))
    concepts = {key: replace(concept, source=()) for key, concept in found.concepts.items()}
    assert concepts["kinetic-energy"].definition.endswith("12mv2")
    edition.findings = msgspec.json.encode(replace(found, concepts=concepts))
    edition.analysis = Analysis.DONE
    adopt_edition(db, course, edition, shown=True)
    db.commit()
    quote_stored(site, edition.id)
    db.expire_all()
    return course_guides(db, course)[edition.book_id]


@pytest.fixture
def store(db, guide, instructor):
    def store(kind, value):
        change = kind(value, "kinetic-energy", guide.book_id)
        record_edit(
            db,
            db.get_one(Launch, instructor.launch_id),
            Wording.SENTENCE(sentence="Edited."),
            [change],
        )
        db.commit()

    return store


def assert_typeset(page):
    assert page.xpath("//*[@class='quotation']//mfrac")
    assert not any("12mv2" in text for text in page.xpath("//text()"))


def test_stored_findings_are_shown_with_the_books_formulas(guide, student, instructor):
    assert_typeset(student.page("concepts/kinetic-energy"))
    form = instructor.page(f"teach/{guide.book_id}/concepts/kinetic-energy")
    assert_typeset(form)
    assert form.xpath("//textarea[@name='definition']/text()") == [TRUE]


@pytest.mark.parametrize("formula", ["12mv2", "(1/2)mv²"])
def test_a_definition_that_staff_edited_keeps_its_formula(store, student, formula):
    store(DefinitionChange, f"The energy of motion, equal to {formula} in all.")
    page = student.page("concepts/kinetic-energy")
    assert_typeset(page)
    assert "The energy of motion" in words(page)


@pytest.mark.parametrize("opening", ["What a body has because it moves", "Name the energy"])
def test_a_check_approved_while_flat_is_shown_truly_and_marked_as_before(
    guide, store, student, opening
):
    stem = f"{opening}, equal to 12mv2"
    store(CheckChange, CheckRuling(stem, "kinetic energy", ("sp3 orbital",), CheckStatus.APPROVED))
    ask = f"questions/{guide.book_id}/{check_question_id('kinetic-energy')}"
    page = student.page(ask)
    assert_typeset(page)
    assert words(page.xpath("//label[input/@value='sp3 orbital']")[0]) == "sp³ orbital"
    assert "one more try" in words(press(student, ask, "Answer", response="sp3 orbital"))
    outcome = press(student, f"{ask}?show=form", "Answer", response="kinetic energy")
    assert "Right at the second try" in words(outcome)
    assert_typeset(outcome)


def test_a_blank_is_drawn_in_the_text_and_never_in_a_formulas_attribute():
    formula = f'<math><mi width="{BLANK}">x</mi></math>'
    markup = f'<span class="quotation">A tide is {formula}.</span>'
    concept = Concept("tide", "tide", "a", Passage("a", 0, 9), "A tide is x.", markup=markup)
    stem = stem_of(f"A {BLANK} is x.", concept)
    assert f"A {DRAWN_BLANK} is {formula}." in stem.html


def test_analyze_gives_formulas_in_a_linear_form(epub):
    data = json.loads(CliRunner().invoke(analyze_command, [str(epub), "--json"]).stdout)
    definitions = {concept["name"]: concept["definition"] for concept in data["concepts"]}
    assert definitions["kinetic energy"] == TRUE
    assert "sp³ orbital" in definitions


def test_the_report_on_a_book_with_formulas_carries_the_maths_font(epub):
    book = read_book(epub)
    page = html.fromstring(render_report(book, with_quotations(book, analyze(book))))
    assert any(link.startswith("data:font/woff2") for _, _, link, _ in page.iterlinks())


def test_a_long_formula_has_its_font_and_fits_a_phone(guide, student, open_page):
    page = open_page(student, "concepts/total-mass", **PHONE)
    formula = page.locator(".quotation math").first
    assert "Book Maths" in formula.evaluate("math => getComputedStyle(math).fontFamily")
    assert formula.evaluate("math => math.scrollWidth > math.clientWidth")
    assert not scrolls_sideways(page)
    assert accessibility_faults(page) == []


def test_a_placeholder_reference_reads_as_what_it_leads_to(guide, student, open_page):
    page = open_page(student, f"books/{guide.book_id}/tides")
    assert page.get_by_role("link", name="Figure 1.2", exact=True).is_visible()
    assert "[link]" not in page.locator("#book").inner_text()
