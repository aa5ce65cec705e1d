"""Finds on a PDF's pages the words of a text that an earlier conversion made of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from rapidfuzz.distance import Levenshtein

from epub_tools.book import Book
from epub_tools.container.archive import open_zip
from epub_tools.convert.pdf.page_map import SectionLayout, WordBox, printed_pages, section_layouts
from epub_tools.facsimile.layout import laid_out
from epub_tools.facsimile.leaves import Facsimile
from epub_tools.facsimile.links import with_links
from epub_tools.facsimile.original import copy_of_original

LONGEST_MISREADING = 4  # words; a longer stretch that differs is other text, as a running head is
_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class _OldWord:
    section: str
    start: int
    end: int


def facsimiles_for(old: Book, epub: BinaryIO, new: Book) -> dict[str, Facsimile]:
    """For the sections of `old`. `new` is today's reading of the same PDF, and `epub` its file."""
    archive = open_zip(epub)
    if not (pages := printed_pages(archive)):
        return {}
    texts = {section.id: section.text for section in new.sections}
    boxes, spelt = [], []
    for layout in section_layouts(archive, new.sections):
        boxes += layout.words
        spelt += [texts[layout.section][word.start : word.end] for word in layout.words]
    found: dict[str, list[WordBox]] = {section.id: [] for section in old.sections}
    for word, place in _paired(old, spelt):
        found[word.section].append(boxes[place]._replace(start=word.start, end=word.end))
    # Each section reaches from its first word to the next section's.
    placed = {section: words for section, words in found.items() if words}
    starts = [(0, 0.0), *((words[0].page, words[0].box.top) for words in list(placed.values())[1:])]
    ends = [*starts[1:], (len(pages) - 1, pages[-1].height)]
    layouts = (
        SectionLayout(section, *start, *end, words)
        for (section, words), start, end in zip(placed.items(), starts, ends, strict=False)
    )
    with copy_of_original(archive) as pdf:
        return with_links(laid_out(pages, layouts), old, pdf)


def _paired(old: Book, spelt: list[str]) -> Iterator[tuple[_OldWord, int]]:
    """Each old word with the place of the new one that stands for it, as "∀x" does for "8x"."""
    words, old_spelt = [], []
    for section in old.sections:
        for block in section.blocks:
            for match in _WORD.finditer(section.text, block.start, block.end):
                words.append(_OldWord(section.id, *match.span()))
                old_spelt.append(match[0])
    for step in Levenshtein.opcodes(old_spelt, spelt):
        is_misread = step.tag == "replace" and step.src_end - step.src_start <= LONGEST_MISREADING
        if step.tag == "equal" or is_misread:
            places = range(step.dest_start, step.dest_end)
            yield from zip(words[step.src_start : step.src_end], places, strict=True)
