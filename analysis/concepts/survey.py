"""Everything that is known of a book's phrases before any is chosen as a concept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.candidates import Candidates, find_candidates
from analysis.concepts.table import PhraseTable, tabulate
from analysis.text.prose import Prose
from analysis.text.token_arrays import Text, flatten
from epub_tools.book import Book, SectionKind


@dataclass(frozen=True, slots=True)
class Survey:
    book: Book
    places: dict[str, int]  # each section's number, by id
    text: Text
    candidates: Candidates
    table: PhraseTable

    def rows_of(self, phrase: int) -> range:
        return range(*np.searchsorted(self.table.phrase, [phrase, phrase + 1]))

    def occurrences_in(self, row: int) -> range:
        """Indexes into `table.found`."""
        return range(*np.searchsorted(self.table.rows.of, [row, row + 1]))


def take_survey(book: Book, prose: Prose, given: Iterable[Sequence[str]] = ()) -> Survey:
    text = flatten({section.id: prose[section.id] for section in book.sections})
    candidates = find_candidates(text, given)
    teaching = np.array([section.kind is SectionKind.BODY for section in book.sections], bool)
    places = {section.id: number for number, section in enumerate(book.sections)}
    return Survey(book, places, text, candidates, tabulate(text, candidates, teaching))
