"""Readers' votes on prerequisites, gathered for the instructor."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.course.corrections import Edge
from analysis.course.several_books import section_key, split_key
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import write_table
from lti_app.course.changes import (
    Change,
    CrossBookChange,
    PassageChange,
    RequirementChange,
    SuggestionChange,
)
from lti_app.course.edits import changes_of, in_force
from lti_app.course.members import class_of
from lti_app.study.curriculum import Curriculum
from lti_app.study.learners import reader_key
from lti_app.study.refreshers import Goals, class_steps
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch
from lti_app.tables.edits import Edit
from lti_app.tables.study import Vote

FEWEST_TO_REOPEN = 3  # new votes against a decision, and no fewer than there were before it


@dataclass(frozen=True)
class VoteCount:
    section: str
    candidate: str  # the section that it may need
    needed: int
    not_needed: int
    listed: bool  # whether the section's refresher or its whole sections have it now
    ruling: bool | None  # what the instructor decided it is
    is_suggestion: bool  # most voters want a change that the instructor has yet to weigh

    @property
    def wanted(self) -> bool:
        return self.needed > self.not_needed

    @property
    def label(self) -> int | str:
        """1 if the candidate must come first, by ruling or else by majority. A tie has none."""
        if self.ruling is not None:
            return int(self.ruling)
        return "" if self.needed == self.not_needed else int(self.needed > self.not_needed)


def could_come_before(syllabus: Curriculum, section: str) -> list[str]:
    """The earlier sections of its book, and those of other books that do not build on it."""
    rank, book = syllabus.map.rank, split_key(section)[0]
    later = {section}
    for key in list(rank)[rank[section] :]:
        needed = {required.section for required in syllabus.findings.sections[key].requires}
        if split_key(key)[0] == book or later & needed:
            later.add(key)
    sections = syllabus.findings.sections
    return [key for key, found in sections.items() if found.words and key not in later]


def cast_vote(
    db: Session, launch: Launch, syllabus: Curriculum, section: str, candidate: str, needed: bool
) -> None:
    key = _vote_key(launch, syllabus, section, candidate)
    is_analysed = section in syllabus.findings.sections
    if not is_analysed or candidate not in could_come_before(syllabus, section):
        raise Refusal("Only an earlier section can prepare for this one. Choose one of those.")
    if own_vote(db, launch, syllabus, section, candidate) != needed:  # or it would pass for new
        upsert(db, Vote, key, needed=needed, voted_at=now())


def own_vote(
    db: Session, launch: Launch, syllabus: Curriculum, section: str, candidate: str
) -> bool | None:
    key = _vote_key(launch, syllabus, section, candidate)
    return db.scalar(select(Vote.needed).filter_by(**key))


def tallies(db: Session, course: Course, syllabus: Curriculum) -> list[VoteCount]:
    """Every pair that the class has voted on, those with most votes first."""
    votes = select(Vote).where(Vote.course_id == course.id, Vote.user_id.in_(class_of(course.id)))
    by_pair: dict[Edge, list[Vote]] = defaultdict(list)
    for vote in db.scalars(votes):
        candidate = section_key(vote.needed_book_id, vote.needed_section_id)
        by_pair[section_key(vote.book_id, vote.section_id), candidate].append(vote)
    rulings = in_force(db, course, SuggestionChange)
    decided_at = _decision_times(db, course) if rulings else {}
    found = []
    for pair in sorted(by_pair, key=lambda pair: (-len(by_pair[pair]), pair)):
        if syllabus.findings.sections.keys() >= set(pair):
            found.append(
                _count(syllabus, pair, by_pair[pair], rulings.get(pair), decided_at.get(pair))
            )
    return found


def _count(
    syllabus: Curriculum,
    pair: Edge,
    votes: list[Vote],
    ruling: bool | None,
    decided_at: datetime | None,
) -> VoteCount:
    section, candidate = pair
    yes = sum(vote.needed for vote in votes)
    no, wanted = len(votes) - yes, 2 * yes > len(votes)
    goals = Goals((section,))
    steps = (*class_steps(syllabus, goals), *class_steps(syllabus, goals, thorough=True))
    listed = any(step.section == candidate for step in steps)
    if wanted:
        is_open = not listed and candidate in could_come_before(syllabus, section)
    else:
        # A passage too weak for this section alone may be in the refresher of an assignment.
        sources = {reminder.passage.section for reminder in syllabus.map.reminders[section]}
        is_open = no > yes and (listed or candidate in sources)
    if decided_at:
        times = [vote.voted_at for vote in votes if vote.needed == wanted]
        new = sum(time > decided_at for time in times)
        is_open = is_open and new >= max(FEWEST_TO_REOPEN, len(times) - new)
    return VoteCount(section, candidate, yes, no, listed, ruling, is_open)


def _decision_times(db: Session, course: Course) -> dict[Edge, datetime]:
    log = select(Edit).filter_by(course_id=course.id, undone=False).order_by(Edit.id)
    return {
        change.target: edit.created_at
        for edit in db.scalars(log)
        for change in changes_of(edit)
        if isinstance(change, SuggestionChange)
    }


def requirement_change(section: str, candidate: str, *, needed: bool) -> Change:
    (book, later), (other_book, earlier) = split_key(section), split_key(candidate)
    if book == other_book:
        return RequirementChange(needed, (later, earlier), book)
    return CrossBookChange(needed, (section, candidate))


def decision(db: Session, course: Course, tally: VoteCount, *, accepted: bool) -> list[Change]:
    pair = tally.section, tally.candidate
    changes: list[Change] = [SuggestionChange(tally.wanted == accepted, pair)]
    if accepted:
        changes.append(requirement_change(*pair, needed=tally.wanted))
    if accepted and not tally.wanted:
        changes += [
            PassageChange(None, passage_id)
            for passage_id, added in in_force(db, course, PassageChange).items()
            if added.source and (added.reading, added.source.section) == pair
        ]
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
