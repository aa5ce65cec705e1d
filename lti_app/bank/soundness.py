"""What any question must have before students meet it, whether it was typed or imported."""

import math

from analysis.question import Question, QuestionKind
from lti_app.core.errors import Refusal

MOST_OPTIONS = 26
LONGEST_PART = 100_000  # characters of markup
LONGEST_TYPED = 200  # as the student's field allows
PICKED = (QuestionKind.CHOICE, QuestionKind.TRUE_FALSE, QuestionKind.CHOICES)
WITH_OPTIONS = (*PICKED, QuestionKind.MATCH, QuestionKind.ORDER)


def ensure_sound(question: Question) -> Question:
    if fault := _fault(question):
        raise Refusal(fault)
    return question


def _fault(question: Question) -> str | None:
    kind, options = question.kind, question.options
    parts = (question.stem, *options, *question.prompts)
    if not question.stem.text:
        return "The question has no words."
    if any(len(part.html) > LONGEST_PART for part in filter(None, (*parts, question.solution))):
        return f"A part of the question has over {LONGEST_PART:,} characters."
    if kind in WITH_OPTIONS:
        if not 2 <= len(options) <= MOST_OPTIONS:
            return f"The question needs from 2 to {MOST_OPTIONS} options."
        if len({(option.text, option.html) for option in options}) < len(options):
            return "Two of the options are the same."
        if not question.key:
            return "No option is marked as right."
        if not all(part.text or "<img" in part.html for part in parts):
            return "An option is empty."
    if kind is QuestionKind.MATCH and len({part.text for part in options} - {""}) < len(options):
        return "Students pick a match from a list of words, so each needs words of its own."
    if kind in (QuestionKind.CHOICE, QuestionKind.TRUE_FALSE) and len(question.key) > 1:
        return "Several options are marked as right, but students can choose only one."
    if kind is QuestionKind.NUMBER:
        if question.number is None or not math.isfinite(question.number + question.tolerance):
            return "The right answer is not a number."
        if question.tolerance < 0:
            return "The tolerance is below zero."
    if kind is QuestionKind.SHORT:
        if not question.accepted:
            return "No answer is marked as right."
        if max(map(len, question.accepted)) > LONGEST_TYPED:
            return f"An answer has over {LONGEST_TYPED} characters, which is too many to type."
    if kind is QuestionKind.OPEN and not question.solution:
        return "An open question needs a model answer, for students to compare with theirs."
    return None
