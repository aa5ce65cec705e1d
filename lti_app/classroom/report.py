"""How a class, or one group of it, is getting on. Sections and concepts go by a syllabus's keys."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from analysis.learning import class_diagnosis
from analysis.learning.knowledge import Evidence
from lti_app.assignments.activities import course_assignments
from lti_app.course.groups import groups_of
from lti_app.course.guides import course_guides
from lti_app.course.members import class_of
from lti_app.notes.flags import FlaggedPassage, most_flagged
from lti_app.study.curriculum import Curriculum, syllabus_of
from lti_app.study.learners import class_knowledge
from lti_app.tables import now
from lti_app.tables.activities import Done
from lti_app.tables.courses import Course, Membership, User

MOST_LISTED = 8
STUCK_LISTED = 5


@dataclass(frozen=True)
class Student:
    id: int
    name: str
    group: str
    launched: bool
    started: bool  # has marked a section Done, answered a check or said what they know
    done: int
    answers: int
    right: int
    behind: bool
    stuck_on: tuple[str, ...]  # names of concepts, the latest first
    id_number: str = ""  # only of someone whose name is not enough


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
    stuck: int
    heard: int


@dataclass(frozen=True)
class Surprise:
    section: str
    title: str
    answers: int
    right: float
    expected: float


@dataclass(frozen=True)
class Report:
    made_at: datetime
    assigned: bool  # whether `progress` is of assigned sections, or of any that someone finished
    students: list[Student]
    progress: list[Progress]
    weaknesses: list[Weakness]
    surprises: list[Surprise]
    flagged: list[FlaggedPassage]


def make_report(db: Session, course: Course, members: list[int] | None) -> Report:
    """`members` narrows the class."""
    syllabus = syllabus_of(db, course, course_guides(db, course))
    known, groups = class_knowledge(db, syllabus), groups_of(db, course)
    wanted = set(known.students if members is None else members)
    rows = {student: row for row, student in enumerate(known.students) if student in wanted}
    evidence = known.evidence.where(np.isin(known.evidence.student, list(rows.values())))
    answers, words = class_diagnosis.answers_in(evidence), class_diagnosis.latest_words(evidence)
    concepts = [syllabus.findings.concepts[key] for key in syllabus.domain.index]
    sections = list(syllabus.findings.sections)
    position = {key: number for number, key in enumerate(sections)}

    # A group is judged against the whole class.
    everyones = class_diagnosis.answers_in(known.evidence)
    behind = class_diagnosis.students_behind(everyones, known.rasch.ability)
    usual = class_diagnosis.typical_difficulty(everyones, known.rasch)
    homes = [position[concept.home] for concept in concepts]

    progress, assigned, done = _progress(db, course, syllabus, members)
    active, answered = set(evidence.student.tolist()), Counter(answers.student.tolist())
    right = Counter(answers.student[answers.sign == 1].tolist())
    stuck_on = _stuck_on(words, [concept.name for concept in concepts])
    people = select(User, Membership.launched).join(Membership).filter_by(course_id=course.id)
    students = [
        Student(
            id=user.id,
            name=user.shown_name,
            group=", ".join(groups.get(user.id, ())),
            launched=launched,
            started=row in active or user.id in done,
            done=done.get(user.id, 0),
            answers=answered[row],
            right=right[row],
            behind=row in behind,
            stuck_on=tuple(stuck_on[row][:STUCK_LISTED]),
            id_number=user.id_number if user.has_namesake else "",
        )
        for user, launched in sorted(db.execute(people), key=lambda row: row.User.sort_key)
        if (row := rows.get(user.id)) is not None
    ]
    return Report(
        made_at=now(),
        assigned=assigned,
        students=students,
        progress=progress,
        weaknesses=[
            Weakness(concept.name, concept.home, syllabus.title(concept.home), w.stuck, w.heard)
            for w in class_diagnosis.weakest_concepts(words)[:MOST_LISTED]
            for concept in [concepts[w.concept]]
        ],
        surprises=[
            Surprise(key, syllabus.title(key), short.answers, short.right, short.expected)
            for short in class_diagnosis.shortfalls(answers, known.rasch.ability, usual, homes)
            for key in [sections[short.section]]
        ][:MOST_LISTED],
        flagged=most_flagged(db, course, members, MOST_LISTED),
    )


def _stuck_on(words: Evidence, names: list[str]) -> dict[int, list[str]]:
    stuck = words.where(class_diagnosis.is_stuck(words)[::-1])
    by_row = defaultdict(list)
    for row, concept in zip(stuck.student.tolist(), stuck.concept.tolist(), strict=True):
        by_row[row].append(names[concept])
    return by_row


def _progress(
    db: Session, course: Course, syllabus: Curriculum, members: list[int] | None
) -> tuple[list[Progress], bool, dict[int, int]]:
    """How many finished each section, whether those are assigned, and each student's count."""
    theirs = (
        Done.course_id == course.id,
        Done.user_id.in_(class_of(course.id) if members is None else members),
    )
    place = Done.book_id, Done.section_id
    finished = {
        (book, section): count
        for book, section, count in db.execute(
            select(*place, func.count()).where(*theirs).group_by(*place)
        )
    }
    assignments = course_assignments(db, course).values()
    assigned = {
        reading
        for assignment in assignments
        if assignment.assigned
        for reading in assignment.readings
    }
    progress = [
        Progress(section.number, guide.title(section.id), finished.get((book, section.id), 0))
        for book, guide in syllabus.guides.items()
        for section in guide.book.sections
        if (book, section.id) in (assigned or finished)
    ]
    each = db.execute(select(Done.user_id, func.count()).where(*theirs).group_by(Done.user_id))
    return progress, bool(assigned), {student: count for student, count in each}
