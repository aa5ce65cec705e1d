from urllib.parse import parse_qs, urlsplit

import pytest

from analysis.findings import Label
from lti_app.course.changes import BadgeChange
from lti_app.privacy.erasure import erase_person
from lti_app.reader import views as reader_views
from lti_app.study import observations
from lti_app.study.verdicts import verdict_on
from lti_app.tables.courses import User
from lti_app.tables.practice import Attempt
from lti_app.tables.study import Claim, ConceptClaim
from lti_app.wiki.offers import needy_sections
from tests.browsing import accessibility_faults, scrolls_sideways
from tests.lti_app.notes.noting import section_numbered, write
from tests.lti_app.practice.answering import assert_offsets_hold
from tests.lti_app.study.pages import open_link, words
from tests.people import sign_in


def has_badge(person, path):
    return bool(person.page(path).find_class("badge"))


@pytest.fixture
def readers(app):
    return [sign_in(app, f"Reader {number}", "student") for number in range(8)]


@pytest.fixture
def struggle(db, guide, key, readers):
    def struggle(people=readers, kind="confusing"):
        section = section_numbered(db, guide, "3.1")
        for person in people:
            write(person, guide, section, kind=kind)
            person.post("claims", data={"section": key("3.1"), "claim": "unsure"})

    return struggle


def test_a_dense_section_has_a_badge_that_staff_can_hide(student, at, edit):
    (badge,) = student.page(at("2.4")).find_class("badge")
    assert words(badge).startswith("Dense section: ")
    assert "Where to slow down" in words(open_link(student, badge.get("href")))
    edit(BadgeChange, at("2.4").split("/")[-1], Label.DONT)
    page = student.page(at("2.4"))
    assert not page.find_class("badge") + page.find_class("signpost")


def test_a_badge_points_into_the_text_and_adds_nothing_to_it(student, db, guide, at):
    page, section = student.page(at("2.4")), section_numbered(db, guide, "2.4")
    assert_offsets_hold(page, section)
    hurdles = guide.findings.sections[section.id].hardness.hurdles
    links = page.xpath("//*[@id='aids']//*[@class='hard-passages']//a/@href")
    posts = [page.get_element_by_id(link[1:]) for link in links]
    assert len(posts) == len(hurdles) > 0
    for post, start in zip(posts, sorted(hurdle.passage.start for hurdle in hurdles), strict=True):
        assert section.text[start:].startswith(post.getnext().text_content().strip())


def test_no_signpost_stands_between_the_title_and_the_text(student, at, edit):
    edit(BadgeChange, at("2.3").split("/")[-1], Label.ENRICH)
    page = student.page(at("2.3"))
    links = page.xpath("//*[@class='hard-passages']//a/@href")
    kinds = [page.get_element_by_id(link[1:]).get("class") for link in links]
    assert kinds == ["landing", "signpost"]


def test_a_badge_names_the_passages_of_the_refresher_to_which_it_leads(student, at, edit):
    edit(BadgeChange, at("3.1").split("/")[-1], Label.ENRICH)
    (aid,) = student.page(at("3.1")).find_class("refresher-aid")
    refresher = words(student.page(aid.xpath("a/@href")[0].removeprefix("../../")))
    topics = [words(topic) for topic in aid.xpath(".//li")]
    assert topics
    assert all(topic in refresher for topic in topics)


def test_on_a_detour_the_aids_keep_the_way_back(student, at, key, edit):
    edit(BadgeChange, at("3.1").split("/")[-1], Label.ENRICH)
    (aid,) = student.page(f"{at('3.1')}?goal={key('4.1')}").find_class("refresher-aid")
    goals = [parse_qs(urlsplit(address).query)["goal"] for address in aid.xpath(".//a/@href")]
    assert goals == [[key("4.1")]]


def test_to_read_a_passage_in_a_refresher_is_not_to_read_its_section(
    site, db, course, guide, readers, struggle
):
    struggle(readers[:5])
    home = section_numbered(db, guide, "3.1").id
    concept = next(each.id for each in guide.findings.concepts.values() if each.home == home)
    row = {"course_id": course.id, "book_id": guide.book_id, "concept_id": concept}
    db.add_all(ConceptClaim(**row, user_id=r.user_id, claim=Claim.READ) for r in readers[5:])
    db.commit()
    observations.sweep(site)
    db.refresh(course)
    assert verdict_on(db, course, guide, home).observed.readers == 5
    assert home in needy_sections(db, course, guide)


def test_the_class_earns_a_section_a_badge_and_no_other_page_is_drawn_again(
    site, db, course, student, at, struggle, monkeypatch
):
    struggle()
    assert not has_badge(student, at("3.1"))
    student.page(at("2.4"))
    stamp, drawn = course.revision, []
    draw = reader_views._for_class
    monkeypatch.setattr(reader_views, "_for_class", lambda **page: drawn.append(1) or draw(**page))
    observations.sweep(site)
    assert has_badge(student, at("2.4"))
    assert not drawn
    assert has_badge(student, at("3.1"))
    db.refresh(course)
    assert course.revision == stamp


def test_a_few_students_or_staff_move_nothing(site, app, instructor, at, struggle, readers):
    struggle([*readers[:4], instructor, sign_in(app, "A designer", "designer")])
    observations.sweep(site)
    assert not has_badge(readers[5], at("3.1"))
    assert "predicted" not in instructor.text("class")


def test_right_answers_take_a_badge_away(site, db, course, guide, student, at, readers):
    home = at("2.4").split("/")[-1]
    concept = next(each.id for each in guide.findings.concepts.values() if each.home == home)
    row = {
        "course_id": course.id,
        "book_id": guide.book_id,
        "concept_id": concept,
        "section_id": home,
    }
    db.add_all(
        Attempt(**row, user_id=r.user_id, question_id="q", number=1, response=[], correct=True)
        for r in readers
    )
    db.commit()
    observations.sweep(site)
    assert not has_badge(student, at("2.4"))


def test_a_ruling_stands_and_only_instructors_see_the_figures(
    site, app, guide, instructor, student, at, edit, struggle
):
    section = at("3.1").split("/")[-1]
    edit(BadgeChange, section, Label.DONT)
    struggle()
    observations.sweep(site)
    assert not has_badge(student, at("3.1"))
    said = words(instructor.page("class"))
    assert "predicted 40, observed 97" in said
    assert "8 of 8 students had trouble. The line is the prediction. Your label stands." in said
    designer, book = sign_in(app, "A designer", "designer"), f"teach/{guide.book_id}/"
    for path in (book, f"{book}sections/{section}"):
        assert "in your class" in instructor.text(path).lower()
        assert "in your class" not in designer.text(path).lower()


def test_erased_students_leave_the_count(site, db, course, student, at, struggle, readers):
    struggle(readers[:5])
    observations.sweep(site)
    assert has_badge(student, at("3.1"))
    erase_person(db, db.get(User, readers[0].user_id), course)
    observations.sweep(site)
    assert not has_badge(student, at("3.1"))


def test_a_keyboard_goes_from_the_badge_to_a_hard_passage_on_a_phone(open_page, student, at):
    page = open_page(student, at("2.4"), viewport={"width": 360, "height": 640})
    page.locator("#badge").press("Enter")
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
    anchor = page.locator(".signpost").first.get_attribute("id", timeout=5000)
    page.locator(f".hard-passages a[href$='#{anchor}']").press("Enter")
    page.locator(f"#{anchor}:focus").wait_for()
    assert page.locator("#aids").is_hidden()
    page.keyboard.press("Enter")
    assert page.locator("#aids").is_visible()
