"""What is prepared for a course: who makes it, when it is made again, and where it goes."""

from dataclasses import replace
from io import BytesIO

import pytest

from analysis.course.several_books import section_key
from lti_app.course import guides
from lti_app.course.books import add_to_course, read_upload, store_edition
from lti_app.course.changes import (
    AccommodationChange,
    ConceptChange,
    DefinitionChange,
    ShowingChange,
)
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.members import local_user
from lti_app.course.snapshots import FOLDER, ready_snapshot, tidy_snapshots
from lti_app.course.summaries import Wording
from lti_app.privacy.erasure import erase_course
from lti_app.study import curriculum
from lti_app.study.curriculum import syllabus_of
from lti_app.study.preparation import prepare_changed
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.courses import Course, Launch
from tests.cluster import wait_until
from tests.nodes import served


@pytest.fixture
def edit(db, instructor):
    def edit(change):
        launch = db.get_one(Launch, instructor.launch_id)
        record_edit(db, launch, Wording.SYLLABUS_WITHDRAWN(), [change])
        db.commit()

    return edit


@pytest.fixture
def work(monkeypatch):
    """The names of the heavy steps that have run."""
    done = []

    def watch(module, name):
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: done.append(name) or step(*given))

    watch(guides, "with_concepts")
    watch(curriculum, "find_loans")
    watch(curriculum, "join_books")
    return done


@pytest.fixture
def second(site, db, course, guide, sample_epub):
    """The id of another analysed book in the course."""
    upload = read_upload("second.epub", BytesIO(sample_epub.read_bytes()))
    edition = store_edition(site, db, local_user(db, "Demo instructor"), upload)
    edition.findings = db.get_one(Edition, guide.edition_id).findings
    edition.analysis = Analysis.DONE
    add_to_course(db, course, edition)
    db.commit()
    return edition.book_id


def test_each_edit_costs_only_what_depends_on_it(site, student, guide, second, edit, work):
    path, prepared = f"books/{guide.book_id}/air-pressure", {}
    prepare_changed(site, prepared)
    assert sorted(work) == ["find_loans", "join_books", "with_concepts"]
    work.clear()
    edit(AccommodationChange(3, student.user_id))
    student.page(path)
    assert work == []

    edit(DefinitionChange("The point of dew.", "dew-point", guide.book_id))
    prepare_changed(site, prepared)
    assert work == ["with_concepts", "join_books"]
    assert "The point of dew." in student.text("concepts/dew-point")
    assert work == ["with_concepts", "join_books"]

    files = set(site.settings.home.glob(f"{FOLDER}/*"))
    edit(ConceptChange("removed", "dew-point", guide.book_id))
    prepare_changed(site, prepared)
    assert set(site.settings.home.glob(f"{FOLDER}/*")) == files, "a new version replaces the old"


def test_a_reader_does_not_wait_for_large_books_to_be_joined(
    site, db, course, student, guide, second, edit, work, monkeypatch
):
    monkeypatch.setattr(curriculum, "QUICKLY_JOINED", 0)
    last, first = list(guide.sections)[-1], next(iter(guide.sections))
    alone = student.text(f"books/{second}/air-pressure")
    assert "Air pressure" in alone
    assert "find_loans" not in work

    def at_hand():
        return curriculum.syllabus_at_hand(db, course, course_guides(db, course), second)

    assert section_key(guide.book_id, last) not in at_hand().findings.sections
    prepare_changed(site, {})
    assert section_key(guide.book_id, last) in at_hand().findings.sections

    edit(ShowingChange(False, book=guide.book_id))
    assert student.get(f"books/{guide.book_id}/{first}").status_code == 404
    assert guide.book_id not in student.get(f"books/{second}/air-pressure").text


def test_files_that_are_lost_or_damaged_are_made_again(site, db, course, guide, edit):
    # Whatever has a file open goes on reading it, so these are of a version that nobody has read.
    edit(DefinitionChange("The point of dew.", "dew-point", guide.book_id))
    prepare_changed(site, {})
    expected = dict(syllabus_of(db, course, course_guides(db, course)).findings.concepts.items())
    copy = site.settings.home.with_name("copy")
    (copy / FOLDER).mkdir(parents=True)
    for path in site.settings.home.glob(f"{FOLDER}/*"):
        (copy / FOLDER / path.name).write_bytes(path.read_bytes().replace(b"dew", b"DEW"))
    edit(AccommodationChange(3, 1))
    with replace(site, settings=replace(site.settings, home=copy)).session() as elsewhere:
        same = elsewhere.get_one(Course, course.id)
        found = syllabus_of(elsewhere, same, course_guides(elsewhere, same)).findings
    assert dict(found.concepts.items()) == expected


def test_every_machine_drops_those_of_an_erased_course(site, db, course, guide, edit, tmp_path):
    other = replace(site, settings=replace(site.settings, home=tmp_path))
    edit(DefinitionChange("The point of dew.", "dew-point", guide.book_id))
    for machine in (other, site):
        prepare_changed(machine, {})
        tidy_snapshots(machine)
        assert list(machine.settings.home.glob(f"{FOLDER}/{course.id}-*"))
    erase_course(site, db, course)
    assert list(site.settings.home.glob(f"{FOLDER}/*")) == []
    tidy_snapshots(other)
    assert list(tmp_path.glob(f"{FOLDER}/*")) == []


def test_a_server_without_jobs_prepares_its_own_machine(site, db, course, student):
    joined = curriculum.joined_snapshot(db, course, course_guides(db, course))
    assert ready_snapshot(db, joined) is None
    with served(site.settings, "--processes", "1", "--no-worker"):
        wait_until(lambda: ready_snapshot(db, joined))
