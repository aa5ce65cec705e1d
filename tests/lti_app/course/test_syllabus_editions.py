"""A syllabus, when the course moves to an edition with other sections."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from analysis.order.syllabus import Reading, Syllabus
from lti_app.course.changes import SavedSyllabus, SyllabusChange
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.publications import publish, published_weeks
from lti_app.course.summaries import Wording
from lti_app.tables.courses import Launch


def edition_adding(sample_epub, title, before):
    """The sample with a section inserted before the one with this id."""
    text = f'<section id="added"><h2>{title}</h2><p>{"Kites once carried thermometers. " * 30}</p>'
    revised = BytesIO()
    with ZipFile(sample_epub) as old, ZipFile(revised, "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            content = re.sub(rf'(?=<\w+ id="{before}")', f"{text}</section>", content)
            entry = rf'<li><a href="\1#added">{title}</a></li>\g<0>'
            new.writestr(name, re.sub(rf'<li>\s*<a href="([^"]*)#{before}"', entry, content))
    revised.seek(0)
    return {"book": (revised, "second.epub")}


@pytest.fixture
def syllabus_of(guide):
    def syllabus_of(weeks):
        """`weeks` are by section number. A chapter goes by its digit."""
        ids = {section.number: section.id for section in guide.book.sections}
        keys = {f"{guide.book_id}:{ids[number]}": week for number, week in weeks.items()}
        return Syllabus(tuple(Reading(key, week=week) for key, week in keys.items()))

    return syllabus_of


@pytest.fixture
def published(db, course):
    def published():
        db.commit()
        db.refresh(course)
        return [
            (week.number, [section.number or section.title for section in line.sections])
            for week in published_weeks(db, course, course_guides(db, course))
            for line in week.readings
        ]

    return published


@pytest.mark.parametrize(
    ("weeks", "expected"),
    [
        ({"2.1": 1, "1": 2}, [(1, ["2.1"]), (2, ["1", "1.1", "Kites", "1.2", "1.3"])]),
        ({"1.1": 1, "2.1": 2}, [(1, ["1.1"]), (1, ["Kites"]), (2, ["2.1"])]),
        ({"2.1": 1, "1.2": 2}, [(1, ["2.1"]), (2, ["Kites"]), (2, ["1.2"])]),
        ({"2.1": 1, "1.3": 2}, [(1, ["2.1"]), (2, ["1.3"])]),
    ],
    ids=["in its chapter", "after its neighbour", "before its neighbour", "among the left out"],
)
def test_a_new_section_joins_what_is_read_and_the_studio_agrees(
    db, instructor, student, guide, sample_epub, syllabus_of, published, weeks, expected
):
    publish(db, db.get(Launch, instructor.launch_id), syllabus_of(weeks))
    first = published()
    instructor.post("studio/versions", data={"revision": 0, "name": "Plan"})
    for revision in (0, 1):  # so that the draft is stored
        pin = {"revision": revision, "key": syllabus_of(weeks).readings[0].key}
        assert instructor.post("studio/pin", data=pin).status_code == 303
    file = edition_adding(sample_epub, "Kites", before="section-1-2")
    assert instructor.post(f"teach/{guide.book_id}/edition", data=file).status_code == 303

    assert published() == expected
    studio = instructor.page("studio")
    assert len(studio.find_class("line")) == len(expected)
    assert "disabled" in studio.get_element_by_id("publish").attrib
    instructor.post("studio/versions/opened", data={"revision": 2, "version": "saved:Plan"})
    assert len(instructor.page("studio").find_class("line")) == len(expected)
    order = [name for _, names in expected for name in names]
    if "Kites" in order:
        ids = {section.number: section.id for section in guide.book.sections}
        page = student.page(f"books/{guide.book_id}/{ids[order[order.index('Kites') - 1]]}")
        assert "Kites" in page.xpath("string(//a[@rel='next'])")

    instructor.post(f"teach/{guide.book_id}/earlier-edition")
    assert published() == first


def test_a_new_section_that_staff_leave_out_stays_out(
    db, instructor, guide, sample_epub, syllabus_of, published
):
    file = edition_adding(sample_epub, "Kites", before="section-1-2")
    instructor.post(f"teach/{guide.book_id}/edition", data=file)
    db.expire_all()
    publish(db, db.get(Launch, instructor.launch_id), syllabus_of({"1.1": 1, "1.2": 1}))
    assert published() == [(1, ["1.1"]), (1, ["1.2"])]


def test_a_syllabus_of_the_first_release_takes_in_a_new_section(
    db, instructor, guide, sample_epub, syllabus_of, published
):
    stored = SavedSyllabus(syllabus_of({"1.1": 1}), editions={})
    record_edit(
        db,
        db.get(Launch, instructor.launch_id),
        Wording.SENTENCE(sentence="Published"),
        [SyllabusChange(stored)],
    )
    db.commit()
    file = edition_adding(sample_epub, "Kites", before="section-1-2")
    instructor.post(f"teach/{guide.book_id}/edition", data=file)
    assert published() == [(1, ["1.1"]), (1, ["Kites"])]
