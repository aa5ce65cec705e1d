"""Searching for each course's offers, one book at a time, and trying again when a wiki fails."""

import logging
from datetime import timedelta

import msgspec
from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.orm import Session, aliased

from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.files import list_files
from lti_app.core.leases import Lease, on_one_thread
from lti_app.core.site import Site
from lti_app.course.books import load_book
from lti_app.course.guides import course_guides
from lti_app.tables import now
from lti_app.tables.books import Analysis, CourseBook, Edition
from lti_app.tables.courses import Course
from lti_app.tables.wiki import OfferSearch, WikiAnswer
from lti_app.wiki.client import WikiClient, WikiError
from lti_app.wiki.offers import PICTURES, Found, basis_of, needy_sections, offered_pictures

# It is extended before each request, so it must outlast the slowest.
SEARCH_LEASE = Lease(OfferSearch, OfferSearch.claimed_until, timedelta(minutes=4))
FIRST_RETRY = timedelta(minutes=1)
LAST_RETRY = timedelta(hours=6)
PICTURE_TRIES = 10  # about eight hours

log = logging.getLogger(__name__)


@on_one_thread
def sweep(site: Site) -> None:
    with site.session() as db, db.begin():
        db.execute(delete(WikiAnswer).where(WikiAnswer.expires_at < now()))
        for held in db.scalars(select(CourseBook).join(Edition).where(*_unsought(site))).all():
            owe_search(site, db, held)
    while search := _claim_next(site):
        _attempt(site, search)


def wiki_in_use(site: Site) -> str:
    return site.settings.wiki_api if site.settings.wiki_contact else ""


def owe_search(site: Site, db: Session, held: CourseBook) -> OfferSearch:
    """Ask for a search. The old offers stay until it ends."""
    key = {"course_id": held.course_id, "book_id": held.book_id}
    asked = {"revision": held.edition.revision, "api": wiki_in_use(site)}
    return upsert(db, OfferSearch, key, due_at=now(), **asked)


def _unsought(site: Site) -> tuple[ColumnElement[bool], ...]:
    sought = exists().where(
        OfferSearch.course_id == CourseBook.course_id,
        OfferSearch.book_id == CourseBook.book_id,
        OfferSearch.revision == Edition.revision,
        OfferSearch.api == wiki_in_use(site),
    )
    return Edition.analysis == Analysis.DONE, ~sought


def _claim_next(site: Site) -> OfferSearch | None:
    """None while any worker has a claim: a wiki counts all our machines as one caller."""
    others = aliased(OfferSearch)
    idle = ~exists().where(others.claimed_until > now())
    due = select(OfferSearch).where(OfferSearch.due_at <= now(), idle).order_by(OfferSearch.due_at)
    with site.session() as db:
        search = db.scalar(due.limit(1))
        return SEARCH_LEASE.take(db, *_row(search)) if search else None


def _attempt(site: Site, search: OfferSearch) -> None:
    try:
        delay = _search(site, search)
    except Refusal as error:
        asked = error.wait if isinstance(error, WikiError) else 0
        # A wiki that asks us to stay away means all our searches.
        _put_off(site, search, str(error), asked, hold_all=bool(asked))
    except Exception:
        log.exception("The search for offers failed for book %s", search.book_id)
        _put_off(site, search, "It met an error, which the operator will find in the log.")
    else:
        if delay and search.failures + 1 < PICTURE_TRIES:
            _put_off(site, search, f"Some pictures are still to come: {delay}", delay.wait)
            return
        with site.session() as db, db.begin():
            # Unless it was asked for again meanwhile.
            settled = update(OfferSearch).where(*_row(search), OfferSearch.due_at == search.due_at)
            db.execute(settled.values(due_at=None))
        _tidy_pictures(site)
        _update(site, search, claimed_until=None, step="", problem="", failures=0)


def _search(site: Site, search: OfferSearch) -> WikiError | None:
    """Keep what can be found now, and give the reason for any picture that is still missing."""
    from analysis.wiki.articles import match_articles
    from lti_app.wiki.mediawiki import MediaWiki
    from lti_app.wiki.scores import rescore_edition
    from lti_app.wiki.search import Gatherer

    def report(step: str) -> None:
        _update(site, search, claimed_until=SEARCH_LEASE.end(), step=step)

    def gatherer() -> Gatherer:
        with site.session() as db:
            course = db.get_one(Course, search.course_id)
            guides = course_guides(db, course)
            needy = needy_sections(db, course, guides[search.book_id])
            shelf = {guide: load_book(db, guide.edition_id) for guide in guides.values()}
        return Gatherer(site, guides[search.book_id], needy, shelf, report)

    def keep(found: Found) -> None:
        basis = basis_of(gather.needy, gather.guide, gather.shelf)
        _update(site, search, found=msgspec.json.encode(found), basis=basis)

    gather = gatherer()
    # The course's own figures come first, so that a slow wiki leaves something to review.
    if search.found is None or not wiki_in_use(site):
        keep(gather.from_books())
    if not wiki_in_use(site):
        return None
    client = WikiClient(
        site.settings.wiki_contact,
        on_request=lambda: _update(site, search, claimed_until=SEARCH_LEASE.end()),
    )
    wiki = MediaWiki(site, client)
    report("Reading articles")
    matches = match_articles(
        gather.shelf[gather.guide],
        gather.guide.findings,
        wiki,
        lambda share: report(f"Matching terms to articles: {share:.0%}"),
    )
    if revision := rescore_edition(site, gather.guide.edition_id, wiki):
        _update(site, search, revision=revision)
        gather = gatherer()
    found, delay = gather.from_wiki(wiki, matches)
    keep(found)
    return delay


def _put_off(
    site: Site, search: OfferSearch, problem: str, asked: float = 0, *, hold_all: bool = False
) -> None:
    wait = max(min(FIRST_RETRY * 2 ** min(search.failures, 20), LAST_RETRY), timedelta(0, asked))
    failures = search.failures + 1
    claim = now() + timedelta(seconds=asked) if hold_all else None
    _update(
        site, search, due_at=now() + wait, claimed_until=claim, problem=problem, failures=failures
    )


def _tidy_pictures(site: Site) -> None:
    """Delete those that no course is offered. The claim keeps other searches from adding any."""
    with site.session() as db:
        offered = offered_pictures(db)
    if unused := sorted(list_files(site.files, PICTURES) - offered):
        site.files.rm(unused)


def _row(search: OfferSearch) -> tuple[ColumnElement[bool], ...]:
    return OfferSearch.course_id == search.course_id, OfferSearch.book_id == search.book_id


def _update(site: Site, search: OfferSearch, **values: object) -> None:
    with site.session() as db, db.begin():
        db.execute(update(OfferSearch).where(*_row(search)).values(values))
