"""The signs that a passage is the part of an earlier section that a later one needs.

Some say that the passage explains something its section is about. The rest say that the later
section takes up its words, its concepts or its code.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from analysis.concepts.index import ConceptIndex
from analysis.models.logistic import Features, Floats
from analysis.prerequisites.passages.stock import Stock
from analysis.prerequisites.significance import Uses
from analysis.prerequisites.wording import Wording
from analysis.text.tf_idf import count_terms, rarity_of, spread_of, unit_rows, weighted
from analysis.text.token_arrays import Flags, Ints, Text, changes
from epub_tools.book import Block, BlockKind, Section, Span

SECTIONS_AT_ONCE = 100
FAINT = 0.3  # of the usual match; a section's best counts in full only if it is well above this
_NAME_IN_CODE = re.compile(r"[A-Za-z_][\w-]+")
_NOT_CODE = re.compile(r"""(?:#|//) .*|"[^"\n]*"|\B'[^'\n]*'\B""")  # comments and strings


@dataclass(frozen=True, slots=True)
class Offers:
    """A row for each passage of the earlier section of each pair, pair after pair."""

    pair: Ints
    reader: Ints  # the later section, in rising order
    passage: Ints

    def match(self, asked: csr_array, offered: csr_array) -> Floats:
        """The product of each reader's row of `asked` with each passage's row of `offered`."""
        products = np.zeros(len(self.pair))
        for first in range(0, asked.shape[0], SECTIONS_AT_ONCE):
            last = first + SECTIONS_AT_ONCE
            rows = slice(*np.searchsorted(self.reader, [first, last]))
            passages, column = np.unique(self.passage[rows], return_inverse=True)
            grid = (asked[first:last] @ offered[passages].T).toarray()
            products[rows] = grid[self.reader[rows] - first, column]
        return products

    def against_best(self, values: Floats) -> Floats:
        """Each value as a share of the best in its section."""
        best = np.zeros(self.pair.max() + 1)
        np.maximum.at(best, self.pair, values)
        return np.asarray(values / (best[self.pair] + FAINT * values.mean() + 1e-9))

    def shares(self, log_odds: Floats) -> Floats:
        """How each pair's need is spread over its passages."""
        odds = np.exp(log_odds - log_odds.max())
        return np.asarray(odds / np.bincount(self.pair, odds)[self.pair])


def offers_for(stock: Stock, pairs: Sequence[tuple[int, int]]) -> Offers:
    """`pairs` are of a section and an earlier one, in the order of the first."""
    readers, earlier = np.array(pairs, np.int64).reshape(-1, 2).T
    firsts, lasts = (np.searchsorted(stock.section, earlier + step) for step in (0, 1))
    pair = np.repeat(np.arange(len(pairs)), lasts - firsts)
    place = np.arange(len(pair)) - np.searchsorted(pair, pair)
    return Offers(pair, readers[pair], firsts[pair] + place)


def describe_offers(
    stock: Stock, index: ConceptIndex, uses: Uses, wording: Wording, offers: Offers
) -> Features:
    alone = _placing(stock) | _style(stock, index.text)
    return (
        {name: column[offers.passage] for name, column in alone.items()}
        | _wording(stock, index.text, wording, offers)
        | _concepts(stock, index, uses, offers)
        | {"first code": offers.against_best(_code(stock, offers))}
    )


def names_in_code(section: Section) -> Iterator[tuple[int, list[str]]]:
    """The offset of each listing or piece of code in a sentence, and the names in it."""
    listings = [block for block in section.blocks if block.kind is BlockKind.CODE]
    # Where a section has no listing, the symbols in its sentences are more often formulas.
    spans: list[Block | Span] = [*listings, *section.symbols] if listings else []
    for span in spans:
        code = _NOT_CODE.sub("", section.text[span.start : span.end])
        yield span.start, _NAME_IN_CODE.findall(code)


def _placing(stock: Stock) -> Features:
    place = np.arange(len(stock.cuts)) - np.searchsorted(stock.section, stock.section)
    count = np.bincount(stock.section)[stock.section]
    kinds = [
        {block.kind for block in stock.sections[section].blocks[cut.first : cut.last]}
        for section, cut in zip(stock.section, stock.cuts, strict=True)
    ]
    return {
        "place": place / count,
        "first": (place == 0).astype(float),
        "last": (place == count - 1).astype(float),
        "under a heading": np.array([cut.is_headed for cut in stock.cuts], float),
        "formula": np.array([BlockKind.FORMULA in held for held in kinds], float),
        "worked": np.array([BlockKind.EXERCISE in held for held in kinds], float),
    }


def _style(stock: Stock, text: Text) -> Features:
    """A general statement says "a wave"; an example has "find" and "the wave"."""
    positions = np.flatnonzero(stock.of_sentence[text.sentence] >= 0)
    passage = stock.of_sentence[text.sentence[positions]]

    def count(words: str) -> Ints:
        return np.bincount(passage[text.reads(positions, words)], minlength=len(stock.cuts))

    return {
        "general": np.sqrt(count("a|an") / [cut.words for cut in stock.cuts]),
        "example": np.log1p(count("solution|calculate|find|suppose|discussion|strategy")),
    }


def _wording(stock: Stock, text: Text, wording: Wording, offers: Offers) -> Features:
    sections, passages = len(stock.sections), len(stock.cuts)
    counts = wording.counts(stock.of_sentence, passages, stock.of_sentence >= 0)
    wholes = wording.vectors(text.section, sections)
    in_title = text.within(text.first, BlockKind.HEADING) & changes(text.section)
    titles = wording.vectors(text.section, sections, in_title)
    firsts, _ = _firsts_and_shares(counts, stock.section)
    headings = unit_rows(weighted(_heading_counts(stock, text, wording), wording.rarity))
    return {
        "likeness": offers.against_best(
            offers.match(wholes, unit_rows(weighted(counts, wording.rarity)))
        ),
        "heading": offers.against_best(offers.match(wholes, headings)),
        "first words": np.sqrt(offers.match(wholes, firsts @ diags_array(wording.rarity))),
        "opens the topic": offers.against_best(_in_own_section(stock, wholes, firsts, offers)),
        "opens the title": np.sqrt(_in_own_section(stock, titles, firsts, offers)),
    }


def _heading_counts(stock: Stock, text: Text, wording: Wording) -> csr_array:
    sentence_of: dict[tuple[int, int | None], int] = {
        (text.section[number], text.sentences[number].block): int(number)
        for number in np.flatnonzero(text.within(text.first, BlockKind.HEADING))
    }
    places = zip(stock.section, (cut.heading for cut in stock.cuts), strict=True)
    sentence = np.array([sentence_of.get(place, -1) for place in places])
    headed = np.flatnonzero(sentence >= 0)
    shape = len(stock.cuts), len(text.first)
    chosen = csr_array((np.ones(len(headed)), (headed, sentence[headed])), shape=shape)
    return csr_array(chosen @ wording.by_sentence)


def _concepts(stock: Stock, index: ConceptIndex, uses: Uses, offers: Offers) -> Features:
    numbers = {name: number for number, name in enumerate(index.concepts)}

    def table(cells: list[tuple[int, str, float]]) -> csr_array:
        rows, names, values = zip(*cells, strict=True) if cells else ((), (), ())
        places = np.array(rows, int), np.array([numbers[name] for name in names], int)
        return csr_array((np.array(values), places), shape=(len(stock.sections), len(numbers)))

    def held(kept: Flags) -> csr_array:
        return stock.by_concept(kept, len(numbers))

    ids = [section.id for section in stock.sections]
    used = [(row, use) for row, name in enumerate(ids) for use in uses[name]]
    keyed = [(row, key) for row, name in enumerate(ids) for key in index.key_concepts[name]]
    leant_on = table([(row, use.concept, use.significance) for row, use in used])
    repeated = table([(row, use.concept, use.count) for row, use in used]).log1p()
    taught = table([(row, key.concept, key.weight) for row, key in keyed])

    mentions = stock.mentions
    introduced, marked = held(mentions.introduces), held(mentions.is_marked).sign()
    _, shares = _firsts_and_shares(held(mentions.passage >= 0), stock.section)
    defined = [concept.weight * bool(concept.definition) for concept in index.concepts.values()]
    return {
        "definitions": np.log1p(introduced @ np.array(defined))[offers.passage],
        "introduces its terms": np.sqrt(_in_own_section(stock, repeated, introduced, offers)),
        "marks its terms": np.sqrt(_in_own_section(stock, taught, marked, offers)),
        "introduces used terms": offers.against_best(offers.match(leant_on, introduced)),
        "marks used terms": offers.against_best(offers.match(leant_on, marked)),
        "dwells on used terms": np.sqrt(offers.match(leant_on, shares)),
    }


def _code(stock: Stock, offers: Offers) -> Floats:
    """How much of the reader's code is made of names that the book first shows in the passage."""
    count = len(stock.sections)
    names: list[list[str]] = [[] for _ in range(count + len(stock.cuts))]
    for place, section in enumerate(stock.sections):
        for offset, found in names_in_code(section):
            names[place] += found
            if (passage := stock.at(place, offset)) is not None:
                names[count + passage] += found
    counts = count_terms(names)
    asked = unit_rows(weighted(counts[:count], rarity_of(spread_of(counts[:count]), count)))
    firsts, _ = _firsts_and_shares(counts[count:], np.zeros(len(stock.cuts), np.int64))
    return offers.match(asked, firsts.sign())


def _in_own_section(stock: Stock, asked: csr_array, offered: csr_array, offers: Offers) -> Floats:
    passages = np.arange(len(stock.cuts))
    return Offers(passages, stock.section, passages).match(asked, offered)[offers.passage]


def _firsts_and_shares(counts: csr_array, section: Ints) -> tuple[csr_array, csr_array]:
    """A section's weight on each term: all in the first passage to have it, or shared by use."""
    by_term = counts.tocsc()
    passage, term = by_term.indices, np.repeat(np.arange(counts.shape[1]), np.diff(by_term.indptr))
    is_first = changes(term) | changes(section[passage])
    run = np.cumsum(is_first) - 1
    totals = np.bincount(run, by_term.data)[run]
    weight = np.log1p(totals)
    firsts = weight[is_first], (passage[is_first], term[is_first])
    shares = weight * by_term.data / totals, (passage, term)
    return csr_array(firsts, shape=counts.shape), csr_array(shares, shape=counts.shape)
