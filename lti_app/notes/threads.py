"""Notes with their replies, as one person sees them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from unicodedata import normalize

from sqlalchemy import ColumnElement, String, case, func, or_, select
from sqlalchemy.orm import Session

from epub_tools.write.quotations import Quotation
from lti_app.course.guides import Guide
from lti_app.notes.audiences import Viewer, hidden_notes, visible_to
from lti_app.notes.passages import Quoter
from lti_app.tables.courses import TEAM, User
from lti_app.tables.notes import Audience, HelpfulVote, Note, Reader

_LAYOUT = " \n\xa0/|^_()√"  # what a quotation may add to its passage's bare text


@dataclass(frozen=True)
class Post:
    note: Note
    own: bool
    votes: int
    voted: bool
    hidden: bool

    @property
    def merit(self) -> tuple[bool, int]:
        shared = self.note.audience != Audience.PRIVATE
        return self.note.endorsed or (shared and self.note.role in TEAM), self.votes


@dataclass(frozen=True)
class Thread:
    first: Post | None  # None once it is deleted or hidden, or its author is erased
    replies: list[Post]  # oldest first, since one answers another
    group: list[User]  # of a group's thread: the people whom it was shared with
    quote: Quotation

    @property
    def posts(self) -> list[Post]:
        return [self.first, *self.replies] if self.first else self.replies

    @property
    def passage(self) -> Note:
        """A note that holds the passage and the audience, which the whole thread shares."""
        return self.posts[0].note


def find_threads(
    db: Session, viewer: Viewer, guide: Guide, *conditions: ColumnElement[bool]
) -> list[Thread]:
    """The threads in which some note meets the conditions, in reading order."""
    in_book = (visible_to(db, viewer), Note.book_id == guide.book_id)
    wanted = Note.thread_id.in_(select(Note.thread_id).where(*in_book, *conditions).correlate(None))
    notes = db.scalars(select(Note).where(*in_book, wanted).order_by(Note.created_at)).all()
    own_vote = func.max(case((HelpfulVote.user_id == viewer.user_id, 1), else_=0))
    tally = select(HelpfulVote.note_id, func.count(), own_vote).join(Note).where(wanted)
    votes = {
        key: (count, bool(own))
        for key, count, own in db.execute(tally.group_by(HelpfulVote.note_id))
    }
    groups: dict[str, list[User]] = defaultdict(list)
    readers = select(Note.thread_id, User).select_from(Note).join(Reader)
    readers = readers.join(User, User.id == Reader.user_id)
    grouped = readers.where(wanted, Note.audience == Audience.GROUP).distinct()
    for thread_id, user in db.execute(grouped.order_by(User.name)):
        groups[thread_id].append(user)
    hidden = hidden_notes(db, viewer.course)
    posts: dict[str, list[Post]] = {}
    for note in notes:
        count, voted = votes.get(note.id, (0, False))
        post = Post(note, note.user_id == viewer.user_id, count, voted, note.id in hidden)
        posts.setdefault(note.thread_id, []).append(post)
    quoter = Quoter(db, viewer.course.id, notes)
    threads = [
        Thread(
            next((post for post in thread if post.note.id == key), None),
            [post for post in thread if post.note.id != key],
            groups[key],
            quoter.note(thread[0].note),
        )
        for key, thread in posts.items()
    ]
    order = reading_order(guide)
    return sorted(
        threads, key=lambda thread: order(thread.passage.section_id, thread.passage.start)
    )


def mentioning(words: str) -> ColumnElement[bool]:
    """A note or its passage has these words, even as they are quoted: "10³" is stored as "103"."""
    found = [part.icontains(words, autoescape=True) for part in (Note.text, Note.exact)]
    passage, bare = Note.exact.expression, normalize("NFKC", words)
    for sign in _LAYOUT:
        passage, bare = func.replace(passage, sign, "", type_=String), bare.replace(sign, "")
    if bare not in ("", words):
        found.append(passage.icontains(bare, autoescape=True))
    return or_(*found)


def thread_ids(
    db: Session, viewer: Viewer, guide: Guide, *conditions: ColumnElement[bool]
) -> list[str]:
    """The ids alone of what `find_threads` finds, since a large class has thousands."""
    query = select(Note.thread_id, Note.section_id, Note.start).order_by(Note.created_at)
    rows = db.execute(
        query.where(visible_to(db, viewer), Note.book_id == guide.book_id, *conditions)
    )
    order = reading_order(guide)
    places = {thread: order(section_id, start) for thread, section_id, start in rows}
    return sorted(places, key=places.__getitem__)


def reading_order(guide: Guide) -> Callable[[str, int | None], tuple[int, int]]:
    """A key for sorting by section and offset. Notes that have lost their passage come last."""
    places = {key: place for place, key in enumerate(guide.sections)}
    last = len(places)
    return lambda key, start: (last, 0) if start is None else (places.get(key, last), start)


def best_first(threads: Iterable[Thread]) -> list[Thread]:
    """The staff's and the endorsed, then the most helpful. Ties keep their order."""
    return sorted(threads, key=lambda thread: max(p.merit for p in thread.posts), reverse=True)


def own_notes(db: Session, course_id: int, user_id: int, guide: Guide) -> list[Note]:
    """All that one person wrote in a book, in reading order."""
    query = select(Note).filter_by(course_id=course_id, user_id=user_id, book_id=guide.book_id)
    notes, order = db.scalars(query.order_by(Note.created_at)), reading_order(guide)
    return sorted(notes, key=lambda note: order(note.section_id, note.start))
