"""A book's text as search scans it, made once for each edition.

Reading it from the database takes a few milliseconds, so no process keeps one, and its first
search is as quick as the rest.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from epub_tools.book import Book, Section, SectionKind
from epub_tools.language import is_english
from lti_app.core.database import insert_into
from lti_app.core.site import Site
from lti_app.course.books import load_book
from lti_app.tables.books import (
    SearchIndex,
)

# Stands before each block, since a table's cells may have no space between them.
BLOCK_BREAK = "\0"
WORD = re.compile(r"\w+")
# The scripts in which a word has no clear edge.
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")

_NOT_PLAIN = re.compile(r"[^\x01-\x7f]")
_QUOTES = dict(zip("‘’“”„«»", "''" + '"' * 5, strict=True))


class IndexedSection(msgspec.Struct, frozen=True):
    section_id: str
    is_body: bool
    title: str  # folded
    text: str  # folded, and with breaks


class Index(msgspec.Struct, frozen=True):
    is_english: bool
    pages: list[IndexedSection]
    vocabulary: str  # each word once, the commonest first, with spaces between


def build_index(book: Book) -> bytes:
    pages = [
        IndexedSection(
            section.id, section.kind == SectionKind.BODY, fold(section.title), _broken(section)
        )
        for section in book.sections
    ]
    words: Counter[str] = Counter()
    for page in pages:
        words.update(WORD.findall(page.text))
    vocabulary = " ".join(word for word, _ in words.most_common())
    return msgspec.msgpack.encode(Index(is_english(book), pages, vocabulary))


def read_index(stored: bytes) -> Index:
    return msgspec.msgpack.decode(stored, type=Index)


def _broken(section: Section) -> str:
    text = fold(section.text)
    for solution in section.solutions:  # a search must not give an answer away
        text = text[: solution.start] + " " * (solution.end - solution.start) + text[solution.end :]
    edges = [0, *(block.start for block in section.blocks), len(text)]
    return BLOCK_BREAK.join(text[start:end] for start, end in pairwise(edges))


def fold(text: str) -> str:
    """Lower case without accents, letter for letter, so that offsets hold."""
    return _NOT_PLAIN.sub(lambda found: _fold_letter(found[0]), text).lower()


@lru_cache(maxsize=8192)
def _fold_letter(letter: str) -> str:
    if letter == BLOCK_BREAK:
        return " "
    if UNSPACED.match(letter):
        return letter
    plain = "".join(
        part for part in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(part)
    )
    return _QUOTES.get(letter) or (plain if len(plain) == 1 else letter).lower()[0]


def stored_index(db: Session, edition_id: str) -> bytes | None:
    return db.scalar(select(SearchIndex.content).filter_by(edition_id=edition_id))


def make_index(site: Site, edition_id: str) -> bytes:
    """For the analysis or the first search, whichever is sooner: reading need not wait for it."""
    with site.session() as db, db.begin():
        index = stored_index(db, edition_id) or build_index(load_book(db, edition_id))
        row = {"edition_id": edition_id, "content": index}
        db.execute(insert_into(db, SearchIndex).values(row).on_conflict_do_nothing())
    return index
