"""The review page, its questions one at a time, and choosing an exam's chapters."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta, timezone, tzinfo

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.practice.views.feedback import feedback_on
from lti_app.practice.views.widgets import Setting, widget_of
from lti_app.review.cards import Chapter, Deck, Entry, deck_of
from lti_app.review.choosing import daily_set, days_to_next, exam_round
from lti_app.review.rounds import Round, begin_round, day_at, end_of, round_of
from lti_app.study.learners import forecast_for
from lti_app.study.views.journeys import current_syllabus
from lti_app.tables import now
from lti_app.tables.practice import Occasion, Purpose
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    save_and_go,
)

pages = CoursePages("review", EVERYONE)

UNTOLD = 0.3  # the chance of knowing a question that has no concept, like that of a usual one
FURTHEST_EXAM = timedelta(days=730)
WIDEST_OFFSET = 15 * 60  # minutes from UTC


@dataclass(frozen=True)
class Readiness:
    chapter: Chapter
    right: int  # at the latest try
    asked: int  # its practice, and whatever else of it the reader has tried


@pages.get("/review")
def overview() -> str:
    deck, daily, exam = _deck(), _round(Purpose.DAILY), _round(Purpose.EXAM)
    chapters = _chapters(deck, exam.chapters if exam else ())
    is_begun = bool(daily and daily.turns)
    return render_template(
        "review/overview.html",
        guides=current_guides(),
        daily=daily if is_begun else None,
        waiting=0 if is_begun else len(_todays(deck, exam)),
        days_to_next=days_to_next(deck, now()),
        has_questions=any(book.by_id for book in deck.books.values()),
        exam=exam if chapters else None,
        readiness=[_readiness(deck, chapter) for chapter in chapters],
    )


@pages.post("/review/daily")
def begin_daily() -> ResponseReturnValue:
    """A second tab joins the set that the first began."""
    daily = _round(Purpose.DAILY)
    if not (daily and daily.turns) and (entries := _todays(_deck(), _round(Purpose.EXAM))):
        zone = _zone()
        ends_at = end_of(day_at(now(), zone), zone)
        begin_round(current_db(), current_launch(), Purpose.DAILY, entries, ends_at)
    return save_and_go(to=_onward(_round(Purpose.DAILY)))


@pages.get("/review/exam")
def choose_chapters() -> str:
    return render_template(
        "review/chapters.html",
        guides=current_guides(),
        books={book: each.chapters for book, each in _deck().books.items() if each.chapters},
        exam=_round(Purpose.EXAM),
    )


@pages.post("/review/exam")
def begin_exam() -> ResponseReturnValue:
    """A round that is under way goes on, unless the chapters or the date have changed."""
    db, launch, deck, zone = current_db(), current_launch(), _deck(), _zone()
    chapters, day = _chapters(deck, request.form.getlist("chapter")), _exam_day(zone)
    if not chapters:
        raise Refusal("No chapter was chosen. Go back and tick those that the exam covers.")
    keys, exam = [chapter.key for chapter in chapters], _round(Purpose.EXAM)
    if exam and exam.left and (exam.chapters, exam.exam_on) == (keys, day):
        return save_and_go(to=_onward(exam))
    syllabus, ends_at = current_syllabus(), end_of(day, zone) if day else None
    chances = forecast_for(db, syllabus, launch.user_id)

    def forecast(entry: Entry) -> float:
        return chances.get(syllabus.concept_key(entry.book_id, entry.concept_id), UNTOLD)

    entries = exam_round(map(deck.in_chapter, chapters), forecast, now(), ends_at)
    begin_round(db, launch, Purpose.EXAM, entries, ends_at, keys, day)
    nothing = "These chapters have nothing more to ask just now. Come back later, or add others."
    return save_and_go("" if entries else nothing, to=_onward(_round(Purpose.EXAM)))


@pages.post("/review/exam/end")
def end_exam() -> ResponseReturnValue:
    begin_round(current_db(), current_launch(), Purpose.EXAM, (), ends_at=now())
    return save_and_go("The exam is off your list. Your answers are kept.", to=_onward(None))


@pages.get("/review/<any(daily, exam):purpose>/<int:place>")
def ask(purpose: str, place: int) -> ResponseReturnValue:
    """An address from yesterday, or of a question that has gone, leads on."""
    current = _round(Purpose(purpose))
    turn = next((turn for turn in current.turns if turn.place == place), None) if current else None
    if current is None or turn is None:
        return redirect(_onward(current, place))
    guide = current_guides()[turn.progress.posed.book_id]
    widget = widget_of(guide, turn.progress, Setting(Occasion.REVIEW))
    return render_template(
        "review/question.html",
        guide=guide,
        widget=widget,
        more=feedback_on(widget) if turn.is_answered else {},
        round=current,
        number=current.turns.index(turn) + 1,
        is_last=current.after(place) is None,
        onward=_onward(current, place),
    )


def _deck() -> Deck:
    return deck_of(current_db(), current_launch(), current_guides())


def _round(purpose: Purpose) -> Round | None:
    return round_of(current_db(), current_launch(), current_guides(), purpose)


def _todays(deck: Deck, exam: Round | None) -> list[Entry]:
    return daily_set(deck, now(), exam.chapters if exam else ())


def _onward(current: Round | None, place: int = 0) -> str:
    if current and (turn := current.after(place)):
        return url_for(".ask", purpose=current.purpose.value, place=turn.place)
    return url_for(".overview", _anchor="exam" if current and current.chapters else None)


def _chapters(deck: Deck, keys: Sequence[str]) -> list[Chapter]:
    """In the books' order, less those that the reader no longer has."""
    return [chapter for key, chapter in deck.chapters.items() if key in keys]


def _readiness(deck: Deck, chapter: Chapter) -> Readiness:
    asked = [memory for entry, memory in deck.in_chapter(chapter) if memory or entry.is_practice]
    return Readiness(chapter, sum(not each.was_missed for each in asked if each), len(asked))


def _zone() -> tzinfo:
    """The browser's, as review.js sends it."""
    minutes = request.form.get("offset", 0, type=int)
    return timezone(timedelta(minutes=minutes)) if abs(minutes) <= WIDEST_OFFSET else UTC


def _exam_day(zone: tzinfo) -> date | None:
    if not request.form.get("date"):
        return None
    day, today = request.form.get("date", type=date.fromisoformat), day_at(now(), zone)
    if day is None or not today <= day <= today + FURTHEST_EXAM:
        raise Refusal(
            "The exam's date must be a day from today to two years ahead. Go back and mend it, or "
            "leave it empty."
        )
    return day
