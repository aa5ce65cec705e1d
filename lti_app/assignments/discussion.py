"""Which notes count as discussion, and since when.

A note's words and readers can change, and a new edition can move it. So each time for which it was
substantial and shared is kept as a `Contribution`, and grades look only at those.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, exists, select, update
from sqlalchemy.orm import Session

from lti_app.core.digests import digest_of
from lti_app.course.books import load_texts
from lti_app.tables import now
from lti_app.tables.activities import Contribution
from lti_app.tables.courses import Role
from lti_app.tables.notes import Audience, Kind, Note

FEWEST_WORDS = 20
COPIED_RUN = 6  # words in a row that stand elsewhere too
NOTES_COMPARED = 200  # the latest of the student's own, and as many of others' on the section
# Where a script has no spaces, so many characters are taken for a word.
UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(
    rf"[\u0e00-\u0eff]{{1,4}}|[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}](?:[^\s{UNSPACED}]*[^\W{UNSPACED}])?"
)

SHARED: ColumnElement[bool] = (
    Note.audience.in_([Audience.CLASS, Audience.GROUP])
    & (Note.kind == Kind.NOTE)
    & (Note.role == Role.STUDENT)
)


def _words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def _runs(words: Sequence[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[skip:] for skip in range(COPIED_RUN)), strict=False))


def is_substantial(text: str, sources: Iterable[str] = ()) -> bool:
    """Whether it has enough words that are copied neither from the sources nor from itself."""
    words = _words(text)
    seen = {run for source in sources for run in _runs(_words(source))}
    copied: set[int] = set()
    for start, run in enumerate(_runs(words)):
        if run in seen:
            copied.update(range(start, start + COPIED_RUN))
        seen.add(run)
    own = [word for place, word in enumerate(words) if place not in copied]
    return len(own) >= FEWEST_WORDS and len(set(own)) >= FEWEST_WORDS / 2


def _sources(db: Session, note: Note, standing: Contribution | None) -> list[str]:
    """The section, and notes that counted before this one: whoever wrote it first keeps it."""
    earlier = (
        select(Note.text)
        .join(Contribution, Contribution.note_id == Note.id)
        .where(Note.course_id == note.course_id, Note.id != note.id, Contribution.until.is_(None))
        .where(Contribution.since <= (standing.since if standing else now()))
        .order_by(Contribution.since.desc())
        .limit(NOTES_COMPARED)
    )
    beside = earlier.where(Note.book_id == note.book_id, Note.section_id == note.section_id)
    section = load_texts(db, note.edition_id, [note.section_id]) if note.edition_id else {}
    own = earlier.where(Note.user_id == note.user_id)
    return [note.exact, *section.values(), *db.scalars(beside), *db.scalars(own)]


def review_notes(db: Session, course_id: int, user_id: int, saved: Note | None = None) -> bool:
    """Call it when someone has saved or deleted a note. Whether what counts of theirs changed."""
    db.flush()
    theirs = {"course_id": course_id, "user_id": user_id, "until": None}
    still_shared = exists().where(Note.id == Contribution.note_id, SHARED)
    ending = update(Contribution).filter_by(**theirs).where(~still_shared).values(until=now())
    changed = bool(db.scalars(ending.returning(Contribution.note_id)).all())
    if saved is None:
        return changed
    # Sharing a note also shares its author's replies to it.
    thread = select(Note).filter_by(thread_id=saved.thread_id, user_id=user_id).where(SHARED)
    for note in db.scalars(thread.order_by(Note.created_at)).all():
        standing = db.scalar(select(Contribution).filter_by(note_id=note.id, **theirs))
        if standing and note.id != saved.id:
            continue
        counts = is_substantial(note.text) and is_substantial(
            note.text, _sources(db, note, standing)
        )
        changed |= counts != bool(standing)
        if standing and not counts:
            standing.until = now()
        elif counts and not standing:
            place = {"book_id": note.book_id, "section_id": note.section_id}
            digest = digest_of(" ".join(_words(note.text)))
            db.add(Contribution(note_id=note.id, digest=digest, **theirs, **place))
    return changed
