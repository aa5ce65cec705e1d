"""Notes with their replies, as one person sees them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from sqlalchemy import ColumnElement, String, case, func, or_, select
from sqlalchemy.orm import Session

from epub_tools.write.quotations import Quotation
from lti_app.course.guides import Guide
from lti_app.notes.audiences import Viewer, hidden_notes, visible_to
from lti_app.notes.inbox import UNANSWERED
from lti_app.notes.margins import THREADS_PER_PAGE, Marked, look_of
from lti_app.notes.passages import Quoter, as_placed
from lti_app.tables.courses import TEAM, User
from lti_app.tables.notes import Audience, HelpfulVote, Note, Reader, UnreadReply

REPLIES_IN_A_LIST = 10
_LAYOUT = " \n\xa0/|^_()√"  # what a quotation may add to its passage's bare text


@dataclass(frozen=True)
class Post:
    note: Note
    author: str | None  # their name, unless it is kept from this person
    own: bool
    unread: bool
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
    earlier: int  # replies before these
    own_anonymous: frozenset[str]  # the ids of this person's own, on any page of it
    question: Note | None  # for staff: the latest that nobody has answered

    @property
    def posts(self) -> list[Post]:
        return [self.first, *self.replies] if self.first else self.replies

    @property
    def passage(self) -> Note:
        """A note that holds the passage and the audience, which the whole thread shares."""
        return self.posts[0].note

    def began_by_author_of(self, reply: Post) -> bool:
        """Told only while the first note is anonymous too."""
        first = self.first.note if self.first and self.first is not reply else None
        return first is not None and first.anonymous and first.user_id == reply.note.user_id

    @property
    def look(self) -> str:
        is_own = self.first and self.first.own
        return look_of(self.passage.kind, self.passage.colour) if is_own else "shared"

    @property
    def mark(self) -> Marked:
        note = self.passage
        return Marked(note.thread_id, note.start or 0, note.end or 0, self.look)


def load_threads(
    db: Session,
    viewer: Viewer,
    guides: Mapping[str, Guide],
    ids: Sequence[str],
    replies: range = range(REPLIES_IN_A_LIST),
) -> list[Thread]:
    """Those of these threads that the person may see. `replies` count back from the latest."""
    # By the threads alone, or the database might go through the whole course's notes.
    wanted = Note.thread_id.in_(ids)
    notes, totals = _page_of_notes(db, viewer, wanted, replies)
    notes = [
        note
        for book_id, guide in guides.items()
        for note in as_placed(db, guide, [note for note in notes if note.book_id == book_id])
    ]
    posts: dict[str, list[Post]] = defaultdict(list)
    for post in _posts(db, viewer, notes):
        posts[post.note.thread_id].append(post)
    groups, quoter = _groups(db, wanted), Quoter(db, viewer.course.id, notes)
    own = select(Note.id, Note.thread_id, Note.user_id).where(wanted, Note.anonymous)
    unnamed = [row for row in db.execute(own) if row.user_id == viewer.user_id]
    asked = select(Note).where(wanted, UNANSWERED).order_by(Note.created_at)
    questions = {note.thread_id: note for note in db.scalars(asked)} if viewer.teaches else {}
    return [
        Thread(
            first=next((post for post in posts[key] if post.note.id == key), None),
            replies=[post for post in posts[key] if post.note.id != key],
            group=groups[key],
            quote=quoter.note(posts[key][0].note),
            earlier=max(0, totals.get(key, 0) - replies.stop),
            own_anonymous=frozenset(row.id for row in unnamed if row.thread_id == key),
            question=questions.get(key),
        )
        for key in dict.fromkeys(ids)
        if key in posts
    ]


def _page_of_notes(
    db: Session, viewer: Viewer, wanted: ColumnElement[bool], replies: range
) -> tuple[Sequence[Note], dict[str, int]]:
    """The first notes and these replies, oldest first, and how many replies each thread has."""
    listing = select(Note.id, Note.thread_id, visible_to(db, viewer)).where(wanted)
    shown, totals = [], Counter[str]()
    for key, thread_id, is_visible in db.execute(listing.order_by(Note.created_at.desc())):
        if is_visible and (key == thread_id or totals[thread_id] in replies):
            shown.append(key)
        totals[thread_id] += bool(is_visible) and key != thread_id
    return db.scalars(
        select(Note).where(Note.id.in_(shown)).order_by(Note.created_at)
    ).all(), totals


def _posts(db: Session, viewer: Viewer, notes: Sequence[Note]) -> list[Post]:
    ids, hidden = [note.id for note in notes], hidden_notes(db, viewer.course)
    own_vote = func.max(case((HelpfulVote.user_id == viewer.user_id, 1), else_=0))
    tally = select(HelpfulVote.note_id, func.count(), own_vote).where(HelpfulVote.note_id.in_(ids))
    votes = {
        key: (count, own) for key, count, own in db.execute(tally.group_by(HelpfulVote.note_id))
    }
    new = select(UnreadReply.note_id).filter_by(user_id=viewer.user_id)
    unread = set(db.scalars(new.where(UnreadReply.note_id.in_(ids))))
    return [
        Post(
            note,
            author=note.author.shown_name if viewer.knows_author(note) else None,
            own=note.user_id == viewer.user_id,
            unread=note.id in unread,
            votes=votes.get(note.id, (0, 0))[0],
            voted=bool(votes.get(note.id, (0, 0))[1]),
            hidden=note.id in hidden,
        )
        for note in notes
    ]


def _groups(db: Session, wanted: ColumnElement[bool]) -> dict[str, list[User]]:
    """Of the threads of groups that staff made, which are known by their members."""
    groups: dict[str, list[User]] = defaultdict(list)
    readers = select(Note.thread_id, User).select_from(Note).join(Reader)
    readers = readers.join(User, User.id == Reader.user_id)
    grouped = readers.where(wanted, Note.audience == Audience.GROUP, Note.group_key == "")
    for thread_id, user in db.execute(grouped.distinct().order_by(User.name)):
        groups[thread_id].append(user)
    return groups


def mentioning(words: str) -> ColumnElement[bool]:
    """A note or its passage has these words, even as they are quoted: "10³" is stored as "103"."""
    found = [part.icontains(words, autoescape=True) for part in (Note.text, Note.exact)]
    passage, bare = Note.exact.expression, normalize("NFKC", words)
    for sign in _LAYOUT:
        passage, bare = func.replace(passage, sign, "", type_=String), bare.replace(sign, "")
    if bare not in ("", words):
        found.append(passage.icontains(bare, autoescape=True))
    return or_(*found)


def notebook_page(
    db: Session, viewer: Viewer, guide: Guide, skip: int, *conditions: ColumnElement[bool]
) -> tuple[list[str], int]:
    """A page of the threads in which some note meets the conditions, in reading order, and how
    many there are in all.
    """
    found = (visible_to(db, viewer), Note.book_id == guide.book_id, *conditions)
    is_lost = Note.start.is_(None)
    counting = select(Note.section_id, is_lost, func.count(Note.thread_id.distinct())).where(*found)
    parts = db.execute(counting.group_by(Note.section_id, is_lost)).all()
    order, total = reading_order(guide), 0
    # Only the sections that reach into the page are sorted, as a book may have 50,000 notes.
    starts: dict[tuple[str, bool], int] = {}
    for section_id, lost, count in sorted(
        parts, key=lambda row: order(row[0], None if row[1] else 0)
    ):
        if skip < total + count and total < skip + THREADS_PER_PAGE:
            starts[section_id, bool(lost)] = total
        total += count
    if not starts:
        return [], total
    start = case(
        *(
            ((Note.section_id == section_id) & (is_lost if lost else ~is_lost), first)
            for (section_id, lost), first in starts.items()
        )
    )
    page = (
        select(Note.thread_id)
        .where(*found, Note.section_id.in_([key for key, _ in starts]), start.is_not(None))
        .group_by(Note.thread_id)
        .order_by(func.min(start), func.min(Note.start), func.min(Note.created_at), Note.thread_id)
    )
    return [*db.scalars(page.offset(skip - min(starts.values())).limit(THREADS_PER_PAGE))], total


def reading_order(guide: Guide) -> Callable[[str, int | None], tuple[int, int]]:
    """A key for sorting by section and offset. Notes that have lost their passage come last."""
    places = {key: place for place, key in enumerate(guide.sections)}
    last = len(places)
    return lambda key, start: (last, 0) if start is None else (places.get(key, last), start)


def best_first(threads: Iterable[Thread]) -> list[Thread]:
    """The staff's and the endorsed, then the most helpful. Ties are in reading order."""
    threads = sorted(threads, key=lambda thread: (thread.mark.start, thread.passage.created_at))
    return sorted(threads, key=lambda thread: max(p.merit for p in thread.posts), reverse=True)


def own_notes(db: Session, course_id: int, user_id: int, guide: Guide) -> list[Note]:
    """All that one person wrote in a book, in reading order."""
    query = select(Note).filter_by(course_id=course_id, user_id=user_id, book_id=guide.book_id)
    notes = as_placed(db, guide, db.scalars(query.order_by(Note.created_at)).all())
    order = reading_order(guide)
    return sorted(notes, key=lambda note: order(note.section_id, note.start))
