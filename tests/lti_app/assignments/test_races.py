"""One thing happens in the middle of another. On PostgreSQL, where no writer stops all others."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlalchemy import select, update

from lti_app.assignments import grades
from lti_app.assignments.jobs import delivery, regrades
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.lti import roster_job
from lti_app.practice.views import answers
from lti_app.server.backups import restore
from lti_app.tables import new_id
from lti_app.tables.activities import Delivery, Grade
from lti_app.tables.courses import Course
from lti_app.tables.lti import CourseSync
from tests.lti_app.assignments.assigning import assign, grade
from tests.lti_app.assignments.teaching import answer, set_key
from tests.lti_app.assignments.test_course_changes import Week


@pytest.fixture
def site(postgres, stocked_home, tmp_path):
    url = postgres.new_database()
    site = open_site(Settings(home=tmp_path, public_url="https://localhost", database_url=url))
    restore(site, stocked_home.with_suffix(".zip"))
    with site.session() as db, db.begin():
        db.execute(update(Course).values(revision=new_id()))
    yield site
    site.disconnect()


@pytest.fixture
def after(monkeypatch):
    """Start `other` when a function next returns, and let it go as far as the locks allow."""

    def arrange(module, name, other):
        function, started = getattr(module, name), []

        def interrupted(*arguments):
            result = function(*arguments)
            monkeypatch.setattr(module, name, function)
            started.append(pool.submit(other))
            wait(started, timeout=1)
            return result

        monkeypatch.setattr(module, name, interrupted)
        return lambda: started[0].result()

    with ThreadPoolExecutor(1) as pool:
        yield arrange


def test_a_grade_that_changes_as_it_is_settled_still_waits(moodle, site, after):
    link, student = assign(moodle)
    moodle.mark(student, "1.1")

    def settle():
        with site.session() as db, db.begin():
            db.execute(update(Grade).filter_by(share=0.25).values(delivery=Delivery.SENT))

    finish = after(grades, "tally", settle)
    moodle.mark(student, "1.2")
    finish()
    with site.session() as db:
        assert db.execute(select(Grade.share, Grade.delivery)).one() == (0.5, Delivery.WAITING)


def test_a_mark_that_is_taken_back_as_its_grade_goes_leaves_no_grade(moodle, after):
    link, student = assign(moodle)
    moodle.mark(student, "1.1")
    finish = after(delivery, "judge", lambda: moodle.mark(student, "1.1", done="no"))
    moodle.work()
    finish()
    assert not grade(moodle, link)


def test_a_student_who_returns_during_a_regrade_gets_their_grade(moodle, site, after):
    def read_roster():
        with site.session() as db:
            roster_job.read_now(db, db.get_one(CourseSync, moodle.course_id))

    link, student = assign(moodle)
    moodle.mark(student, "1.1")
    moodle.work()
    moodle.lms.unenrol(moodle.course, moodle.student)
    read_roster()
    moodle.lms.enrol_again(moodle.course, moodle.student)
    finish = after(regrades, "regrade", read_roster)
    regrades.regrade_course(site, moodle.course_id)
    finish()
    assert grade(moodle, link) == 2.5


def test_an_answer_that_arrives_as_its_key_is_corrected_is_marked_by_the_new_key(moodle, after):
    week = Week(moodle)
    week.approve(week.check)
    finish = after(
        answers, "_find_widget", lambda: set_key(moodle, week.teacher, week.check, "green", "red")
    )
    answer(moodle, week.student, week.check, "green")
    assert finish().status_code == 303
    assert week.grades() == [3.33]
