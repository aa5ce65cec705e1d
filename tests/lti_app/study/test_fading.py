from datetime import timedelta

from sqlalchemy import select, update

from lti_app.course.questions import find_question
from lti_app.study.events import class_events, panel_answers
from lti_app.tables import now
from lti_app.tables.activities import Done
from lti_app.tables.practice import Attempt, WithdrawnQuestion
from tests.lti_app.practice.answering import respond
from tests.lti_app.study.pages import last_part, line, link, passages, press, refresher
from tests.people import sign_in


def test_what_was_shown_months_ago_is_a_reminder_unless_review_kept_it_up(
    app, db, course, guide, student, at
):
    offer = link(student.page(refresher(student, at("2.3"))), "by answering a question")
    posed = find_question(db, course, guide, last_part(offer))
    respond(student, posed, right=True)
    unanswered = passages(student, at("2.3"))
    for number in ("1.2", "2.2"):
        press(student, at(number), "Done")
    db.execute(update(Done).values(done_at=now() - timedelta(days=100)))
    db.execute(update(Attempt).values(answered_at=now() - timedelta(days=99)))
    db.commit()
    student = sign_in(app, "Student 1", "student")
    assert line(student, at("2.3")).startswith("If you would like a reminder: 2 passages")

    for attempt, days in ((2, 90), (3, 60)):
        respond(student, posed, right=True, attempt=attempt, query="?asked=review")
        db.scalar(select(Attempt).filter_by(number=attempt)).answered_at -= timedelta(days)
        db.commit()
    assert passages(student, at("2.3")) == unanswered
    assert len(unanswered) == 1


def test_a_miss_on_a_question_that_is_then_withdrawn_shows_nothing(
    app, db, course, guide, student, at
):
    offer = link(student.page(refresher(student, at("2.3"))), "by answering a question")
    posed = find_question(db, course, guide, last_part(offer))
    for number in ("1.2", "2.2"):
        press(student, at(number), "Done")
    prepared = passages(student, at("2.3"))
    respond(student, posed, right=False)
    assert len(passages(student, at("2.3"))) > len(prepared)
    assert len(panel_answers(db, course.id)) == 1

    key = {"course_id": course.id, "book_id": guide.book_id, "question_id": posed.id}
    db.add(WithdrawnQuestion(**key, reason="reported"))
    db.commit()
    assert passages(student, at("2.3")) == prepared
    assert panel_answers(db, course.id) == []
    assert [event.is_section for event in class_events(db, course.id)] == [True, True]
