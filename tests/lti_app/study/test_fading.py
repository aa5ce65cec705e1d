from datetime import timedelta

from sqlalchemy import select, update

from lti_app.course.questions import find_question
from lti_app.tables import now
from lti_app.tables.activities import Done
from lti_app.tables.practice import Attempt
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
