"""Marking a response to a question of any kind. Plain data in and out.

A response is a list of strings: the names of the options that were picked, in order where that
matters, or else what was typed. It is empty for "I don't know". Names, unlike numbers, still say
what was picked after a question has changed, and tell nothing of the key.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import assert_never

from analysis.question import Question, QuestionKind
from lti_app.core.errors import Refusal
from lti_app.course.numbers import readings_of

HAD_IT, MISSED_IT = "right", "wrong"  # a reader's own verdict, on an open question

_ARTICLE = re.compile(r"^(?:the|an?) (?=\w\w)")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")  # in other scripts a mark may be a vowel
_BETWEEN_WORDS = re.compile(r"(?<=\w)[-‐–](?=[^\W\d])|\s+")


def option_names(question: Question) -> list[str]:
    """Their words, unless those do not tell them apart, as with pictures."""
    names = [" ".join(option.text.split()) for option in question.options]
    if all(names) and len(set(names)) == len(names):
        return names
    return [str(number) for number in range(1, len(names) + 1)]


def right_options(question: Question) -> list[str]:
    names = option_names(question)
    return [names[index] for index in question.key]


def is_right(question: Question, response: Sequence[str]) -> bool:
    """A response that cannot be marked is refused, so that a slip costs no attempt."""
    if not response:
        return False
    key = right_options(question)
    match question.kind:
        case QuestionKind.CHOICE | QuestionKind.TRUE_FALSE:
            return _picked(question, response, count=1) == key
        case QuestionKind.CHOICES:
            return set(_picked(question, response)) == set(key)
        case QuestionKind.MATCH:
            return _picked(question, response, count=len(key)) == key
        case QuestionKind.ORDER:
            if len(set(_picked(question, response, count=len(key)))) < len(key):
                raise Refusal("One step is in two places. Give each a place of its own.")
            return list(response) == key
        case QuestionKind.NUMBER:
            return _is_near(question, _typed(response))
        case QuestionKind.SHORT:
            return _bare(_typed(response)) in map(_bare, question.accepted)
        case QuestionKind.OPEN:
            if response[0] not in (HAD_IT, MISSED_IT):
                raise Refusal("Say whether you had the answer or missed it.")
            return response[0] == HAD_IT
        case _:
            assert_never(question.kind)


def chance_of_guessing(question: Question, misses: int = 0) -> float:
    """That one who knows nothing is right, having ruled out what they missed with."""
    options = len(question.options)
    match question.kind:
        case QuestionKind.CHOICE | QuestionKind.TRUE_FALSE:
            responses = options
        case QuestionKind.CHOICES:
            responses = 2**options - 1
        case QuestionKind.MATCH | QuestionKind.ORDER:
            responses = math.perm(options, min(len(question.key), options))
        case QuestionKind.NUMBER | QuestionKind.SHORT:
            return 0.0
        case QuestionKind.OPEN:  # nobody checks a reader's own verdict
            responses = 2
        case _:
            assert_never(question.kind)
    return 1 / max(responses - misses, 1)


def _picked(question: Question, response: Sequence[str], count: int = 0) -> list[str]:
    if not all(response):
        raise Refusal("Your answer is not complete. Fill it in, then send it again.")
    if not set(response) <= set(option_names(question)) or count not in (0, len(response)):
        raise Refusal("This question has changed since you opened it. Answer it as it is now.")
    return list(response)


def _typed(response: Sequence[str]) -> str:
    if not response[0].strip():
        raise Refusal("Your answer is empty. Type it, then send it again.")
    return response[0]


def _is_near(question: Question, typed: str) -> bool:
    if not (readings := readings_of(typed, question.unit)):
        unit = f", in {question.unit}" if question.unit else ""
        raise Refusal(f"That is not a number. Type one alone{unit}, such as 12.5, 3/4 or 6e-3.")
    key, slack = question.number, question.tolerance * (1 + 1e-9)
    return key is not None and any(math.isclose(key, given, abs_tol=slack) for given in readings)


def _bare(words: str) -> str:
    """Without what a teacher would overlook: case, accents, hyphens, an article, a full stop."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", words.casefold()))
    plain = plain.replace("’", "'").replace("−", "-").strip(" .。\"“”'")
    return _ARTICLE.sub("", _BETWEEN_WORDS.sub(" ", plain)) or words.strip()
