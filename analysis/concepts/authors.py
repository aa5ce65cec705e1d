"""What the authors say of their own terms: glossary, marked terms, emphasis and index."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from analysis.concepts.phrases import LONGEST_LOCATED
from analysis.concepts.survey import Survey
from analysis.models.logistic import sigmoid
from analysis.text.english.normal_form import is_abbreviation
from analysis.text.english.turns_of_phrase import LEADING_ARTICLE
from analysis.text.token_arrays import Flags, Floats
from epub_tools.book import BlockKind, Book, Section, Span

# Log odds added to the ranker's, which never sees markup.
MARKED, EMPHASISED, INDEXED = 4.0, 2.5, 1.5
LEAST_MARKED = 1.5
# Where the authors name their terms throughout, their silence on a phrase counts against it.
PASSED_OVER = -1.5
THOROUGH = 0.4  # the share of the ranker's likely terms that such authors name

_RUNNING_TEXT = (BlockKind.PROSE, BlockKind.FOOTNOTE)
_BRACKETS = re.compile(r"\s+\(([^()]*)\)")
_WORDS_ALONE = re.compile(r"[^\W\d_][-\w’' ]+(?: \(\w+\))?")
_STOP = re.compile(r".?[.:]")
_EDGES = re.compile(r"^[\W_]+|[\s.,:;“”‘’\"']+$")


def split_term(term: str) -> list[str]:
    """A glossary's headword as a name and any other names.

    >>> split_term("gross domestic product (GDP):")
    ['gross domestic product', 'GDP']
    """
    term = " ".join(term.split())
    name = LEADING_ARTICLE.sub("", _EDGES.sub("", _BRACKETS.sub("", term))) or term
    others = [other for other in _BRACKETS.findall(term) if is_abbreviation(other)]
    others += [other[3:] for other in _BRACKETS.findall(term) if other.startswith("or ")]
    return [name, *others]


def authors_names(book: Book) -> list[list[str]]:
    """The phrases that must be among the candidates, each with its synonyms."""
    marked = (term for section in book.sections for term in _terms(section, section.terms))
    emphasised = (term for section in book.sections for term in _emphasised(section))
    indexed = (entry.term for entry in book.index if _WORDS_ALONE.fullmatch(entry.term))
    terms = dict.fromkeys(
        [*(entry.term for entry in book.glossary), *marked, *emphasised, *indexed]
    )
    return [split_term(term) for term in terms]


def heed_markup(survey: Survey, log_odds: Floats) -> Floats:
    """The chance of each row, given the ranker's log odds and the markup."""
    book = survey.book
    marked = _rows_with(survey, (_terms(section, section.terms) for section in book.sections))
    emphasised = _rows_with(survey, map(_emphasised, book.sections))
    listed: dict[str, list[str]] = {section.id: [] for section in book.sections}
    for entry in book.index:
        listed[entry.section].append(entry.term)
    indexed = _rows_with(survey, listed.values())

    headwords = [survey.candidates.number(split_term(entry.term)[0]) for entry in book.glossary]
    hints = EMPHASISED * emphasised + INDEXED * indexed
    if _is_thorough(survey, log_odds, [phrase for phrase in headwords if phrase is not None]):
        # Beside a glossary, marks are mostly for the index, and fall on people and places too.
        return sigmoid(log_odds + np.maximum(hints, EMPHASISED * marked) + PASSED_OVER)
    marked |= emphasised & indexed
    thorough = _is_thorough(survey, log_odds, survey.table.phrase[marked].tolist())
    if_marked = np.logaddexp(log_odds + MARKED, LEAST_MARKED)
    return sigmoid(np.where(marked, if_marked, log_odds + hints + PASSED_OVER * thorough))


def _is_thorough(survey: Survey, log_odds: Floats, named: list[int]) -> bool:
    expected = sigmoid(log_odds) * (log_odds > -1)
    return bool(expected[np.isin(survey.table.phrase, named)].sum() > THOROUGH * expected.sum())


def _rows_with(survey: Survey, terms_by_section: Iterable[Iterable[str]]) -> Flags:
    width = len(survey.book.sections)
    cells = [
        phrase * width + section
        for section, terms in enumerate(terms_by_section)
        for term in set(terms)
        if (phrase := survey.candidates.number(split_term(term)[0])) is not None
    ]
    return np.isin(survey.table.phrase * width + survey.table.section, cells)


def _terms(section: Section, spans: Iterable[Span]) -> Iterator[str]:
    for span in spans:
        term = section.text[span.start : span.end]
        if any(map(str.isalpha, term)) and len(term.split()) <= LONGEST_LOCATED:
            yield term


def _emphasised(section: Section) -> Iterator[str]:
    """Short emphasis in a sentence. A lone letter is a variable; a whole one, a run-in title."""
    blocks = iter(section.blocks)
    block = next(blocks, None)
    for span in sorted(section.emphasis, key=lambda span: span.start):
        while block and block.end <= span.start:
            block = next(blocks, None)
        inside = block and block.kind in _RUNNING_TEXT and span.end < block.end
        words = section.text[span.start : span.end]
        title = block and span.start == block.start and _STOP.match(section.text, span.end - 1)
        if inside and not title and len(words) > 2 and len(words.split()) <= 4:
            yield from _terms(section, [span])
