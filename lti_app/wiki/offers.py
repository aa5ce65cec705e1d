"""Offers: aids that we found for a course's hard sections, and what its staff made of them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.files import write_file
from lti_app.core.site import Site
from lti_app.course.changes import Aid, AidChange, AidKind, Change, RejectionChange
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide, aid_path
from lti_app.study.verdicts import is_dense
from lti_app.tables.courses import Course
from lti_app.tables.wiki import OfferSearch

PICTURES = "offers"  # a folder among the site's files


class OfferVerdict(StrEnum):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Offer:
    # Its id comes from the book, chapter, item and picture, so a verdict outlives the search
    # that led to it, and nothing is accepted twice in a chapter.
    aid: Aid
    reason: str
    picture: str = ""  # where the image, or a video's still, is among the site's files


@dataclass(frozen=True)
class LinkedTerm:
    name: str
    article: str
    url: str


@dataclass(frozen=True)
class Found:
    offers: list[Offer] = field(default_factory=list)  # in reading order
    terms: list[LinkedTerm] = field(default_factory=list)  # the concepts that have an article


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]


def needy_sections(db: Session, course: Course, guide: Guide) -> list[str]:
    return [name for name in guide.findings.sections if is_dense(db, course, guide, name)]


def basis_of(needy: list[str], guide: Guide, guides: Iterable[Guide]) -> str:
    """What a course can change that calls for a new search."""
    books = sorted(held.edition_id for held in guides)
    return digest(needy, sorted(guide.findings.concepts), books)


def found_by(search: OfferSearch | None) -> Found:
    return msgspec.json.decode(search.found, type=Found) if search and search.found else Found()


def offered_pictures(db: Session) -> set[str]:
    """The files of every course's offers."""
    searches = db.scalars(select(OfferSearch).execution_options(yield_per=20))
    return {offer.picture for search in searches for offer in found_by(search).offers} - {""}


def verdict_on(db: Session, course: Course, book_id: str, offer: Offer) -> OfferVerdict:
    if offer.aid.id in in_force(db, course, AidChange, book_id):
        return OfferVerdict.ACCEPTED
    rejected = offer.aid.id in in_force(db, course, RejectionChange, book_id)
    return OfferVerdict.REJECTED if rejected else OfferVerdict.WAITING


def decide(site: Site, book_id: str, offer: Offer, verdict: OfferVerdict) -> list[Change]:
    """The changes that record a verdict. An accepted image gets a copy that lasts."""
    aid, accepted = offer.aid, verdict is OfferVerdict.ACCEPTED
    if accepted and aid.kind is AidKind.IMAGE and not site.files.exists(aid_path(aid.id)):
        with site.files.open(offer.picture) as picture:
            write_file(site.files, aid_path(aid.id), picture)
    return [
        AidChange(aid if accepted else None, aid.id, book_id),
        RejectionChange(verdict is OfferVerdict.REJECTED or None, aid.id, book_id),
    ]
