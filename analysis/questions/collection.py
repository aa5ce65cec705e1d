"""All the questions of a book."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from analysis.concepts.extraction import find_concepts
from analysis.concepts.index import TaggedText
from analysis.findings import Findings
from analysis.question import Question, QuestionKind, Spell, Words
from analysis.questions.made.selection import made_questions
from analysis.questions.own.exercises import own_questions
from analysis.text.prose import read_prose
from epub_tools.book import Book, SectionKind, Span

WORDS_PER_QUESTION = 400
FEWEST_WORDS = 100  # in a section that is worth asking about
FEWEST_QUESTIONS, MOST_QUESTIONS = 3, 6


def book_questions(
    book: Book, findings: Findings | None, spell: Spell, text: TaggedText | None = None
) -> tuple[Question, ...]:
    """The authors' own, in any language, and made ones where a section has too few of those.

    `text` is what `analyze` hands to its `keep`. Without it, the book is tagged again.
    """
    own = tuple(own_questions(book, findings, spell))
    if not findings or not findings.concepts:
        return own
    if text is None:
        prose = read_prose(book)
        text = TaggedText(prose, find_concepts(book, prose).mentions)
    made = made_questions(book, findings, text, shortfall(book, findings, own))
    return (*own, *(_spelt(question, spell) for question in made))


def shortfall(book: Book, findings: Findings, own: Sequence[Question]) -> dict[str, int]:
    """How many questions each section lacks. Only those that can be marked count."""
    has = Counter(question.section for question in own if question.kind is not QuestionKind.OPEN)
    lacking = {}
    for section in book.sections:
        words = findings.sections[section.id].words
        if section.kind is SectionKind.BODY and words >= FEWEST_WORDS:
            enough = min(max(words // WORDS_PER_QUESTION, FEWEST_QUESTIONS), MOST_QUESTIONS)
            lacking[section.id] = max(enough - has[section.id], 0)
    return lacking


def _spelt(question: Question, spell: Spell) -> Question:
    """With its formulas in linear form, where the analysis read them flattened."""

    def spelt(words: Words) -> Words:
        if not words.ranges:
            return words
        blanks = [Span(blank.start, blank.end) for blank in words.blanks]
        parts = (spell(part.section, Span(part.start, part.end), blanks) for part in words.ranges)
        return replace(words, text=" ".join(parts).replace(" .", ".").replace(" ,", ","))

    return replace(
        question,
        stem=spelt(question.stem),
        options=tuple(map(spelt, question.options)),
        prompts=tuple(map(spelt, question.prompts)),
    )
