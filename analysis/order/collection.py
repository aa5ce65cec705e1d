"""Several sources as one collection: what each section needs, and where that is taught.

Every source lends to every other, so the order in which they are given makes no difference.
A collection holds no text, and opens one book at a time, so a web process can keep several.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analysis.course.reminders import explanation_of
from analysis.course.several_books import section_key
from analysis.findings import Concept, Findings
from analysis.order.chapters import chapters_of, subtrees, words_by_section
from analysis.order.coverage import Rulings, Teachers, needs_in
from analysis.text.pace import WORDS_PER_MINUTE
from epub_tools.book import Book, Section

Numbers = NDArray[np.intp]

SHINGLE_WORDS = 4
SHINGLE_SAMPLE = 4  # one run of words in this many stands for the text


@dataclass(frozen=True, slots=True)
class Part:
    """A section of a source. It is known by its place in `Collection.parts`."""

    key: str
    source: str
    section: str
    title: str
    number: str  # such as "3.2"
    checksum: int  # of its text; 0 if it has none
    minutes: float
    beneath: tuple[int, ...]  # itself and all under it


@dataclass(frozen=True, slots=True)
class Debts:
    """A row for each concept that a part leans on and does not teach."""

    part: Numbers
    concept: Numbers
    weight: NDArray[np.float64]
    strong: NDArray[np.bool_]  # more than a passing mention, for which a definition would do
    foreseen: NDArray[np.bool_]  # its own book explains it only later, so the authors meant that


@dataclass(frozen=True, slots=True)
class HomeChoice:
    homes: tuple[int, ...]  # the parts of which one must be read first
    addable: tuple[int, ...]  # less those of its own book that teach it again later, more deeply


@dataclass(frozen=True, slots=True)
class Explanation:
    """The passage that explains a concept, for a class that does not read its section first."""

    key: str  # the source and the concept's id there, by which a syllabus names it
    part: int
    start: int
    end: int
    minutes: float


@dataclass(frozen=True)
class Collection:
    sources: dict[str, str]  # their titles, by id
    parts: tuple[Part, ...]
    chapters: tuple[str, ...]  # the keys of every source's chapters, in its own order
    concepts: tuple[str, ...]  # their names
    homes: tuple[tuple[int, ...], ...]  # for each concept, the parts that teach it
    needs: Debts
    shared_text: csr_array  # for each pair of parts, the sampled runs of words that both have
    explanations: dict[int, Explanation]  # by concept

    @cached_property
    def explained(self) -> dict[str, int]:
        """The concepts, by the keys of their explanations."""
        return {found.key: concept for concept, found in self.explanations.items()}

    @cached_property
    def number(self) -> dict[str, int]:
        return {part.key: number for number, part in enumerate(self.parts)}

    @cached_property
    def teaching(self) -> tuple[Numbers, Numbers]:
        """`homes` as two columns: the concept, and the part."""
        pairs = [(concept, part) for concept, parts in enumerate(self.homes) for part in parts]
        concepts, parts = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
        return concepts, parts

    @cached_property
    def wants(self) -> dict[int, list[HomeChoice]]:
        """For each part, the strong needs that a mend must meet."""
        needs, found = self.needs, defaultdict(list)
        rows = needs.strong & ~needs.foreseen
        pairs = zip(needs.part[rows].tolist(), needs.concept[rows].tolist(), strict=True)
        for part, homes in dict.fromkeys((part, self.homes[concept]) for part, concept in pairs):
            source = self.parts[part].source
            fit = tuple(home for home in homes if home < part or self.parts[home].source != source)
            found[part].append(HomeChoice(homes, homes if fit == homes else fit))
        return dict(found)

    @property
    def has_book(self) -> bool:
        """Whether any source has an order of its own."""
        return len(self.chapters) > len(self.sources)

    def names(self, concepts: Iterable[int]) -> list[str]:
        return [self.concepts[concept] for concept in concepts]

    def part(self, key: str) -> Part:
        return self.parts[self.number[key]]


def _shingles(text: str) -> NDArray[np.uint32]:
    words = text.lower().encode().split()
    runs = zip(*(words[start:] for start in range(SHINGLE_WORDS)), strict=False)
    codes = np.fromiter(map(zlib.crc32, map(b" ".join, runs)), np.uint32)
    return np.unique(codes[codes % SHINGLE_SAMPLE == 0])


def _shared(runs: Sequence[NDArray[np.uint32]]) -> csr_array:
    rows = np.repeat(np.arange(len(runs)), [len(some) for some in runs])
    distinct, columns = np.unique(np.concatenate([[], *runs]), return_inverse=True)
    table = csr_array((np.ones(len(rows)), (rows, columns)), (len(runs), len(distinct) + 1))
    return csr_array(table @ table.T)


def _parts(source: str, book: Book, findings: Findings, first: int) -> Iterator[Part]:
    tree = subtrees(book)
    number = {section.id: place for place, section in enumerate(book.sections, first)}
    for section in book.sections:
        found = findings.sections.get(section.id)
        yield Part(
            key=section_key(source, section.id),
            source=source,
            section=section.id,
            title=section.title,
            number=section.number,
            checksum=zlib.crc32(section.text.strip().encode()),
            minutes=found.minutes if found else len(section.text.split()) / WORDS_PER_MINUTE,
            beneath=tuple(number[below.id] for below in tree[section.id]),
        )


def _explanation(source: str, concept: Concept, number: Mapping[str, int]) -> Explanation | None:
    if (reminder := explanation_of(concept)) is None:
        return None
    passage = reminder.passage
    key, part = section_key(source, concept.id), number[section_key(source, passage.section)]
    return Explanation(key, part, passage.start, passage.end, reminder.minutes)


def collect(
    books: Mapping[str, Book], findings: Mapping[str, Findings], rulings: Rulings | None = None
) -> Collection:
    """Both go by the source's id. One that is not analysed yet has empty findings."""
    parts: list[Part] = []
    titles, chapters, runs = {}, {}, []
    for source, book in books.items():
        titles[source] = book.title
        parts += _parts(source, book, findings[source], len(parts))
        chapters[source] = [chapter.id for chapter in chapters_of(book, words_by_section(book))]
        runs += [_shingles(section.text) for section in book.sections]
    number = {part.key: place for place, part in enumerate(parts)}
    teachers = Teachers(findings, {source for source, some in chapters.items() if len(some) == 1})
    column = {concept: place for place, concept in enumerate(teachers.homes)}
    rows = (
        (number[need.section], column[need.concept], need.weight, need.strong, need.foreseen)
        for need in needs_in(books, findings, teachers, rulings or {})
    )
    user, concept, weight, strong, foreseen = np.fromiter(rows, np.dtype((np.float64, 5))).T
    return Collection(
        sources=titles,
        parts=tuple(parts),
        chapters=tuple(section_key(s, chapter) for s, some in chapters.items() for chapter in some),
        concepts=tuple(teachers.best(concept)[1].name for concept in column),
        homes=tuple(
            tuple(number[key] for key in teachers.taught_in(concept)) for concept in column
        ),
        needs=Debts(
            user.astype(np.intp), concept.astype(np.intp), weight, strong > 0, foreseen > 0
        ),
        shared_text=_shared(runs),
        explanations={
            place: found
            for concept, place in column.items()
            if (found := _explanation(*teachers.best(concept), number))
        },
    )


def sections_of(
    collection: Collection, books: Mapping[str, Book], readings: Sequence[Sequence[int]]
) -> Iterator[tuple[int, list[Section]]]:
    """Each reading's place and text, given its parts. They come source by source."""
    by_source = defaultdict(list)
    for place, parts in enumerate(readings):
        by_source[collection.parts[parts[0]].source].append(place)
    for source, places in by_source.items():
        sections = {section.id: section for section in books[source].sections}
        for place in places:
            yield place, [sections[collection.parts[part].section] for part in readings[place]]
