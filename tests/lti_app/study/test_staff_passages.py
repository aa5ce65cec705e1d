import zipfile
from io import BytesIO

import pytest

from lti_app.course.books import load_section
from lti_app.course.members import local_course
from lti_app.library.course_copy import copy_course
from tests.lti_app.study.pages import line, passages, press, refresher, words
from tests.people import run_jobs, sign_in


@pytest.fixture
def selection(db, instructor, guide, at):
    """The form to which staff are taken with the word "barometer" selected in 1.1."""
    (form,) = instructor.page(at("1.1")).xpath("//@data-hand-to")
    start = load_section(db, guide.edition_id, at("1.1").split("/")[-1]).text.index("barometer")
    return instructor.url(f"teach/{form.partition('teach/')[2]}&start={start}&end={start + 9}")


def shown(person, path):
    return words(person.page(refresher(person, path)).find(".//article"))


def test_a_selection_becomes_whole_paragraphs_in_a_refresher(
    instructor, student, selection, at, key
):
    (paragraph,) = instructor.page(selection).find_class("book")[0].iter("p")
    labels = {"heading": "<b>Gauges</b>", "reason": "We read one in class."}
    press(instructor, selection, "Add the passage", reading=key("2.3"), **labels)
    passage = f"<b>Gauges</b> I know this We read one in class. {words(paragraph)}"
    assert passage in shown(student, at("2.3"))
    press(instructor, refresher(instructor, at("2.3")), "Remove: <b>Gauges")
    assert passages(student, at("2.3")) == ["1.2", "2.2"]
    assert not student.page(at("1.1")).xpath("//@data-hand-to")
    assert (
        student.get(selection.replace(instructor.launch_id, student.launch_id)).status_code == 403
    )


def test_staff_write_a_passage_where_nothing_was_needed_and_reword_it(instructor, student, at):
    page = refresher(instructor, at("1.1"))
    press(instructor, page, "Add your passage", heading="Units", text="A <i>pascal</i>.\n\nA bar.")
    assert line(student, at("1.1")) == "Before you read: 1 passage, 1 minute"
    text = student.page(refresher(student, at("1.1"))).find_class("book")[0]
    assert [words(paragraph) for paragraph in text] == ["A <i>pascal</i>.", "A bar."]
    press(student, refresher(student, at("1.1")), "Start reading")
    assert passages(student, at("1.1")) == []
    press(instructor, page, "Save the wording", text="A newton on a square metre.")
    assert "Before you read: 1 passage" in line(student, at("1.1"))


def test_a_removed_passage_leaves_that_refresher_alone_until_undone(instructor, student, at):
    press(instructor, refresher(instructor, at("2.3")), "Remove: Air parcel")
    assert passages(student, at("2.3")) == ["2.2"]
    assert "1.2" in passages(student, at("2.4"))
    press(instructor, "changes", "Undo")
    assert passages(student, at("2.3")) == ["1.2", "2.2"]


def test_removing_the_passage_of_a_required_section_does_not_set_all_of_it(
    instructor, student, guide, at
):
    required = {"prerequisite": at("1.2").split("/")[-1], "add": ""}
    section = f"teach/{guide.book_id}/sections/{at('2.3').split('/')[-1]}"
    (action, *_) = instructor.page(section).xpath("//form[.//*[@name='prerequisite']]/@action")
    instructor.post(action, data=required)
    press(instructor, refresher(instructor, at("2.3")), "Remove: Air parcel")
    assert passages(student, at("2.3")) == ["2.2"]


def test_a_written_passage_takes_none_of_the_time_for_whole_sections(instructor, student, at, key):
    path = f"path/sections?goal={key('2.3')}"
    before = words(press(student, path, "Fit the path", minutes="2").get_element_by_id("effort"))
    own = {"heading": "Units", "text": "word " * 400}
    press(instructor, refresher(instructor, at("2.3")), "Add your passage", **own)
    after = words(press(student, path, "Fit the path", minutes="2").get_element_by_id("effort"))
    assert before == after == "1 section, 2 minutes."


def test_a_passage_that_was_dismissed_stays_so_when_an_edition_moves_it(
    site, instructor, student, guide, sample_epub, selection, at, key
):
    press(instructor, selection, "Add the passage", reading=key("2.4"), heading="Gauges")
    press(student, refresher(student, at("2.4")), "I know this: Gauges")
    edition = revised(sample_epub, "1.1 Air Pressure", "1.1 On the Air Pressure")
    instructor.post(f"teach/{guide.book_id}/edition", data={"book": edition})
    run_jobs(site)
    assert "Gauges Known" in shown(student, at("2.4"))


def test_an_empty_or_outdated_selection_is_refused(instructor, selection):
    assert instructor.get(selection.partition("&start")[0]).status_code == 400
    assert instructor.get(selection.replace("revision=", "revision=old")).status_code == 409


def revised(epub, old, new):
    second = BytesIO()
    with zipfile.ZipFile(epub) as first, zipfile.ZipFile(second, "w") as archive:
        for name in first.namelist():
            archive.writestr(name, first.read(name).replace(old.encode(), new.encode()))
    return BytesIO(second.getvalue()), "2.epub"


def test_passages_outlive_a_course_copy_and_a_reworded_edition(
    app, site, db, course, instructor, student, guide, sample_epub, selection, at, key
):
    press(instructor, selection, "Add the passage", reading=key("2.3"), heading="Gauges")
    press(instructor, refresher(instructor, at("2.3")), "Remove: Dew point")
    copy_course(db, course, local_course(db, "Next term"))
    db.commit()
    assert passages(sign_in(app, "New", "student", "Next term"), at("2.3")) == ["1.1", "1.2"]

    edition = revised(sample_epub, "an instrument that measures", "a gauge, which measures")
    instructor.post(f"teach/{guide.book_id}/edition", data={"book": edition})
    run_jobs(site)
    text = shown(student, at("2.3"))
    assert "Gauges" in text
    assert "a gauge, which measures" in text
    assert "Gauges" not in instructor.text(f"teach/{guide.book_id}/edition")
