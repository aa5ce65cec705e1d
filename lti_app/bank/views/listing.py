"""The staff's lists of a book's questions, with how the class answered each."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from flask import render_template, request, url_for
from sqlalchemy import select

from analysis.question import QuestionSource
from epub_tools.book import Section
from lti_app.assignments.activities import course_assignments
from lti_app.bank.catalogue import Card, catalogue
from lti_app.bank.figures import Figures, first_tries, reports_by_question, shares_right
from lti_app.bank.views.checks import check_fields
from lti_app.course.attempts import Progress
from lti_app.course.changes import CheckChange, CheckRuling, QuestionChange, QuestionHidingChange
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide
from lti_app.course.members import visible_students
from lti_app.course.questions import find_question, ruling_for
from lti_app.practice.views.answers import COMPLAINTS
from lti_app.practice.views.widgets import Setting, Widget
from lti_app.tables.activities import Grading
from lti_app.tables.courses import STAFF
from lti_app.tables.practice import QuestionReport, WithdrawnQuestion
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_launch,
    find_guide,
    find_section,
    open_to_assistants,
)

pages = CoursePages("bank", STAFF)

PAGE_LENGTH = 25
FEWEST_TRIES = 5  # before a question is called often missed


@dataclass(frozen=True)
class Reception:
    """What the students whom one may see have made of a book's questions."""

    shares: Mapping[str, tuple[int, int]]
    reports: Mapping[str, list[QuestionReport]]
    withdrawn: Mapping[str, str]  # the reason for each that staff have not overruled

    def is_missed(self, key: str) -> bool:
        right, tried = self.shares.get(key, (0, 0))
        return tried >= FEWEST_TRIES and 2 * right < tried


class Filter(NamedTuple):
    title: str
    passes: Callable[[Card, Reception], bool]


FILTERS = {
    "": Filter("All", lambda card, _: True),
    "asked": Filter("Practice", lambda card, _: card.use == "asked"),
    "extra": Filter("Extra", lambda card, _: card.use == "extra"),
    "hidden": Filter("Hidden", lambda card, _: card.use == "hidden"),
    "staff": Filter("Written or imported", lambda card, _: card.source is QuestionSource.STAFF),
    "missed": Filter("Often missed", lambda card, seen: seen.is_missed(card.id)),
    "reported": Filter(
        "Reported", lambda card, seen: card.use != "hidden" and card.id in seen.reports
    ),
    "withdrawn": Filter("Withdrawn", lambda card, seen: card.id in seen.withdrawn),
}


class Chapter(NamedTuple):
    section: Section
    questions: int
    asked: int
    right: int  # first tries
    tried: int


@dataclass(frozen=True)
class Entry:
    widget: Widget
    use: str
    figures: Figures | None
    concept: str = ""  # these three, where it is or could be the check on a concept
    ruling: CheckRuling | None = None
    fields: dict[str, str] = field(default_factory=dict)


@pages.get("/review/<book>/checks")
@open_to_assistants
def chapters(book: str) -> str:
    guide = find_guide(book)
    cards, seen = catalogue(current_db(), current_launch().course, guide), _reception(book)
    rows = [_chapter(guide, section, cards, seen) for section in chapters_of(guide)]
    return render_template(
        "bank/chapters.html",
        guide=guide,
        chapters=[row for row in rows if row.questions],
        counts=_counts(cards, seen),
    )


@pages.get("/review/<book>/questions", defaults={"section": ""})
@pages.get("/review/<book>/checks/<section>")
@open_to_assistants
def questions(book: str, section: str) -> str:
    """Of one chapter or section, or else of the book. `at` asks for the page with that question."""
    guide, args = find_guide(book), request.args
    chapter = find_section(guide, section) if section else None
    within = {part.id for part in guide.subtree(section)} if section else guide.sections
    sought, seen = args.get("words", "").strip(), _reception(book)
    cards = [
        card
        for card in catalogue(current_db(), current_launch().course, guide)
        if card.section in within and all(word in card.words for word in sought.casefold().split())
    ]
    shown = args.get("show", "") if args.get("show") in FILTERS else ""
    found = [card for card in cards if FILTERS[shown].passes(card, seen)]
    wanted = (place for place, card in enumerate(found) if card.id == args.get("at"))
    start = min(max(next(wanted, args.get("start", 0, int)), 0), max(len(found) - 1, 0))
    start -= start % PAGE_LENGTH

    def address(show: str = shown, start: int = 0) -> str:
        query = {"show": show or None, "words": sought or None, "start": start or None}
        return url_for(".questions", book=book, section=section, **query)  # type: ignore[arg-type]

    counts, end = _counts(cards, seen), min(start + PAGE_LENGTH, len(found))
    return render_template(
        "bank/list.html",
        guide=guide,
        chapter=chapter,
        entries=_entries(guide, found[start:end], _offered_checks(guide, cards)),
        filters=[
            (FILTERS[name].title, count, address(name), name == shown)
            for name, count in counts.items()
            if count or name in ("", shown)
        ],
        shown=shown,
        sought=sought,
        span=(start + 1, end, len(found)),
        earlier=address(start=start - PAGE_LENGTH) if start else None,
        later=address(start=end) if end < len(found) else None,
        seen=seen,
        complaints=COMPLAINTS,
    )


def chapters_of(guide: Guide) -> list[Section]:
    """With the chapters of each part, in a book that has parts."""
    return [
        section
        for top in guide.children(None)
        for section in (
            top,
            *(child for child in guide.children(top.id) if guide.children(child.id)),
        )
    ]


def _reception(book: str) -> Reception:
    db, launch = current_db(), current_launch()
    students = visible_students(db, launch)
    overruled = in_force(db, launch.course, QuestionHidingChange, book)
    reasons = select(WithdrawnQuestion.question_id, WithdrawnQuestion.reason)
    withdrawn = db.execute(reasons.filter_by(course_id=launch.course_id, book_id=book))
    return Reception(
        shares_right(db, launch.course_id, book, students),
        reports_by_question(db, launch.course_id, book, students),
        {key: reason for key, reason in withdrawn if key not in overruled},
    )


def _counts(cards: Sequence[Card], seen: Reception) -> dict[str, int]:
    return {name: sum(kind.passes(card, seen) for card in cards) for name, kind in FILTERS.items()}


def _chapter(guide: Guide, section: Section, cards: Sequence[Card], seen: Reception) -> Chapter:
    within = {part.id for part in guide.subtree(section.id)}
    own = [card for card in cards if card.section in within]
    shares = [seen.shares.get(card.id, (0, 0)) for card in own]
    return Chapter(
        section,
        len(own),
        Counter(card.use for card in own)["asked"],
        sum(right for right, _ in shares),
        sum(tried for _, tried in shares),
    )


def _offered_checks(guide: Guide, cards: Sequence[Card]) -> set[str]:
    """The first question that could be each concept's check, in a course that has use for any."""
    db, course = current_db(), current_launch().course
    rules = {assignment.grading for assignment in course_assignments(db, course).values()}
    if Grading.CHECKS not in rules and not in_force(db, course, CheckChange, guide.book_id):
        return set()
    edited = in_force(db, course, QuestionChange, guide.book_id)
    ranked = sorted(cards, key=lambda card: card.use != "asked")
    first = {card.concept: card.id for card in reversed(ranked)}
    return {key for concept, key in first.items() if concept in guide.findings.concepts} - {*edited}


def _entries(guide: Guide, cards: Sequence[Card], checks: Collection[str]) -> list[Entry]:
    db, launch = current_db(), current_launch()
    students, ids = visible_students(db, launch), [card.id for card in cards]
    figures = first_tries(db, launch.course_id, guide.book_id, students, ids)
    entries = []
    for card in cards:
        if posed := find_question(db, launch.course, guide, card.id):
            shown = Widget(guide, Progress(posed), Setting()), card.use, figures.get(card.id)
            if card.id in checks and (ruling := ruling_for(db, launch.course, guide, card.concept)):
                fields = check_fields(guide, card.concept, ruling)
                entries.append(Entry(*shown, card.concept, ruling, fields))
            else:
                entries.append(Entry(*shown))
    return entries
