from uuid import uuid4

import pytest
from markdown_it import MarkdownIt
from sqlalchemy import delete, select

from lti_app.course.changes import GroupChange
from lti_app.course.edits import record_edit
from lti_app.course.members import local_course
from lti_app.course.summaries import Wording
from lti_app.library.course_copy import copy_course
from lti_app.library.note_copies import copy_staff_notes
from lti_app.notes.flags import most_flagged
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import Launch, Role, User
from lti_app.tables.edits import Edit
from lti_app.tables.notes import HelpfulVote, Note
from tests.lti_app.notes.noting import draft_on, looks, margin, reply, send, words, write
from tests.people import sign_in

ON = {"on": "yes"}


def put_in_groups(db, instructor, groups):
    changes = [GroupChange(name, person.user_id) for person, name in groups]
    record_edit(
        db, db.get(Launch, instructor.launch_id), Wording.SENTENCE(sentence="Groups"), changes
    )
    db.commit()


def test_each_audience_sees_what_the_author_was_promised(
    app, db, guide, section, student, classmate, instructor
):
    outsider = sign_in(app, "Student 3", "student")
    put_in_groups(db, instructor, [(student, "A"), (classmate, "A"), (outsider, "B")])
    for audience in ("private", "instructors", "group", "class"):
        write(student, guide, section, text=audience, audience=audience)
    write(student, guide, section, text="flag", kind="confusing", audience="class")
    write(instructor, guide, section, text="staff", audience="class")
    expected = [
        (student, {"private", "instructors", "group", "class", "flag", "staff"}),
        (instructor, {"instructors", "group", "class", "flag", "staff"}),
        (classmate, {"group", "class", "staff"}),
        (outsider, {"class", "staff"}),
        (sign_in(app, "Designer", "designer"), {"staff"}),
        (sign_in(app, "Visitor", "guest"), {"staff"}),
    ]
    for person, seen in expected:
        assert set(words(margin(person, guide, section))) == seen
        assert len(looks(person, guide, section)) == len(seen)
        assert set(words(person.page(f"notebook/{guide.book_id}"))) == seen


def test_a_thread_is_marked_once_and_in_colour_only_for_who_began_it(
    guide, section, student, classmate
):
    reply(classmate, guide, write(student, guide, section, audience="class", colour="blue"), "Yes")
    assert looks(student, guide, section) == ["blue"]
    assert looks(classmate, guide, section) == ["shared"]


def test_an_answer_to_a_flag_reaches_its_author_alone(
    guide, section, student, classmate, instructor
):
    flag = write(student, guide, section, kind="confusing")
    reply(instructor, guide, flag, "Think of a stack of books.")
    assert words(margin(student, guide, section)) == ["Think of a stack of books."]
    assert words(margin(classmate, guide, section)) == []


def test_a_preview_leaves_nothing_for_the_class(app, db, course, guide, section, student):
    preview = sign_in(app, "Preview", "student", member_as=Role.GUEST)
    write(preview, guide, section, text="Testing", audience="class")
    write(preview, guide, section, kind="error")
    assert words(margin(student, guide, section)) == []
    assert most_flagged(db, course) == []


def test_nobody_touches_a_note_that_is_not_theirs(guide, section, student, classmate, instructor):
    private = write(student, guide, section, text="Mine")
    shared = write(student, guide, section, text="Ours", audience="class")
    for person in (classmate, instructor):
        assert send(person, guide, {"id": shared, "text": "Changed"}).status_code == 403
        assert send(person, guide, {"id": private, "text": "Changed"}).status_code == 404
        answer = {"id": uuid4().hex, "thread": private, "text": "Hello"}
        assert send(person, guide, answer).status_code == 404
        assert person.post(f"note/{shared}/delete").status_code == 403
        assert person.post(f"note/{private}/vote", data=ON).status_code == 404
    assert classmate.post(f"note/{shared}/hide", data=ON).status_code == 403
    assert student.post(f"note/{shared}/endorse", data=ON).status_code == 403
    assert student.post(f"note/{shared}/vote", data=ON).status_code == 403
    assert words(margin(student, guide, section)) == ["Mine", "Ours"]


def test_a_note_sent_twice_is_saved_once(guide, section, student):
    draft = draft_on(section, "pressure", text="Once")
    assert [send(student, guide, draft).status_code for _ in range(2)] == [200, 200]
    assert words(margin(student, guide, section)) == ["Once"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "x" * 10_001}, "up to 10,000"),
        ({"exact": " "}, "no passage"),
        ({"audience": "group"}, "cannot share with the group"),
        ({"start": -1}, "cannot be read"),
        ({"id": "1"}, "cannot be read"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(guide, section, student, fields, cause):
    response = send(student, guide, draft_on(section, "pressure") | fields)
    assert response.status_code == 400
    assert cause in response.json["error"]


def test_a_note_that_waited_through_a_new_edition_is_kept(guide, section, student):
    late = draft_on(section, "pressure", text="Late") | {"exact": "A dropped sentence."}
    assert send(student, guide, late).json["message"].endswith("Notes for the whole book.")
    assert words(student.page(f"notebook/{guide.book_id}?show=unplaced")) == ["Late"]


def test_the_endorsed_and_the_helpful_rise(guide, section, student, classmate, instructor):
    _, helpful, endorsed = (
        write(student, guide, section, text=text, audience="class")
        for text in ("Plain", "Helpful", "Endorsed")
    )
    for _ in range(2):
        classmate.post(f"note/{helpful}/vote", data=ON)
    instructor.post(f"note/{endorsed}/endorse", data=ON)
    assert words(margin(classmate, guide, section)) == ["Endorsed", "Helpful", "Plain"]
    assert "Helpful to 1" in margin(student, guide, section).text_content()
    send(student, guide, {"id": endorsed, "text": "Reworded", "audience": "class"})
    assert words(margin(classmate, guide, section)) == ["Helpful", "Plain", "Reworded"]


def test_replies_never_reach_more_people_than_their_authors_knew(
    guide, section, student, classmate, instructor
):
    asked = write(student, guide, section, text="Asked", audience="instructors")
    reply(instructor, guide, asked, "Between us")
    widened = send(student, guide, {"id": asked, "text": "Asked", "audience": "class"})
    assert "Others have replied" in widened.json["error"]
    assert words(margin(classmate, guide, section)) == []


def test_hiding_a_note_can_be_undone(db, guide, section, student, classmate, instructor):
    rude = write(student, guide, section, text="Rude", audience="class")
    instructor.post(f"note/{rude}/hide", data=ON)
    assert words(margin(classmate, guide, section)) == looks(classmate, guide, section) == []
    assert "Hidden by an instructor" in margin(student, guide, section).text_content()
    db.scalars(select(Edit)).one().undone = True
    db.commit()
    assert words(margin(classmate, guide, section)) == ["Rude"]


def test_erasing_a_student_keeps_the_replies_of_others(
    db, guide, section, student, classmate, instructor
):
    asked = write(student, guide, section, text="My question", audience="class")
    answer = reply(classmate, guide, asked, "An answer")
    reply(student, guide, asked, "My thanks")
    student.post(f"note/{answer}/vote", data=ON)
    db.execute(delete(User).filter_by(id=student.user_id))
    db.commit()
    assert words(margin(instructor, guide, section)) == ["An answer"]
    assert db.scalars(select(Note.text)).all() == ["An answer"]
    assert db.scalars(select(HelpfulVote)).all() == []
    reply(instructor, guide, asked, "The thread goes on")


def test_a_course_copy_has_the_instructors_notes_and_nothing_of_students(
    app, db, course, guide, section, student, instructor
):
    tip = write(instructor, guide, section, text="A tip", audience="class")
    write(instructor, guide, section, text="Say this in class")
    reply(student, guide, tip, "Thanks")
    student.post(f"note/{tip}/vote", data=ON)
    asked = write(student, guide, section, text="Why?", audience="class")
    reply(instructor, guide, asked, "Good question, Student 1")
    copy = local_course(db, "Next term")
    copy_course(db, course, copy)
    for _ in range(2):
        copy_staff_notes(db, course, copy)
    db.commit()
    copied = db.scalars(select(Note.text).filter_by(course_id=copy.id))
    assert sorted(copied) == ["A tip", "Say this in class"]
    seen = margin(sign_in(app, "Student 9", "student", course="Next term"), guide, section)
    assert words(seen) == ["A tip"]
    assert "Helpful ·" not in seen.text_content()


def test_flags_on_one_passage_count_each_student_once(
    db, course, guide, section, student, classmate
):
    early, late = section.text[100:160], section.text[900:960]
    write(student, guide, section, late, kind="confusing")
    write(student, guide, section, late[5:], kind="confusing", text="Why?")
    write(classmate, guide, section, late[20:], kind="error")
    write(classmate, guide, section, early, kind="confusing")
    first, second = most_flagged(db, course)
    assert (first.confused, first.saw_error) == ({student.user_id}, {classmate.user_id})
    assert (first.quote.line, first.comments) == (" ".join(late[5:].split()), ("Why?",))
    assert second.students == {classmate.user_id}
    assert len(most_flagged(db, course, [student.user_id])) == 1
    db.execute(delete(CourseBook))
    assert most_flagged(db, course) == []  # a removed book's take up no place in the list


def test_the_notebook_filters(guide, section, student, classmate):
    write(student, guide, section, text="100% sure", colour="green")
    write(student, guide, section, text="Lost", kind="confusing")
    write(classmate, guide, section, text="Theirs", audience="class")
    other = guide.book.sections[-1].id
    for query, found in [
        ("show=mine", ["100% sure", "Lost"]),
        ("show=flags", ["Lost"]),
        ("show=shared", ["Theirs"]),
        ("colour=green", ["100% sure"]),
        ("q=%25", ["100% sure"]),
        (f"in={section.parent}", ["100% sure", "Lost", "Theirs"]),
        (f"in={other}", []),
    ]:
        assert words(student.page(f"notebook/{guide.book_id}?{query}")) == found


def test_a_long_notebook_comes_in_pages_in_reading_order(monkeypatch, guide, section, student):
    monkeypatch.setattr("lti_app.notes.threads.THREADS_PER_PAGE", 2)
    for start in (500, 100, 300):
        write(student, guide, section, section.text[start:][:40], text=str(start))
    first = student.page(f"notebook/{guide.book_id}")
    rest = student.page(f"notebook/{guide.book_id}{first.xpath('//a[@rel]/@href')[0]}")
    assert (words(first), words(rest)) == (["100", "300"], ["500"])


def test_exports_hold_ones_own_notes_with_selectors_that_find_the_passage(
    guide, section, student, classmate
):
    write(student, guide, section, "barometer", text="Measures it")
    write(classmate, guide, section, text="Theirs", audience="class")
    (item,) = student.get(f"notebook/{guide.book_id}/notes.jsonld").json["first"]["items"]
    quote, position = item["target"]["selector"]
    assert section.text[position["start"] : position["end"]] == quote["exact"] == "barometer"
    assert section.text.count(quote["prefix"] + quote["exact"] + quote["suffix"]) == 1
    assert (item["motivation"], item["body"][0]["value"]) == ("commenting", "Measures it")


def test_a_persons_text_stays_text(guide, section, student):
    lines = ["<img src=x> & *stars* [a](b)", "# 1. heading", "- dash", "1. one", "==="]
    write(student, guide, section, text="\n".join(lines))
    assert words(margin(student, guide, section)) == ["\n".join(lines)]
    tokens = MarkdownIt().parse(student.get(f"notebook/{guide.book_id}/notes.md").text)
    shown = [[child.content for child in token.children] for token in tokens if token.children]
    assert shown[-5:] == [[line] for line in lines]


def test_a_chapter_prints_with_ones_own_highlights(guide, section, student, classmate):
    write(student, guide, section, "barometer", text="Measures it", colour="blue")
    write(classmate, guide, section, text="Theirs", audience="class")
    page = student.page(f"books/{guide.book_id}/{section.parent}.print")
    assert len(page.find_class("printed")) == 4
    assert page.xpath("//mark[@data-look='blue']/text()") == ["barometer"]
    assert words(page) == ["Measures it"]
