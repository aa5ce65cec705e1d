"""Where a class, or one group of it, has trouble. Sections and concepts go by a syllabus's keys."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from analysis.learning import class_diagnosis
from analysis.learning.knowledge import Evidence, Indices, fit_rasch, make_domain
from lti_app.assignments.activities import Assignment
from lti_app.classroom.answers import Answers
from lti_app.classroom.records import Record
from lti_app.study.curriculum import Curriculum
from lti_app.tables.activities import Done

MOST_LISTED = 8


@dataclass(frozen=True)
class Progress:
    number: str
    title: str
    done: int


@dataclass(frozen=True)
class Weakness:
    name: str
    home: str
    home_title: str
    troubled: int
    heard: int


@dataclass(frozen=True)
class Surprise:
    section: str
    title: str
    answers: int
    right: float
    expected: float


class FirstTries:
    """A whole class's, with the Rasch model that they fit. A group is judged against the class."""

    def __init__(self, records: Mapping[int, Record]) -> None:
        self._students = np.array(list(records))
        self._answers = answers = [record.answers for record in records.values()]
        self._questions, columns = _numbered([own.questions for own in answers])
        self._tries = _evidence([own.right_at_first for own in answers], columns)
        domain = make_domain(dict.fromkeys(self._questions, 0.0))
        self._rasch = fit_rasch(domain, self._tries, len(answers))

    def struggling(self) -> set[int]:
        rows = class_diagnosis.students_behind(self._tries, self._rasch.ability)
        return set(self._students[list(rows)].tolist())

    def surprises(self, syllabus: Curriculum, students: Collection[int]) -> list[Surprise]:
        sections, asked_in = _numbered([own.sections for own in self._answers])
        homes = np.zeros(len(self._questions), np.int64)
        homes[self._tries.concept] = asked_in
        theirs = self._tries.where(np.isin(self._students, list(students))[self._tries.student])
        usual = class_diagnosis.typical_difficulty(self._tries, self._rasch)
        shortfalls = class_diagnosis.shortfalls(theirs, self._rasch.ability, usual, homes.tolist())
        return [
            Surprise(key, syllabus.title(key), short.answers, short.right, short.expected)
            for short in shortfalls
            if (key := sections[short.section]) in syllabus.findings.sections
        ][:MOST_LISTED]


def _numbered(lists: Sequence[Iterable[str]]) -> tuple[list[str], Indices]:
    """The different keys in these lists, and the number of each as it occurs."""
    keys = list(chain.from_iterable(lists))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def _evidence(went_well: Sequence[Collection[bool]], columns: Indices) -> Evidence:
    rows = np.repeat(np.arange(len(went_well)), np.fromiter(map(len, went_well), np.int64))
    signs = np.fromiter(chain.from_iterable(went_well), np.int64, len(rows))
    return Evidence(rows, columns, signs, np.zeros_like(rows), np.zeros(len(rows)))


def _in_syllabus(syllabus: Curriculum, concept: str) -> str:
    """Two books' concepts may be one there. "" if it is gone."""
    book, _, own_id = concept.partition(":")
    key = syllabus.concept_key(book, own_id)
    return key if key in syllabus.findings.concepts else ""


def stuck_on(syllabus: Curriculum, answers: Answers) -> list[str]:
    """The concepts' names, the latest first."""
    keys = dict.fromkeys(_in_syllabus(syllabus, concept) for concept in answers.stuck_on)
    return [syllabus.findings.concepts[key].name for key in keys if key]


def weaknesses(syllabus: Curriculum, answers: Sequence[Answers]) -> list[Weakness]:
    met, columns = _numbered([own.had_trouble for own in answers])
    keys, joined = _numbered([[_in_syllabus(syllabus, concept) for concept in met]])
    went_well = [[not trouble for trouble in own.had_trouble.values()] for own in answers]
    words = _evidence(went_well, joined[columns])
    words = words.where(np.array(list(map(bool, keys)), bool)[words.concept])
    return [
        Weakness(concept.name, concept.home, syllabus.title(concept.home), weak.stuck, weak.heard)
        for weak in class_diagnosis.weakest_concepts(class_diagnosis.latest_words(words))
        for concept in [syllabus.findings.concepts[keys[weak.concept]]]
    ][:MOST_LISTED]


def progress_of(
    db: Session, syllabus: Curriculum, assignments: Iterable[Assignment], students: Collection[int]
) -> list[Progress]:
    """Of the assigned sections or, while there are none, of any that someone finished."""
    place = Done.book_id, Done.section_id
    theirs = Done.course_id == syllabus.course_id, Done.user_id.in_(students)
    counts = db.execute(select(*place, func.count()).where(*theirs).group_by(*place))
    finished = {(book, section): count for book, section, count in counts}
    assigned = {reading for assignment in assignments for reading in assignment.readings}
    return [
        Progress(section.number, guide.title(section.id), finished.get((book, section.id), 0))
        for book, guide in syllabus.guides.items()
        for section in guide.book.sections
        if (book, section.id) in (assigned or finished)
    ]
