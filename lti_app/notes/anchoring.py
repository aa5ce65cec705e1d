"""Finding a passage again in a book's next edition.

Searching for the quote would land on the wrong one of two like sentences, of which textbooks have
many. So the editions are aligned instead, as in Heckel's diff: sentences that occur once in each
are paired, the pairs spread to equal neighbours, and what is left between them is compared word
by word. A passage that was dropped has nothing opposite it, however like it other text may be.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from rapidfuzz.distance import Indel, LCSseq

from analysis.findings import Passage
from epub_tools.book import Book

# A reworded sentence keeps at least this share of its words' letters, and so does a passage.
LEAST_KEPT = 0.5
# A shorter sentence, such as a table's cell or "Figure 5.2", may be alone in each edition and
# still be another one. It is found by its neighbours.
SHORTEST_ANCHOR = 20
RIVALS = 3  # sentences on each side that a reworded one is told apart from

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|\Z)", re.DOTALL)
# One edition may have soft hyphens, or the like, where the other has none.
_UNSEEN = "\xad\u200b\u2060\ufeff"
_SEEN_ONLY = str.maketrans("", "", _UNSEEN)
# Chinese and Japanese have no spaces.
_TOKEN = re.compile(rf"(?:[^\W\u3040-\u9fff]+[{_UNSEEN}]*)+|[^\s{_UNSEEN}]")


@dataclass(frozen=True, slots=True)
class _Piece:
    """A sentence or a token. Each section opens and closes with an empty one that names it."""

    section: str
    start: int
    end: int
    key: str
    block: int = 0  # where its paragraph starts
    sentence: int = 0  # of a token: its sentence's index


class _Edition:
    def __init__(self, book: Book) -> None:
        self.texts = {section.id: section.text for section in book.sections}
        self.sentences: list[_Piece] = []
        self.ranges: dict[str, range] = {}
        for section in book.sections:
            self.sentences.append(_Piece(section.id, 0, 0, f"\0{section.id} opens"))
            first = len(self.sentences)
            self.sentences += [
                _Piece(section.id, *found.span(), _key(found[0]), block.start)
                for block in section.blocks
                for found in _SENTENCE.finditer(section.text, block.start, block.end)
            ]
            self.ranges[section.id] = range(first, len(self.sentences))
            self.sentences.append(_Piece(section.id, 0, 0, f"\0{section.id} closes"))

    def unique(self) -> dict[str, int]:
        counts = Counter(sentence.key for sentence in self.sentences)
        return {
            s.key: index
            for index, s in enumerate(self.sentences)
            if counts[s.key] == 1 and (len(s.key) >= SHORTEST_ANCHOR or not self.is_text(index))
        }

    def is_text(self, index: int) -> bool:
        return 0 <= index < len(self.sentences) and self.sentences[index].end > 0

    def overlapping(self, passage: Passage) -> range:
        within = self.ranges.get(passage.section, range(0))
        bounds = within.start, within.stop
        first = bisect_right(self.sentences, passage.start, *bounds, key=attrgetter("end"))
        last = bisect_right(self.sentences, passage.end - 1, *bounds, key=attrgetter("start"))
        return range(first, last)

    def tokens(self, indices: list[int]) -> list[_Piece]:
        return [
            _Piece(
                sentence.section, *found.span(), _key(found[0]).casefold(), sentence.block, index
            )
            for index in indices
            for sentence in [self.sentences[index]]
            for found in _TOKEN.finditer(self.texts[sentence.section], sentence.start, sentence.end)
        ]

    def seen(self, section: str, start: int, end: int) -> int:
        """How many characters a reader sees between two offsets."""
        return len(self.texts[section][start:end].translate(_SEEN_ONLY))

    def run(self, index: int, step: int, paired: Container[int]) -> list[int]:
        """The unpaired sentences next to this one on one side, in reading order."""
        found = []
        while self.is_text(index := index + step) and index not in paired:
            found.append(index)
        return sorted(found)


class Alignment:
    def __init__(self, old: Book, new: Book) -> None:
        self._old, self._new = _Edition(old), _Edition(new)
        in_new = self._new.unique()
        self._pairs = {at: in_new[key] for key, at in self._old.unique().items() if key in in_new}
        self._taken = set(self._pairs.values())
        self._tokens: dict[_Piece, _Piece] = {}
        self._compared: set[int] = set()
        for step in (1, -1):
            for here, there in list(self._pairs.items()):
                self._spread(here, there, step)

    def follow(self, passage: Passage) -> Passage | None:
        """Where a passage of the old edition stands in the new, if it does."""
        sentences = self._old.overlapping(passage)
        for index in sentences:
            self._compare(index)
        tokens = [
            token
            for token in self._old.tokens(list(sentences))
            if token.start < passage.end and token.end > passage.start
        ]
        kept = self._longest_stretch([token for token in tokens if token in self._tokens], passage)
        if not kept or _letters(kept) < LEAST_KEPT * _letters(tokens):
            return None
        first, last = self._tokens[kept[0]], self._tokens[kept[-1]]
        start = first.start + self._old.seen(passage.section, kept[0].start, passage.start)
        end = last.end - self._old.seen(passage.section, passage.end, kept[-1].end)
        # A passage that began or ended with its sentence still does.
        opening, closing = (self._old.sentences[token.sentence] for token in (kept[0], kept[-1]))
        if passage.start <= opening.start:
            start = self._new.sentences[first.sentence].start
        if passage.end >= closing.end:
            end = self._new.sentences[last.sentence].end
        return Passage(first.section, start, end)

    def _spread(self, here: int, there: int, step: int) -> None:
        while (
            self._old.is_text(here := here + step)
            and self._new.is_text(there := there + step)
            and here not in self._pairs
            and there not in self._taken
            and self._old.sentences[here].key == self._new.sentences[there].key
        ):
            self._pairs[here] = there
            self._taken.add(there)

    def _compare(self, index: int) -> None:
        """Pair the tokens of an old sentence, and of the unpaired sentences around it."""
        if index in self._compared:
            return
        if index in self._pairs:
            here, there = [index], [self._pairs[index]]
        else:
            before, after = (self._old.run(index, step, self._pairs) for step in (-1, 1))
            here = [*before, index, *after]
            opposite = self._opposite(here[0] - 1, 1) + self._opposite(here[-1] + 1, -1)
            there = list(dict.fromkeys(opposite))
        self._compared.update(here)
        self._tokens |= _pair_tokens(self._old.tokens(here), self._new.tokens(there))

    def _opposite(self, neighbour: int, step: int) -> list[int]:
        there = self._pairs.get(neighbour)
        return [] if there is None else self._new.run(there, step, self._taken)

    def _longest_stretch(self, tokens: list[_Piece], passage: Passage) -> list[_Piece]:
        """A passage whose parts went different ways follows the greatest part."""
        widest_gap = max(200, passage.end - passage.start)
        stretches: list[list[_Piece]] = [[]]
        for token in tokens:
            if stretches[-1]:
                last, this = self._tokens[stretches[-1][-1]], self._tokens[token]
                if last.section != this.section or not 0 <= this.start - last.end <= widest_gap:
                    stretches.append([])
            stretches[-1].append(token)
        return max(stretches, key=_letters)


def _pair_tokens(old: list[_Piece], new: list[_Piece]) -> dict[_Piece, _Piece]:
    blocks = Indel.opcodes(_keys(old), _keys(new)).as_matching_blocks()
    pairs = {old[run.a + step]: new[run.b + step] for run in blocks for step in range(run.size)}
    before, after = _by_sentence(old), _by_sentence(new)
    sure: dict[_Piece, _Piece] = {}
    for index, tokens in before.items():
        # A sentence may be split, but its last word does not open the next paragraph.
        by_block = groupby((t for t in tokens if t in pairs), lambda token: pairs[token].block)
        kept = max((list(together) for _, together in by_block), key=_letters, default=[])
        # Any two sentences share a few words.
        if _letters(kept) < LEAST_KEPT * _letters(tokens):
            continue
        # Of like sentences, as in a list of exercises, it must be this one that was kept.
        partners = dict.fromkeys(pairs[token].sentence for token in kept)
        revised = _keys(token for at in partners for token in after[at])
        near = [t for at in range(index - RIVALS, index + RIVALS + 1) for t in before.get(at, ())]
        rivals = [token for token in near if token.sentence != index]
        if LCSseq.similarity(_keys(near), revised) > LCSseq.similarity(_keys(rivals), revised):
            sure |= {token: pairs[token] for token in kept}
    return sure


def _by_sentence(tokens: list[_Piece]) -> dict[int, list[_Piece]]:
    return {index: list(together) for index, together in groupby(tokens, attrgetter("sentence"))}


def _key(text: str) -> str:
    return " ".join(text.translate(_SEEN_ONLY).split())


def _keys(tokens: Iterable[_Piece]) -> list[str]:
    return [token.key for token in tokens]


def _letters(tokens: list[_Piece]) -> int:
    return sum(len(token.key) for token in tokens)
