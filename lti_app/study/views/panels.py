"""What "Before you read" shows of one reader's plan."""

from dataclasses import dataclass

from analysis.learning.checks import worth_checking
from analysis.learning.plans.planner import Plan, Step
from lti_app.course.changes import CheckStatus
from lti_app.course.checks import Question, question_on
from lti_app.study.aids import effort_of
from lti_app.study.answers import attempts_at
from lti_app.study.views.journeys import Journey, current_learner
from lti_app.web.context import current_db, current_launch

SHORT_MINUTES = 5  # one step of no more than this needs no budget


@dataclass(frozen=True, slots=True)
class Panel:
    """Readers whose panels are equal share one drawing, so it may show nothing else of theirs."""

    steps: int
    effort: str
    shown: tuple[Step, ...]
    extras: tuple[Step, ...]
    known: tuple[str, ...]  # sections that the reader is spared
    check: tuple[str, str] | None  # the book and token of the check that would shorten it most
    takes_budget: bool
    percent_covered: int | None  # under a budget

    def __bool__(self) -> bool:
        return bool(self.steps or self.extras or self.known)


def panel_of(journey: Journey, plan: Plan, *, whole: bool = False) -> Panel:
    steps, has_budget = plan.preparation, journey.minutes is not None
    question = next_question(journey, plan)
    return Panel(
        steps=len(steps),
        effort=effort_of(steps),
        shown=steps,
        extras=plan.extras,
        known=tuple(journey.spared(plan)),
        check=(question.book_id, question.token) if question else None,
        takes_budget=len(steps) > 1 or plan.minutes > SHORT_MINUTES or has_budget,
        percent_covered=round(100 * plan.coverage) if has_budget else None,
    )


def next_question(journey: Journey, plan: Plan) -> Question | None:
    """The practice check, of those that the reader has not answered, that would save the most."""
    db, launch = current_db(), current_launch()
    for key in worth_checking(plan, current_learner().knowledge):
        question = question_on(db, launch.course, *journey.syllabus.own_concept(key))
        practice = question and question.status is CheckStatus.PRACTICE
        if question and practice and not attempts_at(db, launch, question).finished:
            return question
    return None
