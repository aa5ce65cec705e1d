"""Which grade a student earns, and whose grade stands."""

from datetime import datetime, timedelta

from flask import request
from sqlalchemy import select, update

from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus
from lti_app.course.checks import check_question_id
from lti_app.course.edits import record_edit, summary_of
from lti_app.course.summaries import Wording
from lti_app.lti.platforms import overviews
from lti_app.tables.activities import Done
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import Launch
from lti_app.tables.edits import Edit
from tests.lti_app.assignments.assigning import TOMORROW, YESTERDAY, assign, grade, teachers_page
from tests.lti_app.assignments.teaching import agree
from tests.platforms.base import LEARNER
from tests.platforms.canvas import SUBMISSION, TEST_USER
from tests.platforms.visiting import page_of, words_in


def test_the_grade_is_the_share_of_assigned_sections_marked_done(room):
    link, student = assign(room)
    assert grade(room, link) is None
    assert room.mark(student, "1.1").location.endswith(room.section("1.2"))
    assert grade(room, link) == 2.5
    room.mark(student, "3.1")
    assert grade(room, link) == 2.5
    assert room.launch(room.student, link).landing.endswith(room.section("1.2"))
    assert room.mark(student, "1.2", "1.3", "2.1").location.endswith(page_of(link))
    assert grade(room, link) == 10
    assert [score["activityProgress"] for score in room.lms.scores] == ["InProgress", "Completed"]
    assert "Your grade: 10 of 10 It was sent" in student.text(page_of(link))
    assert "self-reported" in teachers_page(room, link)
    assert "Student 4 of 4 10 of 10 Sent" in teachers_page(room, link)


def test_a_mark_taken_back_lowers_the_grade_but_never_erases_it(room):
    link, student = assign(room)
    room.mark(student, "1.1")
    assert grade(room, link) == 2.5
    room.mark(student, "1.1", done="no")
    assert grade(room, link) == 0


def test_knowing_a_section_or_reading_its_prerequisite_earns_nothing(moodle):
    link, student = assign(moodle, "2.3")
    book = moodle.guide.book_id
    claim = {"claim": "known", "section": f"{book}:{moodle.section('2.3')}"}
    assert student.post("claims", data=claim).status_code == 303
    moodle.mark(student, "2.2")
    assert grade(moodle, link) is None


def test_work_done_before_anyone_opened_the_activity_is_sent_when_someone_does(moodle):
    (link,) = moodle.pick("1.1")
    moodle.mark(moodle.launch(moodle.student), "1.1")
    assert grade(moodle, link) is None
    with moodle.site.session() as db:  # a pick that was never saved must not look like a backlog
        assert overviews(db)[0].grades_waiting == 0
    moodle.launch(moodle.teacher, link)
    assert grade(moodle, link) == 10


def test_only_students_are_graded(canvas):
    link, _ = assign(canvas, "1.1")
    for person in (canvas.teacher, canvas.enrol("Test Student", LEARNER, TEST_USER)):
        canvas.mark(canvas.launch(person, link), "1.1")
    canvas.work()
    assert not [path for _, path in canvas.lms.calls if path.endswith("scores")]


def test_a_teachers_grade_stands(room):
    link, student = assign(room)
    room.mark(student, "1.1")
    room.work()
    room.lms.grade_by_hand(link, room.student, 7)
    for number in ("1.2", "1.3"):
        room.mark(student, number)
        assert grade(room, link) == 7


def test_a_teachers_grade_is_found_on_a_later_page_of_results(canvas, monkeypatch):
    link, student = assign(canvas)
    view = canvas.lms.app.view_functions["results"]

    def paged(**ids):
        if "Page" in request.args:
            return view(**ids)
        return [], {"Link": f'<{request.url}&Page=2>; rel="next"'}

    monkeypatch.setitem(canvas.lms.app.view_functions, "results", paged)
    canvas.lms.grade_by_hand(link, canvas.student, 7)
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 7
    assert "entered in the LMS stands" in teachers_page(canvas, link)


def test_points_that_are_changed_in_the_lms_rescale_the_grade(room):
    link, student = assign(room)
    room.mark(student, "1.1")
    room.work()
    link.maximum = 200
    room.mark(student, "1.2")
    assert grade(room, link) == 100


def test_canvass_refusal_of_an_older_timestamp_only_delays_the_grade(canvas):
    link, student = assign(canvas)
    canvas.mark(student, "1.1")
    canvas.work()
    record = link.records[canvas.student.id]
    record["updated_at"] += 3600
    canvas.mark(student, "1.2")
    assert grade(canvas, link) == 2.5
    assert "Delayed. The LMS has a newer entry" in teachers_page(canvas, link)
    record["updated_at"] = 0
    assert grade(canvas, link) == 5


def test_a_grade_refused_in_an_unpublished_course_goes_at_the_students_next_launch(canvas):
    link, student = assign(canvas)
    canvas.course.published = False
    canvas.mark(student, "1.1")
    assert grade(canvas, link) is None
    assert "The course must also be published" in teachers_page(canvas, link)
    canvas.course.published = True
    canvas.launch(canvas.student, link)
    assert grade(canvas, link) == 2.5


def test_the_instructor_can_let_our_grade_replace_one_entered_in_canvas(canvas):
    link, student = assign(canvas)
    canvas.lms.grade_by_hand(link, canvas.student, 0)
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 0
    assert "that one stands" in student.text(page_of(link))
    teacher = canvas.launch(canvas.teacher, link)
    teacher.post(page_of(link) + "/replaced", data={"student": student.user_id})
    assert grade(canvas, link) == 2.5


def test_canvas_counts_one_attempt_however_many_scores_arrive(canvas):
    link, student = assign(canvas, "1.1", "1.2")
    link.attempts_allowed = 1
    for number, done in [("1.1", "yes"), ("1.2", "yes"), ("1.2", "no"), ("1.2", "yes")]:
        canvas.mark(student, number, done=done)
        canvas.work()
    handed_in = [score[SUBMISSION]["new_submission"] for score in canvas.lms.scores]
    assert handed_in == [False, True, False, False]
    assert grade(canvas, link) == 10


def test_a_student_with_no_attempts_left_still_gets_the_grade(canvas):
    link, student = assign(canvas, "1.1")
    link.attempts_allowed = 0
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 10


def test_all_or_nothing_does_not_pass_a_half_read_assignment(canvas):
    link, student = assign(canvas, "1.1", "1.2", grading="all")
    link.pass_fail = True
    canvas.mark(student, "1.1")
    assert grade(canvas, link) is None
    canvas.mark(student, "1.2")
    assert grade(canvas, link) == 10


def test_approved_checks_count_in_full_at_the_first_try_and_half_at_the_second(moodle, db):
    book, concepts = moodle.guide.book_id, moodle.guide.findings.concepts.values()
    checks = [concept.id for concept in concepts if concept.home == moodle.section("1.1")][:3]
    ruling = CheckRuling("Which?", "right", ("wrong",), CheckStatus.APPROVED)
    launch = db.get(Launch, moodle.launch(moodle.teacher).launch_id)
    record_edit(
        db,
        launch,
        Wording.SENTENCE(sentence="Approved"),
        [CheckChange(ruling, check, book) for check in checks],
    )
    db.commit()
    link, student = assign(moodle, "1.1", grading="checks")
    assert moodle.mark(student, "1.1").location.endswith("#done")  # where the checks are
    tries = (["right"], ["wrong", "right"], ["wrong", "wrong", "right"])
    for check, answers in zip(checks, tries, strict=True):
        for attempt, chosen in enumerate(answers, 1):
            form = {"attempt": attempt, "response": chosen}
            student.post(f"questions/{book}/{check_question_id(check)}", data=form)
    assert moodle.launch(moodle.student, link).landing.endswith(page_of(link))
    assert grade(moodle, link) == 10 * (1 + 1 + 0.5 + 0) / 4
    assert "Checks: 1.5 of 3" in student.text(page_of(link))


def test_late_work_counts_only_with_an_extension_which_can_be_undone(moodle, db):
    link, student = assign(moodle, "1.1", due=YESTERDAY)
    classmate = moodle.launch(moodle.enrol("Classmate", LEARNER), link)
    for person in (student, classmate):
        moodle.mark(person, "1.1")
    assert grade(moodle, link) is None
    assert "after the due date, so not counted" in student.text(page_of(link))
    teacher = moodle.launch(moodle.teacher, link)
    extension = {"student": student.user_id, "until": TOMORROW}
    teacher.post(page_of(link) + "/extensions", data=extension)
    moodle.work()
    assert link.grades == {moodle.student.id: 10}
    assert "with your extension" in student.text(page_of(link))
    edit = db.scalars(select(Edit).filter_by(user_id=student.user_id)).one()
    agree(teacher, teacher.post(f"changes/{edit.id}"))
    assert grade(moodle, link) == 0


def test_what_counted_cannot_be_lost_after_the_due_date(moodle, db):
    link, student = assign(moodle, "1.1", due=YESTERDAY)
    moodle.mark(student, "1.1")
    last_second = datetime.fromisoformat(YESTERDAY) + timedelta(seconds=59)
    db.execute(update(Done).values(done_at=last_second))
    db.commit()
    assert "stays done" in words_in(moodle.mark(student, "1.1", done="no"))
    moodle.mark(student, "1.1")
    assert grade(moodle, link) == 10


def test_many_activities_change_at_once_and_the_change_can_be_undone(moodle, db):
    links = moodle.pick("1", "2", "3", split="chapters")
    student = [moodle.launch(moodle.student, link) for link in links][0]
    moodle.mark(student, "1.1", "2.1", "3.1")
    teacher = moodle.launch(moodle.teacher)

    def grades():
        return [round(grade(moodle, link), 1) for link in links]

    assert grades() == [3.3, 2.5, 3.3]
    shown = dict(teacher.page("schedule").get_element_by_id("schedule").form_values())
    first, second, third = (link.custom["activity"] for link in links)
    earlier = {f"due-{key}": YESTERDAY for key in (first, second)}
    agree(teacher, teacher.post("schedule", data=shown | earlier))
    # A colleague's page, opened before that, changes only what they changed on it.
    agree(teacher, teacher.post("schedule", data=shown | {f"grading-{third}": "all"}))
    assert grades() == [0, 0, 0]
    edits = {str(summary_of(edit)): edit for edit in db.scalars(select(Edit))}
    dates = edits["Changed the due date of 2 activities"]
    teacher.post(f"changes/{dates.id}")
    assert grades() == [3.3, 2.5, 0]


def test_withdrawing_an_activity_or_its_book_leaves_the_gradebook_alone(moodle, db):
    link, student = assign(moodle)
    moodle.mark(student, "1.1")
    assert grade(moodle, link) == 2.5
    teacher, key = moodle.launch(moodle.teacher), link.custom["activity"]
    teacher.post("schedule", data={f"withdrawn-{key}": "on"})
    moodle.mark(student, "1.2")
    assert grade(moodle, link) == 2.5
    assert link.title not in student.text("activities")
    db.delete(db.get(CourseBook, (moodle.course_id, moodle.guide.book_id)))
    db.commit()
    teacher.post("schedule", data={f"was-withdrawn-{key}": ""})
    assert grade(moodle, link) == 5  # the work that was done while the book was there
    assert "4 assigned sections are no longer" in student.text(page_of(link))
