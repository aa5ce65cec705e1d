"""The parts of a question as safe HTML. Their addresses are relative to the book's own."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape

from analysis.question import Question, Words
from epub_tools.book import Book, Section, Span
from epub_tools.write.excerpts import excerpt
from epub_tools.write.quotations import quote

BLANK = "_____"
DRAWN_BLANK = '<span class="blank"><span class="visually-hidden">blank</span></span>'
_BLANK_IN_TEXT = re.compile(r"_{3,}(?![^<>]*>)")  # a book may have one in an attribute too


@dataclass(frozen=True, slots=True)
class DrawnQuestion:
    question: Question
    stem: str
    options: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()
    solution: str = ""


def draw_all(book: Book, questions: Iterable[Question]) -> list[DrawnQuestion]:
    sections = {section.id: section for section in book.sections}
    return [draw(question, sections) for question in questions]


def draw(question: Question, sections: Mapping[str, Section]) -> DrawnQuestion:
    """A part whose ranges are not in `sections` is drawn from its text."""

    def inline(words: Words) -> str:
        if not words.ranges or any(part.section not in sections for part in words.ranges):
            return with_blanks_drawn(escape(words.text))
        blanks = {Span(blank.start, blank.end): BLANK for blank in words.blanks}
        quoted = (quote(sections[p.section], p.start, p.end, instead=blanks) for p in words.ranges)
        return with_blanks_drawn(" ".join(quotation.html for quotation in quoted))

    def block(words: Words) -> str:
        is_whole = question.printed and words.ranges and not words.blanks
        if not is_whole or any(part.section not in sections for part in words.ranges):
            return f"<p>{inline(words)}</p>"
        return "".join(excerpt(sections[p.section], p.start, p.end) for p in words.ranges)

    return DrawnQuestion(
        question,
        block(question.stem),
        tuple(map(inline, question.options)),
        tuple(map(inline, question.prompts)),
        block(question.solution) if question.solution else "",
    )


def with_blanks_drawn(html: str) -> str:
    return _BLANK_IN_TEXT.sub(DRAWN_BLANK, html)
