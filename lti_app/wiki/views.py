"""The review queue: staff accept or reject the articles and media that we found."""

from collections import Counter
from itertools import groupby

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.course.edits import record_edit
from lti_app.course.guides import Guide
from lti_app.course.summaries import Wording
from lti_app.curation.views.aids import send_image
from lti_app.tables import now
from lti_app.tables.books import Analysis
from lti_app.tables.courses import STAFF
from lti_app.tables.wiki import OfferSearch
from lti_app.web.context import (
    CoursePages,
    chosen,
    current_db,
    current_guides,
    current_launch,
    current_site,
    find_guide,
    find_held,
    save_and_go,
    wants_json,
)
from lti_app.wiki import jobs as wiki_jobs
from lti_app.wiki.offers import (
    Offer,
    OfferVerdict,
    basis_of,
    decide,
    found_by,
    needy_sections,
    verdict_on,
)

pages = CoursePages("offers", STAFF)

DONE = {
    OfferVerdict.ACCEPTED: Wording.OFFERS_ACCEPTED,
    OfferVerdict.REJECTED: Wording.OFFERS_REJECTED,
    OfferVerdict.WAITING: Wording.OFFERS_PUT_BACK,
}


def _search(book: str) -> OfferSearch | None:
    return current_db().get(OfferSearch, (current_launch().course_id, find_guide(book).book_id))


def _offers(guide: Guide) -> dict[Offer, OfferVerdict]:
    db, course = current_db(), current_launch().course
    offers = found_by(_search(guide.book_id)).offers
    return {
        offer: verdict_on(db, course, guide.book_id, offer)
        for offer in offers
        if offer.aid.section in guide.sections
    }


def _search_again(book: str) -> OfferSearch:
    search = wiki_jobs.owe_search(current_site(), current_db(), find_held(book))
    current_db().commit()
    enqueue(current_site(), wiki_jobs.sweep)
    return search


@pages.get("/teach/<book>/offers")
def queue(book: str) -> str:
    guide, search = find_guide(book), _search(book)
    needy = needy_sections(current_db(), current_launch().course, guide)
    basis = basis_of(needy, guide, current_guides().values())
    outdated = search is None or (search.basis != basis and search.due_at is None)
    if outdated and guide.analysis == Analysis.DONE:
        search = _search_again(book)
    shown = request.args.get("show", OfferVerdict.WAITING, type=OfferVerdict)
    offers = _offers(guide)
    listed = (offer for offer, verdict in offers.items() if verdict is shown)
    return render_template(
        "wiki/queue.html",
        guide=guide,
        edition=find_held(book).edition,
        search=search,
        minutes=search and search.due_at and round((search.due_at - now()).total_seconds() / 60),
        has_wiki=bool(wiki_jobs.wiki_in_use(current_site())),
        needy=len(needy),
        shown=shown,
        counts=Counter(offers.values()),
        groups=[
            (name, list(offers))
            for name, offers in groupby(listed, lambda offer: offer.aid.section)
        ],
        terms=sorted(found_by(search).terms, key=lambda term: term.name.casefold()),
    )


@pages.post("/teach/<book>/offers")
def review(book: str) -> ResponseReturnValue:
    guide = find_guide(book)
    verdict, wanted = (
        OfferVerdict(chosen("verdict", list(OfferVerdict))),
        set(request.form.getlist("offer")),
    )
    if not wanted:
        return save_and_go("Nothing was ticked. Tick some offers first.")
    known = {offer: was for offer, was in _offers(guide).items() if offer.aid.id in wanted}
    if not known:
        raise Refusal("That is no longer offered. Reload the page.", status=404)
    offers = [offer for offer, was in known.items() if was is not verdict]
    if not offers:
        return save_and_go("That was already done.")
    changes = [
        change for offer in offers for change in decide(current_site(), book, offer, verdict)
    ]
    first = offers[0].aid
    named = Wording.AID(kind=first.kind, title=first.title)
    aids = named if len(offers) == 1 else Wording.AIDS(count=len(offers))
    sections = {offer.aid.section for offer in offers}
    place = guide.sections[first.section].title if len(sections) == 1 else guide.book.title
    summary = DONE[verdict](aids=aids, place=place)
    record_edit(current_db(), current_launch(), summary, changes)
    # The page's script says it at once, so it must not be said again on the next page.
    message = "" if wants_json() else str(summary)
    return save_and_go(message, anchor=f"for-{first.section}" if len(offers) == 1 else "")


@pages.get("/teach/<book>/offers/<offer>")
def picture(book: str, offer: str) -> Response:
    for candidate in found_by(_search(book)).offers:
        if candidate.aid.id == offer and candidate.picture:
            return send_image(candidate.picture, candidate.aid.image_type)
    raise Refusal("That is no longer offered. Reload the page.", status=404)


@pages.get("/teach/<book>/offer-search")
def progress(book: str) -> ResponseReturnValue:
    search = _search(book)
    if search is None or search.due_at is None or search.due_at > now():
        return {"running": False}
    return {"running": True, "step": search.step}


@pages.post("/teach/<book>/offer-search")
def retry(book: str) -> ResponseReturnValue:
    _search_again(book)
    return save_and_go("The search will start again shortly.")
