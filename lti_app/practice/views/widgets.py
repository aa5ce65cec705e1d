"""A question as any page shows it: hand `widget_of` to the macro in practice/widget.html."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from flask import url_for
from markupsafe import Markup

from analysis.question import Question, QuestionKind
from lti_app.assignments.activities import Assignment, course_assignments
from lti_app.assignments.tasks import Task
from lti_app.course.attempts import Progress
from lti_app.course.guides import Guide
from lti_app.course.question_markup import BOOK_ADDRESS
from lti_app.course.questions import CourseQuestion
from lti_app.course.responses import right_options
from lti_app.practice.options import Option, options_of
from lti_app.study.views.journeys import Journey
from lti_app.tables import now
from lti_app.tables.courses import TEAM
from lti_app.tables.practice import Occasion
from lti_app.web.context import current_db, current_launch


@dataclass(frozen=True)
class Setting:
    """Where a question is asked. It travels in the query string."""

    occasion: Occasion = Occasion.READING
    page: str = ""  # the id of the section on whose page it stands
    keeps_stem: bool = False  # the book's own stem stands just above it
    journey: Journey | None = field(default=None, compare=False)  # to a refresher

    def url(self, endpoint: str, posed: CourseQuestion, **values: Any) -> str:
        values |= {
            "book": posed.book_id,
            "question": posed.id,
            "asked": None if self.occasion is Occasion.READING else self.occasion.value,
            "on": self.page or None,
            "beside": self.keeps_stem or None,
        }
        return (self.journey.url if self.journey else url_for)(f"practice.{endpoint}", **values)


@dataclass(frozen=True)
class Widget:
    guide: Guide
    progress: Progress
    setting: Setting
    seconds_to_rest: int = 0

    @property
    def posed(self) -> CourseQuestion:
        return self.progress.posed

    @property
    def question(self) -> Question:
        return self.progress.posed.question

    @property
    def attempt(self) -> int:
        """The number of the next. The form sends it, so that one sent twice counts once."""
        return len(self.progress.logged) + 1

    @property
    def minutes_to_rest(self) -> int:
        return math.ceil(self.seconds_to_rest / 60)

    @property
    def options(self) -> list[Option]:
        return options_of(self.posed.drawn, self.attempt)

    @property
    def key(self) -> list[Option]:
        by_name = {option.name: option for option in self.options}
        return [by_name[name] for name in right_options(self.question)]

    @property
    def typed_key(self) -> str:
        question = self.question
        if question.kind is QuestionKind.NUMBER:
            return f"{question.number:.12g} {question.unit}".strip()
        return question.accepted[0] if question.accepted else ""

    @property
    def has_feedback(self) -> bool:
        """A printed key that is only a letter, or repeats the option, adds nothing."""
        solution = self.question.solution
        if not (solution and self.posed.drawn.solution):
            return False
        return bool(
            solution.html or not self.key or len(solution.text) > len(self.key[0].name) + 16
        )

    def url(self, endpoint: str, **values: Any) -> str:
        return self.setting.url(endpoint, self.posed, **values)

    def markup(self, drawn: str) -> Markup:
        return Markup(drawn.replace(BOOK_ADDRESS, _book_url(self.guide)))


def widget_of(guide: Guide, progress: Progress, setting: Setting) -> Widget:
    if setting.occasion is Occasion.REVIEW:
        progress = progress.for_review(now())
    return Widget(guide, progress, setting, _seconds_to_rest(progress))


def assignments_with(posed: CourseQuestion) -> Sequence[Assignment]:
    """Those whose grade an answer may move."""
    assignments = course_assignments(current_db(), current_launch().course).values()
    return [assignment for assignment in assignments if counts_toward(posed, assignment)]


def counts_toward(posed: CourseQuestion, assignment: Assignment) -> bool:
    return assignment.graded and any(_earns(posed, task) for task in assignment.tasks)


def _earns(posed: CourseQuestion, task: Task) -> bool:
    if task.reading.book != posed.book_id:
        return False
    return task.check == posed.check if task.check else posed.id in task.questions


def _seconds_to_rest(progress: Progress) -> int:
    """Staff only try a question out, so they need not wait."""
    if not progress.rests_until() or current_launch().role in TEAM:
        return 0
    end = progress.rests_until(_deadlines(progress.posed))
    return max(math.ceil((end - now()).total_seconds()), 0) if end else 0


def _deadlines(posed: CourseQuestion) -> Iterator[datetime]:
    user_id = current_launch().user_id
    return filter(None, (assignment.deadline(user_id) for assignment in assignments_with(posed)))


def _book_url(guide: Guide) -> str:
    return url_for("reader.contents", book=guide.book_id)
