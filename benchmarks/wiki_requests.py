"""What the search for one large book's offers asks of a wiki, the first time and the second."""

import tempfile
from collections import Counter
from pathlib import Path

from sqlalchemy import delete, select

from benchmarks import wikispeedia
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import read_upload
from lti_app.demo.app import add_demo_book
from lti_app.library import jobs as library_jobs
from lti_app.tables.wiki import OfferSearch
from lti_app.wiki import jobs as wiki_jobs
from lti_app.wiki.offers import found_by
from scoring.answers import book_path
from tests.wikis.standin import standing_in

BOOK = "openstax-college-physics-2e-converted"


def kind_of(call):
    named = (call.parameters.get(name) for name in ("generator", "list", "meta", "prop"))
    return next(filter(None, named), "titles" if call.parameters else "thumbnail")


def main():
    with (
        wikispeedia.serving() as api,
        standing_in(api) as standin,
        tempfile.TemporaryDirectory() as home,
        book_path(BOOK).open("rb") as file,
    ):
        site = open_site(Settings(Path(home), wiki_contact="benchmark", wiki_api=standin.api))
        upload = read_upload("book.epub", file)
        library_jobs.analyse_now(site, add_demo_book(site, upload).id, lambda step, share: None)
        print(f"{BOOK}: {len(upload.book.sections)} sections")
        for turn in ("first", "second"):
            wiki_jobs.sweep(site)
            with site.session() as db, db.begin():
                offers = found_by(db.scalar(select(OfferSearch))).offers
                db.execute(delete(OfferSearch))
            kinds = dict(Counter(map(kind_of, standin.calls)))
            print(f"The {turn} search: {len(offers)} offers, {len(standin.calls)} requests {kinds}")
            standin.calls.clear()


if __name__ == "__main__":
    main()
