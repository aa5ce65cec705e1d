"""The texts that an edition has had. Offsets mean something only with their parse's number."""

import zlib
from dataclasses import replace
from typing import Any

import msgspec
from sqlalchemy import ScalarSelect, func, select
from sqlalchemy.orm import Session

from epub_tools.book import Book
from lti_app.course.books import load_book
from lti_app.tables.anchors import FormerParse


def latest_parse(edition_id: Any) -> ScalarSelect[int]:
    """`parse_number` within a query, of a value, a parameter or a column."""
    replaced = select(func.count()).where(FormerParse.edition_id == edition_id)
    return replaced.correlate_except(FormerParse).scalar_subquery()


def parse_number(db: Session, edition_id: str) -> int:
    return db.scalar(select(latest_parse(edition_id))) or 0


def packed_text(book: Book) -> bytes:
    """The content of a `FormerParse`."""
    bare = replace(book, sections=tuple(replace(section, html="") for section in book.sections))
    return zlib.compress(msgspec.json.encode(bare))


def load_parse(db: Session, edition_id: str, number: int) -> Book | None:
    """None if it is no longer kept."""
    former = select(FormerParse.content).filter_by(edition_id=edition_id, number=number)
    book = None if db.execute(former).first() else load_book(db, edition_id)
    if replaced := db.execute(former).first():  # asked again, as a renewal may have just ended
        content = replaced.content
        return msgspec.json.decode(zlib.decompress(content), type=Book) if content else None
    return book
