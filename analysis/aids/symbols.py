"""Where the book says what the symbols of a hard passage stand for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from analysis.aids.trouble import Trouble, words_in
from analysis.findings import Passage
from analysis.text.english.aid_cues import GLOSS, GLOSSES_FOLLOW
from analysis.text.tokens import sentence_bounds, tokenize
from epub_tools.book import BlockKind, Section, Span

LEAST_SHARED = 2  # symbols; a lone x means something new on every page
LEAST_SHARE = 0.6  # of those that a legend explains
MOST_WORDS = 70


@dataclass(frozen=True)
class _Legend:
    """A formula with its "where…". It is quoted whole, so it is true whatever x means later."""

    passage: Passage
    symbols: frozenset[str]


def legend_of(trouble: Trouble) -> Passage | None:
    """The nearest earlier legend of a hard passage's symbols, unless that one is in view."""
    earlier = trouble.chapter[: trouble.chapter.index(trouble.section) + 1]
    legends = [legend for part in earlier for legend in _legends(part)]
    for passage in trouble.passages:
        formulas = _formulas(trouble.section, passage)
        for legend in reversed(legends):
            is_later = legend.passage.section == passage.section and (
                legend.passage.start > passage.end
            )
            if not is_later and any(_explains(legend, formula) for formula in formulas):
                if not trouble.is_near_passage(legend.passage):
                    return legend.passage
                break
    return None


def _explains(legend: _Legend, formula: str) -> bool:
    shared = sum(symbol in formula for symbol in legend.symbols)
    return shared >= max(LEAST_SHARED, LEAST_SHARE * len(legend.symbols))


def _formulas(section: Section, passage: Passage) -> list[str]:
    """Without the words in them, whose letters would pass for symbols."""
    displayed = [Span(b.start, b.end) for b in section.blocks if b.kind is BlockKind.FORMULA]
    return [
        re.sub(r"[a-z]{4,}|\s", "", section.text[span.start : span.end])
        for span in (*displayed, *section.symbols)
        if passage.start <= span.start < passage.end
    ]


def _legends(section: Section) -> Iterator[_Legend]:
    for formula, block in pairwise(section.blocks):
        is_told = block.kind in (BlockKind.PROSE, BlockKind.SUMMARY)
        if formula.kind is not BlockKind.FORMULA or not is_told:
            continue
        if not GLOSSES_FOLLOW.match(section.text, block.start):
            continue
        tokens, starts = tokenize(section.text[block.start : block.end], block.start)
        _, last = next(sentence_bounds(tokens, starts))
        sentence = Passage(section.id, block.start, starts[last - 1] + len(tokens[last - 1]))
        words, written = words_in(section, sentence), words_in(section, formula)
        symbols = frozenset(found[1] for found in GLOSS.finditer(words) if found[1] in written)
        if words.endswith(".") and len(words.split()) <= MOST_WORDS:
            yield _Legend(Passage(section.id, formula.start, sentence.end), symbols)
