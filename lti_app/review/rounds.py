"""A round: the questions that a reader set out to answer, and how far they have come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from sqlalchemy.orm import Session

from lti_app.core.database import upsert
from lti_app.course.attempts import Progress, load_progress
from lti_app.course.guides import Shelf
from lti_app.course.questions import find_question
from lti_app.review.cards import Entry, reported_by
from lti_app.study.learners import reader_key
from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.practice import Purpose, ReviewSet

DAWN = time(4)  # when a day ends, so that one who works past midnight can finish


@dataclass(frozen=True)
class Turn:
    place: int  # in the stored set, from 1, so that it outlasts the withdrawal of another
    progress: Progress
    is_answered: bool  # since the round began, on any page

    @property
    def is_missed(self) -> bool:
        return self.is_answered and not self.progress.logged[-1].correct


@dataclass(frozen=True)
class Round:
    purpose: Purpose
    turns: Sequence[Turn]
    chapters: Sequence[str]
    exam_on: date | None
    ends_at: datetime | None

    @property
    def left(self) -> list[Turn]:
        return [turn for turn in self.turns if not turn.is_answered]

    @property
    def missed(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.is_missed]

    def after(self, place: int) -> Turn | None:
        return next((turn for turn in self.left if turn.place > place), None)


def round_of(db: Session, launch: Launch, guides: Shelf, purpose: Purpose) -> Round | None:
    """Less what the course or the reader has put aside since. None once its day is over."""
    stored = db.get(ReviewSet, reader_key(launch) | {"purpose": purpose})
    if stored is None or (stored.ends_at and stored.ends_at <= now()):
        return None
    reported, places = reported_by(db, launch), {}
    live = defaultdict(list)
    for place, (book, key) in enumerate(stored.questions, 1):
        posed = find_question(db, launch.course, guides[book], key) if book in guides else None
        if posed and not posed.is_hidden and (book, key) not in reported:
            live[book].append(posed)
            places[book, key] = place
    turns = [
        Turn(places[book, key], progress, any(g.at >= stored.began_at for g in progress.logged))
        for book, questions in live.items()
        for key, progress in load_progress(db, launch, book, questions).items()
    ]
    turns.sort(key=lambda turn: turn.place)
    return Round(purpose, turns, stored.chapters, stored.exam_on, stored.ends_at)


def begin_round(
    db: Session,
    launch: Launch,
    purpose: Purpose,
    entries: Iterable[Entry],
    ends_at: datetime | None,
    chapters: Sequence[str] = (),
    exam_on: date | None = None,
) -> None:
    upsert(
        db,
        ReviewSet,
        reader_key(launch) | {"purpose": purpose},
        questions=[list(entry.key) for entry in entries],
        chapters=list(chapters),
        exam_on=exam_on,
        began_at=now(),
        ends_at=ends_at,
    )


def day_at(moment: datetime, zone: tzinfo) -> date:
    return (moment.astimezone(zone) - timedelta(hours=DAWN.hour)).date()


def end_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day + timedelta(days=1), DAWN, zone).astimezone(UTC)
