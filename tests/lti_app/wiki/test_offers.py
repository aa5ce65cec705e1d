"""From the search to the student's page and copy."""

from datetime import timedelta
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image
from sqlalchemy import select, update

from lti_app.course.books import add_to_course, course_books
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.ereader.copies import write_copy
from lti_app.tables import now
from lti_app.tables.wiki import OfferSearch
from lti_app.wiki import jobs as wiki_jobs
from lti_app.wiki.client import WikiClient
from lti_app.wiki.offers import found_by, needy_sections
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.people import run_jobs, sign_in
from tests.wikis.standin import cut, forward, status


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(wiki_jobs, "WikiClient", partial(WikiClient, sleep=lambda seconds: None))


@pytest.fixture
def queue(guide):
    return f"teach/{guide.book_id}/offers"


@pytest.fixture
def offers(site):
    wiki_jobs.sweep(site)
    return found_by(search_of(site)).offers


@pytest.fixture
def image(offers):
    return next(offer.aid for offer in offers if offer.aid.source == "Testpedia" and offer.picture)


def search_of(site):
    with site.session() as db:
        return db.scalars(select(OfferSearch)).one()


def decide(person, queue, verdict, *aids):
    return person.post(queue, data={"verdict": verdict, "offer": [aid.id for aid in aids]})


def listed(person, queue, verdict):
    return person.page(f"{queue}?show={verdict}").xpath("//input[@form='ticked']/@value")


def test_hard_sections_get_a_few_articles_and_free_images_with_credit(
    offers, guide, standin, db, course
):
    aids = [offer.aid for offer in offers]
    assert {aid.section for aid in aids} == set(needy_sections(db, course, guide))
    for section in needy_sections(db, course, guide):
        links = [aid for aid in aids if aid.section == section and aid.kind == "link"]
        images = [aid for aid in aids if aid.section == section and aid.kind == "image"]
        assert 1 <= len(links) <= 3
        assert sorted(aid.title[-1] for aid in images) == ["A", "C"]
    assert all(aid.author and aid.licence and aid.source for aid in aids)
    assert len({aid.id for aid in aids}) == len(aids)
    reasons = {offer.aid.title[-1]: offer.reason for offer in offers if offer.picture}
    assert "illustrates the article" in reasons["A"] and "A search for" in reasons["C"]


def test_only_the_names_of_concepts_leave_the_server(offers, guide, standin):
    def letters(name):
        return "".join(filter(str.isalnum, name.lower()))[:-3]  # less any plural's ending

    names = [concept.name for concept in guide.findings.concepts.values()]
    sent = set()
    for call in standin.calls:
        asked = call.parameters
        sent |= {*asked.get("gsrsearch", "").split('"'), asked.get("apprefix", "")}
        sent |= set(asked.get("titles", "").split("|") if "prop" not in asked else [])
    assert len(sent) > 20
    for words in sent:
        assert any(letters(f"{name}---xyz").startswith(letters(words)) for name in names), words


def test_students_see_an_image_only_once_accepted_and_from_us(
    image, instructor, student, queue, guide, standin
):
    section, file = f"books/{guide.book_id}/{image.section}", f"aids/{guide.book_id}/{image.id}"
    assert "The Weather Club" not in student.text(section)
    assert student.get(file).status_code == 404
    assert student.get(f"{queue}/{image.id}").status_code == student.get(queue).status_code == 403

    standin.otherwise = cut
    decide(instructor, queue, "accepted", image)
    assert "The Weather Club · CC BY-SA 4.0 · Testpedia" in student.text(section)
    assert not any("//" in source for source in student.page(section).xpath("//@src"))
    assert Image.open(BytesIO(student.get(file).data)).size == (960, 480)

    decide(instructor, queue, "rejected", image)
    assert student.get(file).status_code == 404


def test_an_accepted_image_is_in_the_annotated_copy_with_its_credit(
    image, instructor, student, queue, site, db, course, guide
):
    def copy():
        db.expire_all()
        out = BytesIO()
        write_copy(site, db, course, student.user_id, guide_now(db, course), out)
        with ZipFile(out) as epub:
            return {name: epub.read(name) for name in epub.namelist()}

    before = copy()
    decide(instructor, queue, "accepted", image)
    after = copy()
    (added,) = (name for name in after.keys() - before.keys() if not name.endswith("css"))
    assert Image.open(BytesIO(after[added])).size == (960, 480)
    (page,) = (content.decode() for content in after.values() if b"The Weather Club" in content)
    for part in (added.rpartition("/")[2], image.licence, image.licence_url, "Testpedia"):
        assert part in page


def guide_now(db, course):
    (guide,) = course_guides(db, course).values()
    return guide


def test_verdicts_in_bulk_outlive_a_new_search(offers, instructor, queue, site, guide):
    first, *others = (offer.aid for offer in offers)
    decide(instructor, queue, "accepted", *others)
    decide(instructor, queue, "rejected", first)
    instructor.post(f"teach/{guide.book_id}/offer-search")
    run_jobs(site)
    assert listed(instructor, queue, "accepted") == [aid.id for aid in others]
    assert listed(instructor, queue, "rejected") == [first.id]
    assert "You have reviewed everything" in instructor.text(queue)
    decide(instructor, queue, "waiting", first)
    assert listed(instructor, queue, "waiting") == [first.id]


def test_a_picture_that_was_replaced_needs_a_new_verdict(image, instructor, queue, site, guide):
    decide(instructor, queue, "accepted", image)
    (offer,) = (offered for offered in found_by(search_of(site)).offers if offered.aid == image)
    with site.files.open(offer.picture, "wb") as file:
        Image.new("RGB", (9, 9)).save(file, "WEBP")
    instructor.post(f"teach/{guide.book_id}/offer-search")
    run_jobs(site)
    assert listed(instructor, queue, "accepted") == []
    assert image.title in instructor.text(queue)
    kept = instructor.get(f"aids/{guide.book_id}/{image.id}").data
    assert Image.open(BytesIO(kept)).size == (960, 480)


def test_a_video_is_offered_as_a_link_with_a_still(site, standin, instructor, queue):
    """Debian's MediaWiki has no player, so the stand-in relabels its files."""
    standin.edit = lambda body: body.replace(b'"BITMAP"', b'"VIDEO"')
    wiki_jobs.sweep(site)
    videos = [offer for offer in found_by(search_of(site)).offers if offer.aid.kind == "video"]
    assert len(videos) == len({offer.aid.section for offer in videos}) > 0
    assert all("File:" in offer.aid.url and offer.picture for offer in videos)
    assert "Watch the video" in instructor.text(queue)


def test_a_term_that_staff_added_is_looked_up(offers, site, instructor, queue, guide, standin):
    standin.calls.clear()
    terms = f"teach/{guide.book_id}/sections/{offers[0].aid.section}/concepts"
    added = instructor.post(terms, data={"term": "lifted parcel", "definition": "Air that rises."})
    assert added.status_code == 303
    instructor.page(queue)
    run_jobs(site)
    assert "lifted parcel" in [call.parameters.get("titles") for call in standin.calls]
    assert (search_of(site).problem, search_of(site).due_at) == ("", None)


def test_another_course_sees_none_of_it(image, app, queue):
    stranger = sign_in(app, "Another instructor", "instructor", course="Another course")
    assert stranger.get(f"{queue}/{image.id}").status_code == 404
    assert decide(stranger, queue, "accepted", image).status_code == 404


def test_a_failing_wiki_is_shown_as_pending_and_the_search_resumes(
    site, standin, instructor, student, queue, guide, db, course
):
    standin.script.extend([forward] * 5)
    standin.otherwise = cut
    wiki_jobs.sweep(site)
    answered = standin.calls[:5]
    assert "The search is not finished" in instructor.text(queue)
    assert (
        student.get(f"books/{guide.book_id}/{needy_sections(db, course, guide)[0]}").status_code
        == 200
    )

    standin.calls.clear()
    standin.otherwise = forward
    wiki_jobs.sweep(site)
    assert standin.calls == [], "it must wait before it tries again"
    instructor.post(f"teach/{guide.book_id}/offer-search")
    run_jobs(site)
    assert not [call for call in standin.calls if call in answered]
    assert "not finished" not in instructor.text(queue)
    assert "Testpedia" in instructor.text(queue)


def test_a_wiki_that_asks_for_an_hour_gets_it(site, standin, instructor, guide):
    standin.script.append(status(429, Retry_After=3600))
    wiki_jobs.sweep(site)
    assert search_of(site).due_at > now() + timedelta(minutes=55)
    instructor.post(f"teach/{guide.book_id}/offer-search")
    run_jobs(site)
    assert len(standin.calls) == 1


@pytest.mark.parametrize("fault", [status(429, Retry_After=3600), status(500)], ids=["429", "500"])
def test_one_failing_picture_withholds_no_other_offer_and_holds_up_no_course(
    site, db, course, standin, fault
):
    asked = []

    def fail_one_picture(handler):
        if "api" not in handler.call.path:
            asked.append(handler.call.path)
        (fault if [handler.call.path] == asked[:1] else forward)(handler)

    def searches():
        with site.session() as db:
            return db.scalars(select(OfferSearch)).all()

    def from_wiki(search):
        return [offer for offer in found_by(search).offers if offer.aid.source_url]

    add_to_course(db, local_course(db, "Another course"), course_books(db, course)[0].edition)
    db.commit()
    standin.otherwise = fail_one_picture
    wiki_jobs.sweep(site)
    first, second = searches()
    assert len(from_wiki(first)) == len(from_wiki(second)) > 0
    assert asked.count(asked[0]) == 2, "once for each course"
    assert first.claimed_until is None and "still to come" in first.problem

    standin.otherwise = forward
    db.execute(update(OfferSearch).values(due_at=now()))
    db.commit()
    wiki_jobs.sweep(site)
    for search in searches():
        assert (len(from_wiki(search)), search.due_at) == (len(from_wiki(first)) + 1, None)


def test_an_image_that_is_gone_is_left_out(site, standin):
    standin.otherwise = lambda handler: (forward if "api" in handler.call.path else status(404))(
        handler
    )
    wiki_jobs.sweep(site)
    kinds = {offer.aid.kind for offer in found_by(search_of(site)).offers if offer.aid.source_url}
    assert kinds == {"link"} and search_of(site).due_at is None


def test_reviewing_on_a_phone(offers, open_page, instructor, queue):
    page = open_page(instructor, queue, **PHONE)
    assert not scrolls_sideways(page)
    page.locator("[data-single] [value=rejected]").first.click()
    page.get_by_role("link", name="Rejected (1)").wait_for()
    assert page.evaluate("document.activeElement.value") == "rejected"
    assert accessibility_faults(page) == []
    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Accept ticked").click()
    page.get_by_role("link", name=f"Accepted ({len(offers) - 1})").wait_for()
