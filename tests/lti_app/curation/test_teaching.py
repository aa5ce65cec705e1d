from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from analysis.learning.plans.course_map import SURE_REQUIREMENT
from lti_app.core.errors import Refusal
from lti_app.core.images import store_image
from lti_app.course.books import add_to_course, course_books
from lti_app.course.guides import course_guides
from lti_app.course.members import class_of, local_course
from lti_app.library.course_copy import copy_course
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.people import run_jobs, sign_in

HARD = "stability-of-the-atmosphere"


@pytest.fixture
def teach(instructor, guide):
    """Send one of the book's staff forms."""

    def teach(path, status=303, **form):
        response = instructor.post(f"teach/{guide.book_id}/{path}", data=form)
        assert response.status_code == status, response.text
        return response

    return teach


@pytest.fixture
def current(site, guide):
    """The sample as a course sees it now."""

    def current(course="Demo course"):
        with site.session() as db:
            return course_guides(db, local_course(db, course))[guide.book_id]

    return current


def requirements(guide, section):
    return {needed.section: needed.concepts for needed in guide.findings.sections[section].requires}


def png(size=(40, 30)):
    file = BytesIO()
    Image.new("RGB", size, "teal").save(file, "PNG")
    return BytesIO(file.getvalue()), "picture.png"


def test_a_hidden_badge_can_be_undone_and_redone(teach, current, instructor):
    assert current().labels[HARD] == "enrich"
    teach(f"sections/{HARD}/badge", label="dont")
    assert current().labels[HARD] == "dont"

    undo = instructor.page("changes").xpath("//main//form/@action")[0]
    instructor.post(undo)
    assert current().labels[HARD] == "enrich"
    instructor.post(undo, data={"redo": ""})
    assert current().labels[HARD] == "dont"


def test_nobody_undoes_another_courses_change(app, teach, instructor):
    teach(f"sections/{HARD}/badge", label="dont")
    undo = instructor.page("changes").xpath("//main//form/@action")[0]
    stranger = sign_in(app, "Instructor 2", "instructor", course="Another course")
    assert stranger.post(undo.replace(instructor.launch_id, stranger.launch_id)).status_code == 404


def test_ticking_a_chapter_covers_its_sections(teach, current, guide):
    chapter = guide.sections["air-pressure"].parent
    teach("standings", section=chapter, standing="covered")
    assert current().standings == {section.id: "covered" for section in guide.subtree(chapter)}
    teach("standings", section="air-pressure", standing="")
    assert "air-pressure" not in current().standings


def test_a_prerequisite_between_terms_is_one_between_their_sections(teach, current):
    teach("concepts/albedo/prerequisites", term="Lightning", add="")
    assert requirements(current(), "sunlight-and-convection")["thunderstorms"] == ("lightning",)
    teach("concepts/albedo/prerequisites", term="lightning")
    assert "thunderstorms" not in requirements(current(), "sunlight-and-convection")


def test_an_instructors_edge_wins_over_the_machines_opposite_one(teach, current):
    earlier = next(iter(requirements(current(), HARD)))
    teach(f"sections/{earlier}/requirements", prerequisite=HARD, add="")
    assert HARD in requirements(current(), earlier)
    assert earlier not in requirements(current(), HARD)


def test_an_optional_requirement_can_be_made_a_step(teach, instructor, guide):
    section, doubtful = next(
        (section, needed.section)
        for section in guide.findings.sections.values()
        for needed in section.requires
        if needed.weight < SURE_REQUIREMENT
    )

    def listed(part):
        page = instructor.page(f"teach/{guide.book_id}/sections/{section.id}")
        return set(page.xpath(f"//*[@id='{part}']//input[@name='prerequisite']/@value"))

    assert listed("steps") == {
        requirement.section
        for requirement in section.requires
        if requirement.weight >= SURE_REQUIREMENT
    }
    assert doubtful in listed("optional")
    teach(f"sections/{section.id}/requirements", prerequisite=doubtful, add="")
    assert doubtful in listed("steps") - listed("optional")


def test_a_doubtful_term_is_set_apart_until_it_has_a_definition(teach, instructor, guide):
    def doubtful():
        page = instructor.page(f"teach/{guide.book_id}/sections/{HARD}")
        return [url.rpartition("/")[2] for url in page.xpath("//*[@id='teaches']/details//@href")]

    first, *others = doubtful()
    assert "stability" not in (first, *others)
    teach(f"concepts/{first}", definition="What it means.", marking="")
    assert doubtful() == others


def test_an_added_term_is_found_in_the_text(teach, current):
    teach("sections/how-clouds-form/concepts", term="Tyre", definition="A ring of rubber.")
    findings = current().findings
    tyre = next(concept for concept in findings.concepts.values() if concept.name == "Tyre")
    assert tyre.definition == "A ring of rubber."
    assert tyre.id in {use.concept for use in findings.sections["how-clouds-form"].uses}


def test_a_removed_term_leaves_no_trace(teach, current):
    teach("concepts/buoyancy", remove="")
    findings = current().findings
    assert "'buoyancy'" not in repr((findings.sections, findings.prerequisites))
    assert "buoyancy" not in findings.concepts


@pytest.mark.parametrize("address", ["javascript:alert(1)", "not an address", "http://[x"])
def test_an_aid_links_only_to_the_web(teach, address):
    teach(f"sections/{HARD}/aids", 400, kind="link", title="More", address=address)


def test_an_image_is_served_by_us_at_a_size_for_a_phone(teach, current, student, guide):
    teach(f"sections/{HARD}/aids", 400, kind="image", title="x", image=(BytesIO(b"<svg/>"), "a"))
    teach(f"sections/{HARD}/aids", kind="image", title="A sounding", image=png((3200, 800)))
    (aid,) = current().aids[HARD]
    served = student.get(f"aids/{guide.book_id}/{aid.id}")
    assert Image.open(BytesIO(served.data)).size == (1600, 400)


def test_a_huge_image_fails_in_a_process_of_its_own(site):
    small = replace(site, settings=replace(site.settings, book_memory_mb=150))
    with pytest.raises(Refusal, match="over 150 MB"):
        store_image(small, "aids/huge", png((7000, 7000))[0].read())


def test_edits_survive_a_new_analysis_and_a_course_copy(
    site, db, course, teach, current, instructor, guide
):
    teach(f"sections/{HARD}/badge", label="examine")
    teach("concepts/albedo", definition="How shiny the ground is.", marking="always")
    teach(f"sections/{HARD}/aids", kind="video", title="A parcel", address="example.org/parcel")
    analysed = course_books(db, course)[0].edition.revision
    instructor.post(f"analyses/{guide.book_id}")
    run_jobs(site)
    db.expire_all()
    assert course_books(db, course)[0].edition.revision != analysed
    copy_course(db, course, local_course(db, "Next term"))
    db.commit()

    for edited in (current(), current("Next term")):
        assert edited.labels[HARD] == "examine"
        assert edited.findings.concepts["albedo"].definition == "How shiny the ground is."
        assert edited.marked_terms == {"albedo": True}
        assert edited.aids[HARD][0].url == "https://example.org/parcel"


def test_an_edit_stays_in_its_course(db, course, teach, current):
    add_to_course(db, local_course(db, "Another course"), course_books(db, course)[0].edition)
    db.commit()
    teach(f"sections/{HARD}/badge", label="dont")
    assert current("Another course").labels[HARD] == "enrich"


def test_a_preview_is_a_students_view_but_no_member_of_the_class(db, course, teach, instructor):
    page = teach("preview", section=HARD).location
    assert "End the preview" in instructor.text(page)
    assert "Hide the badge" not in instructor.text(page)
    assert db.scalars(class_of(course.id)).all() == []


def test_a_refused_form_leads_back_to_what_was_typed(instructor, guide, browser, server):
    with browser.new_context() as context:
        context.add_cookies([instructor.cookie])
        page = context.new_page()
        page.goto(server + instructor.url(f"teach/{guide.book_id}/sections/{HARD}"))
        page.get_by_text("Add a link").click()
        form = page.locator("details[open] form")
        form.get_by_label("Web address").fill("no address")
        form.get_by_label("Title").fill("Soundings")
        form.get_by_role("button").click()
        page.get_by_role("button", name="Go back and correct it").click()
        expect(page.locator("[name=title]").nth(1)).to_have_value("Soundings")


def test_the_staff_pages_are_accessible_on_a_phone(teach, instructor, guide, open_page, server):
    teach(f"sections/{HARD}/badge", label="dont")
    page = open_page(instructor, **PHONE)
    book = [
        f"teach/{guide.book_id}/{path}"
        for path in ("", f"sections/{HARD}", "concepts/", "concepts/fog", "edition")
    ]
    for path in ("", "changes", "your-data", *book):
        page.goto(server + instructor.url(path))
        assert (path, accessibility_faults(page), scrolls_sideways(page)) == (path, [], False)
