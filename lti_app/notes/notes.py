"""Writing notes, and answering other people's."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, exists, literal, select, update
from sqlalchemy.orm import Session

from lti_app.core.database import insert_into, upsert
from lti_app.core.errors import Refusal
from lti_app.course.books import load_section, load_texts
from lti_app.course.changes import NoteHidingChange
from lti_app.course.edits import record_edit
from lti_app.course.guides import Guide
from lti_app.course.parses import parse_number
from lti_app.course.summaries import Wording
from lti_app.notes.audiences import Viewer, choices, group_members, promised_group, visible_to
from lti_app.notes.inbox import announce_reply
from lti_app.notes.margins import rank
from lti_app.notes.selectors import CONTEXT, Selector, find_quote, selector_of
from lti_app.tables import hash_of
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import Launch, Membership, Role
from lti_app.tables.notes import Audience, Colour, DeletedNote, HelpfulVote, Kind, Note, Reader

LONGEST_TEXT = 10_000
LONGEST_PASSAGE = 10_000

Id = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{32}\Z")]
Surrounding = Annotated[str, msgspec.Meta(max_length=CONTEXT)]
RevisionId = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{0,32}\Z")]

SAVED = {
    Audience.PRIVATE: "Saved. Only you can see it.",
    Audience.INSTRUCTORS: "Sent to the instructors, with your name.",
    Audience.GROUP: "Shared with your group and the instructors.",
    Audience.CLASS: "Shared with the class.",
}


class PostedNote(msgspec.Struct, frozen=True):
    """What the browser sends: a new note, a reply to `thread`, or new words for the note `id`."""

    id: Id
    text: str = ""
    thread: Id | None = None
    kind: Kind = Kind.NOTE
    colour: Colour = Colour.YELLOW
    audience: Audience = Audience.PRIVATE
    anonymous: bool | None = None  # None: as the note is, or as its writer has been in the thread
    section: Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9-]{0,500}\Z")] = ""
    start: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None = None
    exact: str = ""
    prefix: Surrounding = ""
    suffix: Surrounding = ""
    members: str | None = None  # the stamp of the group that the form promised
    # The revisions that these words replace, and last their own. The browser may not know which
    # of its earlier attempts arrived, so it names them all.
    revisions: Annotated[tuple[RevisionId, ...], msgspec.Meta(min_length=1, max_length=1000)] = (
        "",
    )
    # Discarding takes those attempts back: it deletes a new note, or restores an edited one.
    intent: Literal["save", "delete", "restore"] = "save"

    @property
    def selector(self) -> Selector:
        return Selector(self.section, self.start, None, self.exact, self.prefix, self.suffix)


@dataclass(frozen=True)
class Receipt:
    message: str
    note: Note | None = None  # where the draft's words are now


def receive_draft(db: Session, viewer: Viewer, guide: Guide, draft: PostedNote) -> Receipt:
    """Do what a draft asks. It may come twice, late, or from a page that is out of date."""
    draft = replace(draft, text=draft.text.replace("\0", "").strip())
    if draft.intent != "save":
        _take_back(db, viewer, draft)
        return Receipt("Discarded.")
    if len(draft.text) > LONGEST_TEXT:
        raise Refusal(f"A note holds up to {LONGEST_TEXT:,} characters. Split this one in two.")
    if not draft.text and draft.thread:
        raise Refusal("The reply is empty. Write something, then save it.")

    if db.get(Note, draft.id):
        note = own_note(db, viewer, draft.id)
        if _hold_revision(db, note, draft):
            _revise(db, viewer, note, draft)
        elif _differs(note, draft):
            return _keep_apart(db, viewer, guide, draft, "This note was changed on another page")
    elif deleted := db.get(DeletedNote, (draft.id, viewer.user_id)):
        if deleted.revision and deleted.revision == draft.revisions[-1]:
            return Receipt("This note was deleted after it was saved.")
        return _keep_apart(db, viewer, guide, draft, "This note had been deleted")
    else:
        note = _create(db, viewer, guide, draft)
    return Receipt(_outcome(note, draft), note)


def _differs(note: Note, draft: PostedNote) -> bool:
    has_same_name = draft.anonymous in (None, note.anonymous)
    return (note.text, note.audience) != (draft.text, draft.audience) or not has_same_name


def _outcome(note: Note, draft: PostedNote) -> str:
    if note.thread_id != note.id:
        words = "Your reply is sent."
    elif (draft.audience, note.audience) == (Audience.GROUP, Audience.PRIVATE):
        words = (
            "Your group has changed, so only you can see this note. "
            "To share it, load the page again and edit it."
        )
    else:
        words = SAVED[note.audience]
    if note.anonymous and note.audience in (Audience.CLASS, Audience.GROUP):
        words += " Classmates do not see your name, but staff do."
    if note.start is None:
        return f"{words} The book has changed, so look for it under Notes for the whole book."
    return words


def _keep_apart(
    db: Session, viewer: Viewer, guide: Guide, draft: PostedNote, cause: str
) -> Receipt:
    """Words that may not replace their note become a private one, on the same passage."""
    if not draft.text:
        return Receipt(f"{cause}, so your change was not made.")
    key = hash_of(f"{draft.id} {draft.revisions[-1]} {draft.text}")[:32]  # the same if sent again
    apart = replace(draft, id=key, thread=None, kind=Kind.NOTE, audience=Audience.PRIVATE)
    kept = receive_draft(db, viewer, guide, apart)
    words = f"{cause}. What you wrote here is kept as a new note, which only you can see."
    return Receipt(words, kept.note) if kept.note else kept


def _take_back(db: Session, viewer: Viewer, draft: PostedNote) -> None:
    note = own_note(db, viewer, draft.id) if db.get(Note, draft.id) else None
    if note and not _hold_revision(db, note, draft):
        return  # its author has gone on with it on another page
    if draft.intent == "delete":
        delete_note(db, viewer, draft.id, draft.revisions[-1])
    elif note:
        _revise(db, viewer, note, draft)


def delete_note(db: Session, viewer: Viewer, note_id: str, revision: str) -> None:
    key = {"id": note_id, "user_id": viewer.user_id}
    db.execute(delete(Note).filter_by(**key))
    upsert(db, DeletedNote, key, course_id=viewer.course.id, revision=revision)


def _hold_revision(db: Session, note: Note, draft: PostedNote) -> bool:
    """Whether the draft follows from the note as it stands. If so, other writers now wait."""
    current = update(Note).where(Note.id == note.id, Note.revision.in_(draft.revisions))
    return db.scalar(current.values(revision=Note.revision).returning(Note.id)) is not None


def _create(db: Session, viewer: Viewer, guide: Guide, draft: PostedNote) -> Note:
    if draft.thread:
        answered = _answered(db, viewer, draft.thread)
        fields = _reply(answered, viewer)
        readers = list(db.scalars(select(Reader.user_id).filter_by(note_id=answered.id)))
    else:
        address, readers = _address(db, viewer, draft)
        fields = _first(db, guide, draft) | address
    author = {"course_id": viewer.course.id, "user_id": viewer.user_id, "role": viewer.writes_as}
    words = {"text": draft.text, "revision": draft.revisions[-1]}
    fields["anonymous"] = _is_anonymous(db, viewer, draft, draft.thread or draft.id)
    # An upsert, since two tabs may send one waiting note at the same moment.
    note = upsert(db, Note, {"id": draft.id}, **words, **author, **fields)
    _set_readers(db, note, readers)
    rank(db, note)
    if draft.thread:
        announce_reply(db, note)
    else:
        _hold_edition(db, note)
    return note


def _is_anonymous(db: Session, viewer: Viewer, draft: PostedNote, thread_id: str) -> bool:
    """Whoever began a thread anonymously stays so in it: "thanks, that helps" would name them."""
    if viewer.role != Role.STUDENT:
        return False
    theirs = {"thread_id": thread_id, "user_id": viewer.user_id, "anonymous": True}
    unnamed = set(db.scalars(select(Note.id).filter_by(**theirs)))
    if thread_id in unnamed - {draft.id}:
        return True
    return bool(unnamed) if draft.anonymous is None else draft.anonymous


def _hold_edition(db: Session, note: Note) -> None:
    """Another edition or parse must wait for a new note, so that it names the text it is in."""
    held = select(CourseBook.edition_id).filter_by(course_id=note.course_id, book_id=note.book_id)
    if db.scalar(held.with_for_update(read=True)) not in (note.edition_id, None):
        raise Refusal("The course has just changed edition. Save the note again.", status=409)
    if note.edition_id and note.start is not None:
        text = load_texts(db, note.edition_id, [note.section_id]).get(note.section_id, "")
        if not text.startswith(note.exact, note.start):
            raise Refusal("The book has just been updated. Save the note again.", status=409)
    note.parse = parse_number(db, note.edition_id or "")


def _first(db: Session, guide: Guide, draft: PostedNote) -> dict[str, object]:
    if not draft.exact.strip() or "\0" in draft.prefix + draft.exact + draft.suffix:
        raise Refusal("This note has no passage. Select some of the book's text, then add it.")
    if len(draft.exact) > LONGEST_PASSAGE:
        raise Refusal(f"A passage holds up to {LONGEST_PASSAGE:,} characters. Select less.")
    # A note that waited for the network may meet a new edition.
    known = draft.section in guide.sections
    section = load_section(db, guide.edition_id, draft.section) if known else None
    return asdict(find_quote(section, draft.selector)) | {
        "thread_id": draft.id,
        "book_id": guide.book_id,
        "edition_id": guide.edition_id,
        "kind": draft.kind,
        "colour": draft.colour,
    }


def _answered(db: Session, viewer: Viewer, thread_id: str) -> Note:
    thread = select(Note).where(visible_to(db, viewer), Note.thread_id == thread_id)
    answered = db.scalars(thread.limit(1)).first()
    if answered is None:
        raise Refusal("The note that this answers has been removed. Copy your words.", status=404)
    if viewer.role == Role.GUEST and answered.audience != Audience.PRIVATE:
        raise Refusal("Guests keep private notes only. Make one on the passage.", status=403)
    return answered


def _reply(answered: Note, viewer: Viewer) -> dict[str, object]:
    return asdict(selector_of(answered)) | {
        "thread_id": answered.thread_id,
        "book_id": answered.book_id,
        "edition_id": answered.edition_id,
        "parse": answered.parse,
        "kind": Kind.NOTE,
        # People keep to one colour, so another's would hint at who they are.
        "colour": answered.colour if answered.user_id == viewer.user_id else Colour.YELLOW,
        "audience": answered.audience,
        "group_name": answered.group_name,
        "group_key": answered.group_key,
    }


def _revise(db: Session, viewer: Viewer, note: Note, draft: PostedNote) -> None:
    if draft.text != note.text:
        note.text, note.revision = draft.text, draft.revisions[-1]
        note.endorsed = False  # the instructor vouched for the old words
        note.needs_no_answer = False
        rank(db, note)
    if draft.anonymous is not None:
        _set_anonymous(db, note, _is_anonymous(db, viewer, draft, note.thread_id), draft)
    if note.thread_id != note.id or note.kind != Kind.NOTE:
        return
    note.colour = draft.colour
    if draft.audience == note.audience:
        return
    replies = exists().where(Note.thread_id == note.id, Note.user_id != viewer.user_id)
    if db.scalar(select(replies)):
        raise Refusal(
            "Others have replied, trusting who would read them, so that cannot change. "
            "You can still edit or delete your note."
        )
    note.revision = draft.revisions[-1]
    address, readers = _address(db, viewer, draft)
    thread = update(Note).filter_by(thread_id=note.id).values(address).returning(Note)
    for post in db.scalars(thread).all():
        _set_readers(db, post, readers)


def _set_anonymous(db: Session, note: Note, anonymous: bool, draft: PostedNote) -> None:
    if anonymous == note.anonymous:
        return
    note.anonymous, note.revision = anonymous, draft.revisions[-1]
    if anonymous and note.id == note.thread_id:
        own = update(Note).filter_by(thread_id=note.id, user_id=note.user_id)
        db.execute(own.values(anonymous=True))


def _address(db: Session, viewer: Viewer, draft: PostedNote) -> tuple[dict[str, object], list[int]]:
    """The fields that say who sees a first note, and its readers."""
    audience = draft.audience if draft.kind == Kind.NOTE else Audience.INSTRUCTORS
    group = promised_group(db, viewer, draft.members) if audience == Audience.GROUP else None
    if audience == Audience.GROUP and not group and (viewer.groups or draft.members is not None):
        audience = Audience.PRIVATE  # these are not the people whom it was written for
    if audience not in {choice.audience for choice in choices(db, viewer)}:
        raise Refusal(f"You cannot share with the {audience} here. Choose who else may see it.")
    if group:
        members = group_members(db, viewer, group)
        return {"audience": audience, "group_name": group.name, "group_key": group.key}, members
    asker = [viewer.user_id] if audience == Audience.INSTRUCTORS else []
    return {"audience": audience, "group_name": "", "group_key": ""}, asker


def _set_readers(db: Session, note: Note, readers: Iterable[int]) -> None:
    db.execute(delete(Reader).filter_by(note_id=note.id))
    members = select(literal(note.id), Membership.user_id, Membership.course_id).where(
        Membership.course_id == note.course_id, Membership.user_id.in_(readers)
    )
    naming = insert_into(db, Reader).from_select(["note_id", "user_id", "course_id"], members)
    db.execute(naming.on_conflict_do_nothing())


def find_note(db: Session, viewer: Viewer, note_id: str) -> Note:
    if note := db.scalar(select(Note).where(visible_to(db, viewer), Note.id == note_id)):
        return note
    raise Refusal("That note has been removed. Load the page again.", status=404)


def own_note(db: Session, viewer: Viewer, note_id: str) -> Note:
    note = find_note(db, viewer, note_id)
    if note.user_id != viewer.user_id:
        raise Refusal("Only its author can change or delete a note.", status=403)
    return note


def set_vote(db: Session, viewer: Viewer, note: Note, helpful: bool) -> None:
    if note.user_id == viewer.user_id or viewer.writes_as == Role.GUEST:
        raise Refusal("Only other members of the course can vote for a note.", status=403)
    key = {"note_id": note.id, "user_id": viewer.user_id}
    if helpful:
        upsert(db, HelpfulVote, key, course_id=viewer.course.id)
    else:
        db.execute(delete(HelpfulVote).filter_by(**key))
    rank(db, note)


def set_endorsed(db: Session, note: Note, endorsed: bool) -> None:
    note.endorsed = endorsed
    rank(db, note)


def set_hidden(db: Session, launch: Launch, note: Note, hidden: bool) -> None:
    """An edit of the course, so that its history can undo it. It holds none of the note's words."""
    summary = Wording.NOTE_HIDDEN() if hidden else Wording.NOTE_SHOWN()
    change = NoteHidingChange(hidden or None, note.id)
    record_edit(db, launch, summary, [change], student_id=note.user_id)
