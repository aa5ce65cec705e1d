from epub_tools.book import BlockKind, GlossaryEntry
from tests.analysis.written import index_of, section

ISOBAR = "An *isobar* is a line that joins places of equal pressure."
USED = "Each isobar on a map curves round a low."
LONG = "The wind blows along these lines, and it is the stronger the closer they lie. " * 4


def passage_of(*paragraphs, **fields):
    written = section("maps", *paragraphs)
    passage = index_of(written, **fields).concepts["isobar"].passage
    return written.text[passage.start : passage.end].splitlines()


def test_a_person_is_no_concept_though_a_theory_is_named_after_him():
    atoms = section(
        "bohr",
        "Niels *Bohr* (1885–1962) studied the atom. Bohr proposed that its orbits are fixed.",
        "The *Bohr radius* is the size of the smallest orbit that an electron can have.",
    )
    concepts = index_of(atoms).concepts
    assert "bohr-radius" in concepts
    assert not {"bohr", "niels-bohr"} & concepts.keys()


def test_a_prop_of_a_running_example_is_no_concept():
    story = "Suppose that he buys a bus ticket. A bus ticket costs him two burgers."
    lesson = section("choice", "A budget is the money that one can spend.", *[story] * 3)
    concepts = index_of(lesson).concepts
    assert "budget" in concepts
    assert "bus-ticket" not in concepts


def test_an_opening_and_a_recap_yield_to_the_lesson():
    for frame in ("introduction", "summary"):
        framed = section(frame, ISOBAR, parent="weather")
        taught = "A line of equal pressure on a map is called an *isobar*."
        lesson = section("maps", taught if frame == "introduction" else USED, parent="weather")
        order = (framed, lesson) if frame == "introduction" else (lesson, framed)
        isobar = index_of(section("weather"), *order).concepts["isobar"]
        assert (isobar.home, isobar.passage.section) == ("maps", "maps")


def test_an_opening_that_alone_explains_a_term_is_its_home():
    opening = section("introduction", ISOBAR, parent="weather")
    lesson = section("maps", USED, parent="weather")
    assert index_of(section("weather"), opening, lesson).concepts["isobar"].home == "introduction"


def test_the_passage_is_the_whole_paragraph():
    paragraph = f"{LONG}{ISOBAR}"
    assert passage_of(LONG, paragraph, LONG) == [paragraph.replace("*", "")]


def test_the_passage_has_its_formula_and_the_rest_of_that_sentence():
    rest = [(BlockKind.FORMULA, "p(x, y) = c"), "where c is a constant."]
    lines = passage_of(f"{LONG}{ISOBAR} It obeys", *rest, LONG)
    assert lines[1:] == ["p(x, y) = c", "where c is a constant."]


def test_the_passage_has_the_code_that_the_next_paragraph_leads_to():
    lines = passage_of(f"{LONG}{ISOBAR}", "We draw one so:", (BlockKind.CODE, "contour(p)"), LONG)
    assert lines[1:] == ["We draw one so:", "contour(p)"]


def test_a_passage_that_continues_a_sentence_starts_where_that_does():
    lines = passage_of(
        LONG, "The curve", (BlockKind.FORMULA, "p = c"), f"is called an *isobar*. {LONG}"
    )
    assert lines[:2] == ["The curve", "p = c"]


def test_the_prose_explains_what_the_summary_defines():
    prose = f"{LONG}Each *isobar* curves round a low."
    assert passage_of(prose, (BlockKind.SUMMARY, ISOBAR)) == [prose.replace("*", "")]


def test_a_headword_that_the_prose_lacks_has_the_paragraph_nearest_to_its_entry():
    entry = GlossaryEntry("isobar", "a contour of equal pressure", "maps", 0)
    nearest = "Forecasters draw a contour through the places of equal pressure."
    assert passage_of(LONG, nearest, glossary=(entry,)) == [nearest]
