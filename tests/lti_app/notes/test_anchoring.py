from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import select

from analysis.findings import Passage
from lti_app.course.books import course_books, load_section, read_upload
from lti_app.course.members import local_course
from lti_app.library.carry_over import adopt_edition, sweep
from lti_app.library.course_copy import copy_course
from lti_app.library.editions import take_upload
from lti_app.notes.anchoring import Alignment
from lti_app.privacy.erasure import erase_course
from lti_app.tables.courses import Launch
from lti_app.tables.notes import Note
from lti_app.tables.reading import Place
from tests.lti_app.notes.books import book_of
from tests.lti_app.notes.noting import draft_on, margin, send, words, write
from tests.people import sign_in

RAIN = "Rain falls from thick clouds in the afternoon."
WIND = "Wind blows from high pressure to low."
FOG = "Fog forms on clear and quiet nights."
DROPPED = "That is why your ears pop in a fast lift."
REWORDED = "a glass tube that stood in a dish"


def follow(old, new, quote, section="a"):
    start = old[section].rindex(quote)
    found = Alignment(book_of(**old), book_of(**new)).follow(
        Passage(section, start, start + len(quote))
    )
    return found and (found.section, found.start, new[found.section][found.start : found.end])


@pytest.mark.parametrize(
    ("new", "quote", "place"),
    [
        ({"a": f"New. {RAIN} {WIND} {FOG}"}, "ain fal", ("a", 6, "ain fal")),
        ({"a": f"{RAIN} {FOG}", "b": WIND}, "high", ("b", 16, "high")),
        (
            {"a": f"{RAIN} The wind moves from high pressure to low. {FOG}"},
            WIND,
            ("a", 47, "The wind moves from high pressure to low."),
        ),
        (
            {"a": f"{RAIN} Wind blows from high pressure. It goes to low. {FOG}"},
            WIND,
            ("a", 47, "Wind blows from high pressure. It goes to low."),
        ),
        ({"a": f"{RAIN} Water runs from hills to the sea. {FOG}"}, "from high", None),
        ({"a": f"{RAIN} {FOG}"}, WIND, None),
    ],
    ids=["shifted", "moved", "reworded", "split", "replaced", "deleted"],
)
def test_a_passage_is_followed_through_a_revision(new, quote, place):
    assert follow({"a": f"{RAIN} {WIND} {FOG}"}, new, quote) == place


def test_of_two_equal_sentences_the_noted_one_is_found():
    old = {"a": f"{RAIN} Try it. {WIND} Try it."}
    assert follow(old, {"a": f"{WIND} Try it. {RAIN} Try it."}, "Try it.") == ("a", 38, "Try it.")


def test_a_dropped_passage_does_not_land_on_its_twin():
    old = {"a": f"{RAIN} Find the mean of the data.", "b": f"{WIND} Find the mean of the data."}
    assert follow(old, {"b": old["b"]}, "Find the mean of the data.") is None
    old = {"a": f"{RAIN}\nFind the mean of x.\nFind the mean of y.\n{FOG}"}
    assert follow(old, {"a": f"{RAIN}\nFind the mean of y.\n{FOG}"}, "mean of x") is None
    assert follow(old, {"a": f"{RAIN}\nNow find the mean of y.\n{FOG}"}, "mean of x") is None


def test_a_label_that_was_renumbered_does_not_draw_its_notes_to_another_exercise():
    old = {"a": f"Exercise 1\n{RAIN}\nExercise 2\n{WIND}\n{FOG}"}
    assert follow(old, {"a": f"Exercise 1\n{WIND}\nExercise 2\n{FOG}"}, "Exercise 2") is None


def test_a_dropped_word_does_not_land_on_the_next_paragraph():
    old = {"a": f"{RAIN}\nFind the mistake in this table.\nTable 4.2\n{FOG}"}
    assert (
        follow(old, {"a": f"{RAIN}\nFind the mistake in this\nTable 4.2\n{FOG}"}, "table.") is None
    )


@pytest.fixture
def revised(sample_epub, guide, section, student):
    """A second edition, which rewords the passage of one note and drops that of another."""
    write(student, guide, section, "a glass tube standing in a dish", text="Kept")
    write(student, guide, section, DROPPED, text="Lost")
    revised = BytesIO()
    with ZipFile(sample_epub) as source, ZipFile(revised, "w") as copy:
        for name in source.namelist():
            content = source.read(name).replace(DROPPED.encode(), b"")
            copy.writestr(name, content.replace(b"tube standing", b"tube that stood"))
    return {"book": (BytesIO(revised.getvalue()), "second.epub")}


def kept_passage(db, course):
    """What the note's offsets cover in the edition that the course reads now."""
    db.expire_all()
    note, (held,) = db.scalar(select(Note).filter_by(text="Kept")), course_books(db, course)
    assert note.book_id == held.book_id
    return load_section(db, held.edition_id, note.section_id).text[note.start : note.end]


def test_notes_follow_a_new_edition_and_come_home_when_it_is_taken_back(
    db, course, guide, section, revised, student, instructor
):
    book = guide.book_id
    instructor.post(f"teach/{book}/edition", data=revised)
    assert kept_passage(db, course) == REWORDED
    assert words(margin(student, guide, section)) == ["Kept"]
    assert DROPPED in student.text(f"notebook/{book}?show=unplaced")
    assert "lacks the passage of 1 note" in instructor.text(f"teach/{book}/edition")
    instructor.post(f"teach/{book}/earlier-edition")
    assert words(margin(student, guide, section)) == ["Lost", "Kept"]


def test_going_back_restores_a_highlight_that_the_new_edition_had_cut(
    db, course, guide, section, sample_epub, student, instructor
):
    passage = "a glass tube standing in a dish"
    write(student, guide, section, passage, text="Kept")
    revised = BytesIO()
    with ZipFile(sample_epub) as source, ZipFile(revised, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"standing in a dish", b"standing"))
    file = {"book": (BytesIO(revised.getvalue()), "second.epub")}
    instructor.post(f"teach/{guide.book_id}/edition", data=file)
    for which, expected in (("earlier", passage), ("later", "a glass tube standing")):
        instructor.post(f"teach/{guide.book_id}/{which}-edition")
        assert kept_passage(db, course) == expected


def test_a_removed_book_comes_back_as_it_was_though_another_course_has_a_later_edition(
    app, db, course, guide, section, revised, student, instructor
):
    book, start = guide.book_id, section.text.index("a glass tube")
    student.post(f"places/{book}/{section.id}", data={"start": start})
    instructor.post(f"removed-books/{book}")
    elsewhere = sign_in(app, "Demo instructor", "instructor", course="Next term")
    elsewhere.post("books/reused", data={"book": book})
    elsewhere.post(f"teach/{book}/edition", data=revised)
    instructor.post("books/reused", data={"book": book})
    assert kept_passage(db, course) == "a glass tube standing in a dish"
    assert db.scalars(select(Place.start)).one() == start


def test_notes_follow_a_removed_book_that_is_uploaded_again(
    site, db, course, guide, sample_epub, revised, instructor
):
    same = {"book": (BytesIO(sample_epub.read_bytes()), "first.epub")}
    revised["edition-of"] = guide.book_id
    for file, passage in ((same, "a glass tube standing in a dish"), (revised, REWORDED)):
        instructor.post(f"removed-books/{guide.book_id}")
        instructor.post("books", data=file)
        sweep(site)
        assert kept_passage(db, course) == passage


def test_another_book_does_not_take_a_removed_books_notes(db, course, guide, revised, instructor):
    instructor.post(f"removed-books/{guide.book_id}")
    instructor.post("books", data={"book": (BytesIO(b"# Soups\n\nBoil the leeks."), "soups.md")})
    (held,) = course_books(db, course)
    assert held.book_id != guide.book_id


def test_erasing_another_course_spares_the_notes_in_a_removed_book(
    site, db, course, guide, revised, instructor
):
    other = local_course(db, "Last term")
    copy_course(db, course, other)
    db.commit()
    instructor.post(f"removed-books/{guide.book_id}")
    erase_course(site, db, other)
    instructor.post("books/reused", data={"book": guide.book_id})
    assert kept_passage(db, course) == "a glass tube standing in a dish"


def test_a_note_saved_as_the_edition_changes_is_sent_again_and_placed(
    monkeypatch, db, course, guide, section, revised, student, instructor
):
    instructor.post(f"teach/{guide.book_id}/edition", data=revised)
    draft = draft_on(section, "barometer", text="Late")
    with monkeypatch.context() as patch:  # as for a request that began before the upload ended
        patch.setattr("lti_app.notes.views.notes.find_guide", lambda book: guide)
        assert send(student, guide, draft).status_code == 409
    assert db.get(Note, draft["id"]) is None
    assert send(student, guide, draft).status_code == 200
    assert db.get(Note, draft["id"]).edition_id == course_books(db, course)[0].edition_id


def test_others_can_write_while_editions_are_aligned(
    monkeypatch, site, db, course, guide, section, revised, student, instructor
):
    def align(old, new):
        kept = student.post(f"places/{guide.book_id}/{section.id}", data={"start": 0})
        statuses.append(kept.status_code)
        return Alignment(old, new)

    statuses = []
    monkeypatch.setattr("lti_app.library.carry_over.Alignment", align)
    launch, (held,) = db.get(Launch, instructor.launch_id), course_books(db, course)
    upload = read_upload("second.epub", revised["book"][0])
    adopt_edition(db, course, take_upload(site, db, launch, upload, held.edition))
    db.commit()
    sweep(site)
    assert statuses == [204]
    assert db.scalars(select(Place.edition_id)).one() != guide.edition_id


@pytest.mark.parametrize("quote", ["Po\xadros\xadi\xadty", "ros\xadi", "a\xadble vol\xadume"])
def test_a_note_keeps_its_letters_when_soft_hyphens_go(quote):
    old = "Po\xadros\xadi\xadty is a\xadvail\xada\xadble vol\xadume."
    found = follow({"a": old}, {"a": old.replace("\xad", "")}, quote)
    assert found[2] == quote.replace("\xad", "")
