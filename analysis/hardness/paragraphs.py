"""The blocks that a student reads through, with what is counted in each."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from analysis.text.prose import Sentence
from epub_tools.book import BlockKind, Section

SHORTEST_TITLE = 3  # words; a shorter link is more often a term
_SET_APART = frozenset({BlockKind.FORMULA, BlockKind.CODE})


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Prose, a displayed formula or a listing. A worked example counts as prose."""

    kind: BlockKind
    start: int
    end: int
    text: str  # of prose: in lower case, with single spaces
    words: list[str]  # as written
    symbols: list[str]  # formulas and pieces of code among the words
    titles: tuple[str, ...] = ()  # of the sections that it cites, in the form of `text`


def read_runs(section: Section, sentences: tuple[Sentence, ...]) -> list[list[Paragraph]]:
    """The paragraphs, in runs that no heading, table or exercise interrupts."""
    tokens: dict[int, list[str]] = defaultdict(list)
    for sentence in sentences:
        tokens[sentence.block] += sentence.tokens
    spans = sorted(section.symbols, key=lambda span: span.start)
    starts = [span.start for span in spans]
    links = (section.text[link.start : link.end].lower().split() for link in section.links)
    titles = sorted({" ".join(words) for words in links if len(words) >= SHORTEST_TITLE})
    runs: list[list[Paragraph]] = [[]]
    is_read = True  # a formula or listing belongs to the block that leads up to it
    for index, block in enumerate(section.blocks):
        text = section.text[block.start : block.end]
        if block.kind in _SET_APART:
            if is_read:
                runs[-1].append(Paragraph(block.kind, block.start, block.end, text, [], []))
        elif block.kind is BlockKind.PROSE or block.worked:
            is_read = True
            words = [token for token in tokens[index] if token[0].isalnum()]
            inside = spans[bisect_left(starts, block.start) : bisect_left(starts, block.end)]
            symbols = [section.text[span.start : span.end] for span in inside]
            plain = " ".join(text.lower().split())
            cited = tuple(title for title in titles if title in plain)
            runs[-1].append(
                Paragraph(BlockKind.PROSE, block.start, block.end, plain, words, symbols, cited)
            )
        elif block.kind not in (BlockKind.CAPTION, BlockKind.FOOTNOTE):
            is_read = block.kind is BlockKind.TABLE or (is_read and block.kind is BlockKind.HEADING)
            runs.append([])
    return [run for run in runs if run]
