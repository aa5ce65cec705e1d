"""From what readers have done to what they know."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from analysis.course.several_books import section_key, split_key
from analysis.findings import Reminder
from analysis.learning import KNOWN
from analysis.learning.knowledge import (
    DOUBTED,
    Beliefs,
    Evidence,
    Floats,
    Sign,
    fit_rasch,
    forecast,
    standing,
)
from analysis.learning.memory import Trace, memory_of
from analysis.learning.plans.course_map import Knowledge
from lti_app.core.caches import remembered
from lti_app.core.database import upsert
from lti_app.study.curriculum import Curriculum
from lti_app.study.events import (
    Event,
    own_events,
    own_passages,
    own_version,
    panel_answers,
)
from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.study import Claim, ConceptClaim, PassageClaim, SectionClaim

REFIT_SECONDS = 300
MOST_BYTES = 24 * 2**20  # for all the estimates that a process keeps, and again for difficulties
ENTRY_BYTES = 500  # its key, and its place in the cache
NO_SIGN = 255  # beside the values of `Sign`
SITTING = timedelta(hours=1)

Subject = TypeVar("Subject")


@dataclass(frozen=True, slots=True)
class _Estimate:
    """What is kept of a learner between requests: nothing that belongs to the course's books."""

    probability: NDArray[np.float32]
    signs: bytes  # the reader's latest on each concept
    sections: frozenset[str]
    passages: frozenset[str]
    doubted: frozenset[str]  # passages
    faded: frozenset[str]  # sections and passages
    faded_concepts: NDArray[np.bool_]
    stamp: object = field(default_factory=object)

    def size(self) -> int:
        sets = self.sections, self.passages, self.doubted, self.faded, self.faded_concepts
        return sum(map(sys.getsizeof, (self.probability, self.signs, *sets))) + ENTRY_BYTES


@dataclass(frozen=True, slots=True)
class Learner:
    _kept: _Estimate
    _index: dict[str, int]  # of the concepts

    @property
    def stamp(self) -> object:
        """The same for readers who share this estimate."""
        return self._kept.stamp

    @property
    def knowledge(self) -> Knowledge:
        kept = self._kept
        return Knowledge(Beliefs(self._index, kept.probability), kept.sections, kept.passages)

    @property
    def fresh_knowledge(self) -> Knowledge:
        """Without what has faded."""
        kept = self._kept
        concepts = self._doubting(kept.faded_concepts)
        return Knowledge(concepts, kept.sections - kept.faded, kept.passages - kept.faded)

    def thorough_knowledge(self, syllabus: Curriculum) -> Knowledge:
        """Without what was met in a refresher alone, which is no ground to skip a section."""
        kept = self._kept
        skimmed = np.frombuffer(kept.signs, np.uint8) == Sign.READ
        for section in kept.sections & syllabus.map.teaches.keys():
            skimmed[[self._index[concept] for concept in syllabus.map.teaches[section]]] = False
        return Knowledge(self._doubting(skimmed), kept.sections)

    def count_known(self, numbers: Iterable[int]) -> int:
        return sum(self._kept.probability.item(number) >= KNOWN for number in numbers)

    def latest(self, concept: str) -> Sign | None:
        sign = self._kept.signs[self._index[concept]]
        return None if sign == NO_SIGN else Sign(sign)

    def doubts(self, reminder: Reminder) -> bool:
        """A doubt or a wrong answer brings a passage back, even one that was read."""
        if not reminder.concepts:
            return reminder.key in self._kept.doubted
        return any(self.latest(key) in (Sign.WRONG, Sign.SAID_UNSURE) for key in reminder.concepts)

    def _doubting(self, concepts: NDArray[np.bool_]) -> Beliefs:
        probability = np.where(concepts, np.float32(DOUBTED), self._kept.probability)
        return Beliefs(self._index, probability)


def learner_of(db: Session, syllabus: Curriculum, user_id: int) -> Learner:
    kept = _estimate(db, syllabus, user_id, own_version(db, syllabus.course_id, user_id))
    return Learner(kept, syllabus.joined.numbers)


@remembered(
    MOST_BYTES,
    seconds=REFIT_SECONDS,
    size=_Estimate.size,
    key=lambda db, syllabus, user_id, version: (syllabus.stamp, version),
)
def _estimate(db: Session, syllabus: Curriculum, user_id: int, version: Hashable) -> _Estimate:
    # Without a version the estimate is shared, so it must miss what this reader did just now.
    events = own_events(db, syllabus.course_id, user_id) if version else []
    evidence = _evidence(syllabus, events, [user_id])
    probability = standing(syllabus.domain, _difficulty(db, syllabus), evidence, 1)[0]
    signs = bytearray([NO_SIGN]) * len(probability)
    for concept, sign in zip(evidence.concept.tolist(), evidence.sign.tolist(), strict=True):
        signs[concept] = sign
    sections = dict.fromkeys(syllabus.covered, int(Sign.SAID_KNOWN)) | {
        sys.intern(section_key(event.book_id, event.subject)): event.sign
        for event in events
        if event.is_section
    }
    said = own_passages(db, syllabus.course_id, user_id) if version else []
    passages = {sys.intern(event.subject): event.sign for event in said}

    # Answers keep up their section as well as their concept. What the course covers has no date.
    met = [(section_key(e.book_id, e.section_id), e) for e in events if e.section_id]
    faded = _faded([*met, *((event.subject, event) for event in said)]) - syllabus.covered
    touched = zip(events, _touched(syllabus, events), strict=True)
    faded_concepts = np.zeros(len(probability), dtype=bool)
    faded_concepts[[*_faded((number, event) for event, some in touched for number in some)]] = True
    return _Estimate(
        probability.astype(np.float32),
        bytes(signs),
        frozenset(key for key, sign in sections.items() if sign != Sign.SAID_UNSURE),
        frozenset(key for key, sign in passages.items() if sign != Sign.SAID_UNSURE),
        frozenset(key for key, sign in passages.items() if sign == Sign.SAID_UNSURE),
        frozenset(key for key in (*sections, *passages) if key in faded),
        faded_concepts & ~syllabus.domain.covered,
    )


def _faded(events: Iterable[tuple[Subject, Event]]) -> set[Subject]:
    traces: dict[Subject, list[Trace]] = defaultdict(list)
    for subject, event in events:
        traces[subject].append(event.trace)
    moment = now()
    # Concepts that were only read, in one section, all have the same history.
    has_faded = cache(lambda history: memory_of(history).has_faded(moment))
    return {subject for subject, some in traces.items() if has_faded(tuple(some))}


def forecast_for(db: Session, syllabus: Curriculum, user_id: int) -> Beliefs:
    """How likely the reader is to know the next answer on each concept."""
    evidence = _evidence(syllabus, own_events(db, syllabus.course_id, user_id), [user_id])
    chances = forecast(syllabus.domain, _difficulty(db, syllabus), evidence, 1)[0]
    return Beliefs(syllabus.domain.index, chances.astype(np.float32))


def claim_section(
    db: Session, launch: Launch, syllabus: Curriculum, key: str, claim: Claim
) -> None:
    guide, section = syllabus.place(key)
    row = {"book_id": guide.book_id, "section_id": section.id}
    upsert(db, SectionClaim, reader_key(launch) | row, claim=claim, said_at=now())


def claim_concept(
    db: Session, launch: Launch, syllabus: Curriculum, key: str, claim: Claim
) -> None:
    guide, concept_id = syllabus.own_concept(key)
    row = {"book_id": guide.book_id, "concept_id": concept_id}
    upsert(db, ConceptClaim, reader_key(launch) | row, claim=claim, said_at=now())


def claim_passage(db: Session, launch: Launch, reminder: Reminder, claim: Claim) -> None:
    row = {"book_id": split_key(reminder.passage.section)[0], "passage_key": reminder.key}
    upsert(db, PassageClaim, reader_key(launch) | row, claim=claim, said_at=now())


def reader_key(launch: Launch) -> dict[str, Any]:
    return {"course_id": launch.course_id, "user_id": launch.user_id}


@remembered(
    MOST_BYTES,
    seconds=REFIT_SECONDS,
    size=lambda fitted: fitted.nbytes + ENTRY_BYTES,
    key=lambda db, syllabus: syllabus.stamp,
)
def _difficulty(db: Session, syllabus: Curriculum) -> Floats:
    """How hard the class has found each concept."""
    events = panel_answers(db, syllabus.course_id)
    students = sorted({event.user_id for event in events})
    evidence = _evidence(syllabus, events, students)
    return fit_rasch(syllabus.domain, evidence, len(students)).difficulty


def _touched(syllabus: Curriculum, events: Sequence[Event]) -> list[list[int]]:
    """Each event's concepts, by number. One on a section bears on all that the section teaches."""
    index = syllabus.joined.numbers

    @cache
    def concepts(book_id: str, subject: str, is_section: bool) -> list[int]:
        if is_section:
            return syllabus.joined.taught.get(section_key(book_id, subject), [])
        key = syllabus.concept_key(book_id, subject)
        return [index[key]] if key in index else []

    return [concepts(event.book_id, event.subject, event.is_section) for event in events]


def _evidence(syllabus: Curriculum, events: Sequence[Event], students: Sequence[int]) -> Evidence:
    row = {student: number for number, student in enumerate(students)}
    touched = _touched(syllabus, events)
    since = now() - SITTING
    rows = ((row[event.user_id], 0, event.sign, event.time > since) for event in events)
    once = Evidence.of(rows, [event.guess for event in events])
    counts = np.fromiter(map(len, touched), dtype=np.int64)
    each = once.where(np.repeat(np.arange(len(events)), counts))
    columns = np.fromiter((number for some in touched for number in some), dtype=np.int64)
    return replace(each, concept=columns)
