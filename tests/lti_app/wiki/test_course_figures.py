"""With no wiki, hard sections are offered figures from the course's other chapters and books."""

import re
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest

from lti_app.course.books import read_upload
from lti_app.demo.app import add_demo_book
from lti_app.tables.wiki import OfferSearch
from lti_app.wiki import jobs as wiki_jobs
from lti_app.wiki.offers import found_by, needy_sections
from tests.people import run_jobs

FREE = "https://creativecommons.org/licenses/by/4.0/"


@pytest.fixture
def site(site, monkeypatch):
    monkeypatch.delenv("FOREREAD_WIKI_CONTACT")
    return replace(site, settings=replace(site.settings, wiki_contact=""))


def another_book(sample_epub, rights, caption):
    """The sample under another title and licence, with one caption on all its figures."""
    copy = BytesIO()
    with ZipFile(sample_epub) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith(".opf"):
                content = re.sub(rb"<dc:rights.*?</dc:rights>", b"", content)
                title = f"<dc:rights>{rights}</dc:rights><dc:title>Atlas</dc:title>".encode()
                content = re.sub(rb"<dc:title.*?</dc:title>", title, content)
            words = f"<figcaption>{caption}</figcaption>".encode()
            target.writestr(name, re.sub(rb"<figcaption.*?</figcaption>", words, content))
    copy.seek(0)
    return read_upload("atlas.epub", copy)


def offers_for(db, course, guide):
    db.expire_all()
    return found_by(db.get(OfferSearch, (course.id, guide.book_id))).offers


@pytest.mark.parametrize(
    ("rights", "described", "offered"),
    [(FREE, True, True), ("All rights reserved", True, False), (FREE, False, False)],
)
def test_a_free_books_figures_are_offered_by_caption(
    site, db, course, guide, sample_epub, instructor, rights, described, offered
):
    hard, queue = needy_sections(db, course, guide)[0], f"teach/{guide.book_id}/offers"
    wiki_jobs.sweep(site)
    uses = guide.findings.sections[hard].uses
    caption = ", ".join(guide.findings.concepts[use.concept].name for use in uses)
    add_demo_book(site, another_book(sample_epub, rights, f"Figure 1. {caption * described}"))
    assert "FOREREAD_WIKI_CONTACT" in instructor.text(queue)  # which finds the search outdated
    run_jobs(site)

    borrowed = [offer.aid for offer in offers_for(db, course, guide) if "Atlas" in offer.aid.source]
    assert len([aid for aid in borrowed if aid.section == hard]) == (2 if offered else 0)
    for aid in borrowed:
        assert (aid.licence, aid.licence_url) == ("CC BY 4.0", FREE)
        picture = instructor.get(f"{queue}/{aid.id}")
        assert picture.mimetype == "image/svg+xml"
        assert "sandbox" in picture.headers["Content-Security-Policy"]
