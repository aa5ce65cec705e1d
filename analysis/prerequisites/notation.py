"""A section's formulas and code as terms, since a need often shows there and is never named."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from analysis.text.tf_idf import count_terms
from epub_tools.book import BlockKind, Section, SectionKind, Span

LONGEST_SHAPE = 4  # tokens
# Operators in formulas, to a character of the book: a chemistry text has the first, algebra more.
IN_SCIENCE, IN_MATHEMATICS = 0.0075, 0.015
_TOKEN = re.compile(r"\\[a-zA-Z]+|[^\W\d_]+|\d+(?:[.,]\d+)*|\S")
_NUMBER = re.compile(r"\d+")
_VARIABLE = re.compile(r"[a-zA-Z]{1,2}")
_NAME_IN_CODE = re.compile(r"[A-Za-z_][\w-]{2,}")
_OPERATOR = re.compile("[-−+=<>≤≥·⋅×÷]")


@dataclass(frozen=True, slots=True)
class Notation:
    """Each table has a row for every section, and counts its terms."""

    symbols: csr_array  # the tokens of formulas and of code in sentences, alone and in pairs
    shapes: csr_array  # longer runs of them, with the letters masked: "0 x + 0"
    code: csr_array  # the names in listings, and their tokens alone and in pairs
    programming: float  # the share of the body's sections that have a listing
    mathematics: float  # from 0 for a book that states formulas to 1 for one that works them


def read_notation(sections: Sequence[Section]) -> Notation:
    formulas = [list(_formulas(section)) for section in sections]
    tokens = [[_tokens(formula) for formula in written] for written in formulas]
    body = [place for place, section in enumerate(sections) if section.kind is SectionKind.BODY]
    without_code = [place for place in body if not _listings(sections[place])]
    operators = sum(len(_OPERATOR.findall("".join(formulas[place]))) for place in without_code)
    density = operators / (sum(len(sections[place].text) for place in body) + 1)
    return Notation(
        symbols=count_terms(_runs(written, 2) for written in tokens),
        shapes=count_terms(_runs(map(_masked, written), LONGEST_SHAPE) for written in tokens),
        code=count_terms(map(_code_terms, sections)),
        programming=(len(body) - len(without_code)) / max(len(body), 1),
        mathematics=float(np.interp(density, [IN_SCIENCE, IN_MATHEMATICS], [0, 1])),
    )


def _formulas(section: Section) -> Iterator[str]:
    displayed = (Span(b.start, b.end) for b in section.blocks if b.kind is BlockKind.FORMULA)
    for span in chain(section.symbols, displayed):
        yield section.text[span.start : span.end]


def _listings(section: Section) -> list[str]:
    blocks = (block for block in section.blocks if block.kind is BlockKind.CODE)
    return [section.text[block.start : block.end] for block in blocks]


def _code_terms(section: Section) -> Iterator[str]:
    """Where a section has no listing, the symbols in its sentences are more often formulas."""
    if listings := _listings(section):
        yield from _NAME_IN_CODE.findall(" ".join([*listings, *_formulas(section)]))
        yield from _runs(map(_tokens, listings), 2)


def _tokens(written: str) -> list[str]:
    """Which numbers an example uses says nothing of what it teaches."""
    return _TOKEN.findall(_NUMBER.sub("0", written))


def _masked(tokens: list[str]) -> list[str]:
    """A name of three letters, such as "log" or "sin", is part of a shape. A longer is a word."""
    return [
        "x" if _VARIABLE.fullmatch(token) else "word" if token[3:].isalpha() else token
        for token in tokens
    ]


def _runs(pieces: Iterable[list[str]], longest: int) -> Iterator[str]:
    for tokens in pieces:
        for length in range(1, min(longest, len(tokens)) + 1):
            shifted = (tokens[first:] for first in range(length))
            yield from map(" ".join, zip(*shifted, strict=False))
