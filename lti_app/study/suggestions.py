"""Readers' votes on prerequisites, gathered for the instructor."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from analysis.course.several_books import section_key, split_key
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import write_table
from lti_app.course.changes import Change, CrossBookChange, RequirementChange, SuggestionChange
from lti_app.course.edits import in_force
from lti_app.course.members import class_of
from lti_app.study.curriculum import Curriculum
from lti_app.study.learners import reader_key
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch
from lti_app.tables.study import Vote


@dataclass(frozen=True)
class VoteCount:
    section: str
    candidate: str  # the section that it may need
    needed: int
    not_needed: int
    listed: bool  # whether paths treat it as a prerequisite now
    ruling: bool | None  # what the instructor decided it is

    @property
    def is_suggestion(self) -> bool:
        """Most voters disagree with the paths, and the instructor has not yet decided."""
        margin = self.not_needed - self.needed if self.listed else self.needed - self.not_needed
        return margin > 0 and self.ruling is None

    @property
    def label(self) -> int | str:
        """1 if the candidate must come first, by ruling or else by majority. A tie has none."""
        if self.ruling is not None:
            return int(self.ruling)
        return "" if self.needed == self.not_needed else int(self.needed > self.not_needed)


def cast_vote(
    db: Session, launch: Launch, syllabus: Curriculum, section: str, candidate: str, needed: bool
) -> None:
    if section == candidate:
        raise Refusal("A section cannot come before itself. Choose another.")
    upsert(db, Vote, _vote_key(launch, syllabus, section, candidate), needed=needed, voted_at=now())


def own_vote(
    db: Session, launch: Launch, syllabus: Curriculum, section: str, candidate: str
) -> bool | None:
    key = _vote_key(launch, syllabus, section, candidate)
    return db.scalar(select(Vote.needed).filter_by(**key))


def tallies(db: Session, course: Course, syllabus: Curriculum) -> list[VoteCount]:
    """Every pair that the class has voted on, those with most votes first."""
    pair = Vote.book_id, Vote.section_id, Vote.needed_book_id, Vote.needed_section_id
    rows = db.execute(
        select(*pair, func.count().filter(Vote.needed), func.count())
        .where(Vote.course_id == course.id, Vote.user_id.in_(class_of(course.id)))
        .group_by(*pair)
        .order_by(func.count().desc(), *pair)
    )
    sections, rulings = syllabus.findings.sections, in_force(db, course, SuggestionChange)
    found = []
    for book, section_id, needed_book, needed_id, yes, votes in rows:
        section, candidate = section_key(book, section_id), section_key(needed_book, needed_id)
        if section in sections and candidate in sections:
            listed = any(reader == section for reader, _ in syllabus.map.needed_by[candidate])
            ruling = rulings.get((section, candidate))
            found.append(VoteCount(section, candidate, yes, votes - yes, listed, ruling))
    return found


def decision(section: str, candidate: str, *, needed: bool, changes_paths: bool) -> list[Change]:
    changes: list[Change] = [SuggestionChange(needed, (section, candidate))]
    (book, later), (other_book, earlier) = split_key(section), split_key(candidate)
    if changes_paths and book == other_book:
        changes.append(RequirementChange(needed, (later, earlier), book))
    elif changes_paths:
        changes.append(CrossBookChange(needed, (section, candidate)))
    return changes


def labelled_pairs(syllabus: Curriculum, voted: list[VoteCount]) -> bytes:
    header = (
        "domain concept candidate label votes_needed votes_not_needed decided_by candidate_domain"
    )
    return write_table(
        header.split(),
        (
            (
                syllabus.place(tally.section)[0].book.title,
                syllabus.title(tally.section),
                syllabus.title(tally.candidate),
                tally.label,
                tally.needed,
                tally.not_needed,
                "readers" if tally.ruling is None else "instructor",
                syllabus.place(tally.candidate)[0].book.title,
            )
            for tally in voted
        ),
    )


def _vote_key(
    launch: Launch, syllabus: Curriculum, section: str, candidate: str
) -> dict[str, object]:
    (guide, later), (needed_guide, earlier) = syllabus.place(section), syllabus.place(candidate)
    return reader_key(launch) | {
        "book_id": guide.book_id,
        "section_id": later.id,
        "needed_book_id": needed_guide.book_id,
        "needed_section_id": earlier.id,
    }
