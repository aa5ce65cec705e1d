"""A question's options in the order in which they are offered."""

from typing import NamedTuple

from analysis.question import QuestionKind, QuestionSource
from lti_app.core.digests import digest_of
from lti_app.course.question_markup import DrawnQuestion
from lti_app.course.responses import option_names


class Option(NamedTuple):
    name: str  # by which a response names it
    html: str
    letter: str = ""


def options_of(drawn: DrawnQuestion, attempt: int) -> list[Option]:
    """Ours move at each attempt. What people wrote stays put, as it may say "both a and b"."""
    question = drawn.question
    options = list(map(Option, option_names(question), drawn.options))
    is_ours = question.source is QuestionSource.MADE
    if is_ours or question.kind in (QuestionKind.MATCH, QuestionKind.ORDER):
        return sorted(options, key=lambda option: digest_of((question.id, attempt, option.name)))
    if question.kind is QuestionKind.TRUE_FALSE:
        return options
    return [option._replace(letter=chr(ord("a") + n % 26)) for n, option in enumerate(options)]
