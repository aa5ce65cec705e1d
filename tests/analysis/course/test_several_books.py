from dataclasses import replace

from analysis.course.several_books import concept_key, find_loans, join_books
from analysis.findings import Requirement
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.planner import make_plan
from tests.analysis.small_courses import MECHANICS, findings


def joined_with(second, **texts):
    books = {"one": MECHANICS, "two": second}
    return join_books(books, find_loans(books, lambda book: texts))


def test_a_plan_crosses_to_the_book_that_defines_what_a_section_uses():
    text = "Net forces bend beams. The net force on a bridge is zero, as is any net force at rest."
    text += " The net force is a sum."
    joined = joined_with(findings(("bridges", 10, {}, {})), bridges=text)
    plan = make_plan(map_course(joined), Knowledge(), sections=["two:bridges"])
    assert [step.section for step in plan.steps][-2:] == ["one:forces", "two:bridges"]
    (use,) = joined.sections["two:bridges"].uses
    assert (text[use.start : use.end], use.count) == ("Net forces", 4)


def test_a_primer_that_was_added_last_lends_and_does_not_borrow():
    primer = findings(("sums", 5, {"vector sum": "arrows laid end to end"}, {}))
    texts = dict.fromkeys(MECHANICS.sections, "vector sum " * 9)
    joined = joined_with(primer, **texts, sums="net force " * 3)
    plan = make_plan(map_course(joined), Knowledge(), sections=["one:forces"])
    assert "two:sums" in [step.section for step in plan.preparation]
    assert joined.sections["two:sums"].requires == ()


def test_a_stray_word_does_not_send_a_reader_to_another_book():
    text = "The acceleration of prices, and then more acceleration."
    joined = joined_with(findings(("prices", 10, {}, {})), prices=text)
    assert joined.sections["two:prices"].requires == ()


def test_a_concept_learnt_in_one_book_is_known_in_the_other():
    second = findings(
        ("statics", 10, {"net force": "all forces added"}, {}),
        ("bridges", 10, {}, {"statics": (1, {"net force": 20})}),
    )
    course = map_course(joined_with(second))
    unprepared = make_plan(course, Knowledge(), sections=["two:bridges"])
    assert [step.section for step in unprepared.preparation] == ["two:statics"]
    assert not make_plan(
        course, course.knowing(["one:forces"]), sections=["two:bridges"]
    ).preparation


def test_one_word_with_two_meanings_stays_two_concepts():
    joined = joined_with(findings(("money", 5, {"velocity": "how often a coin is spent"}, {})))
    assert joined.concepts[concept_key(joined, "one", "velocity")].home == "one:motion"
    assert joined.concepts[concept_key(joined, "two", "velocity")].home == "two:money"


def test_a_cross_reference_is_still_one_after_joining():
    book = findings(("a", 5, {}, {}), ("b", 5, {}, {}))
    book.sections["b"] = replace(book.sections["b"], requires=(Requirement("a", 1, (), True),))
    plan = make_plan(map_course(joined_with(book)), Knowledge(), sections=["two:b"])
    assert plan.steps[0].reason == "The authors refer to it in your reading."


def test_a_concept_is_at_home_in_the_first_book_that_explains_it_best():
    def book(definition="", excerpt=""):
        first_book = findings(("a", 5, {"net force": definition}, {}))
        concept = replace(first_book.concepts["net-force"], definition=definition, excerpt=excerpt)
        return replace(first_book, concepts={concept.id: concept})

    def home(first, second):
        return join_books({"one": first, "two": second}).concepts["net-force"].home

    quoted, defined = book(excerpt="Add them."), book("all forces added")
    assert [home(book(), quoted), home(quoted, defined)] == ["two:a", "two:a"]
    assert [home(quoted, quoted), home(defined, quoted)] == ["one:a", "one:a"]
