"""The authors' own references from one section to another."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from analysis.text.english.turns_of_phrase import CITED_BY_NUMBER
from analysis.text.outline import openings
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind, Book, Section

WORDS_AROUND_LINK = 4  # besides the link's own; fewer make a menu or a list of contents


def cited_pairs(book: Book, prose: Prose, pairs: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    """Those pairs, given the likeliest first, in which the first section cites the second.

    Authors cite a whole chapter by its opening, where little is explained, so such a reference
    passes to the likeliest section of that chapter.
    """
    sections = {section.id: section for section in book.sections}
    chapters = {section.parent for section in book.sections}
    opening = openings(book)
    cited, cited_chapters = set(), set()
    for name, target in _citations(book, prose):
        if target in chapters:
            cited_chapters.add((name, target))
        elif target in opening:
            cited_chapters.add((name, sections[target].parent or target))
        else:
            cited.add((name, target))
    for name, earlier in pairs:
        chapter = sections[earlier].parent or earlier
        if (name, chapter) in cited_chapters and chapter != sections[name].parent:
            cited_chapters.remove((name, chapter))
            cited.add((name, earlier))
    return cited.intersection(pairs)


def _citations(book: Book, prose: Prose) -> Iterator[tuple[str, str]]:
    """Links in running text, and numbers such as "Section 3.2" where the book has just one."""
    numbered = defaultdict(list)
    for section in book.sections:
        numbered[section.number].append(section.id)
    for section in book.sections:
        sentences = prose[section.id]
        for start, end, target in _references(section, numbered):
            position = bisect_right(sentences, start, key=lambda sentence: sentence.start) - 1
            if position >= 0 and _is_in_running_text(sentences[position], start, end):
                yield section.id, target


def _references(section: Section, numbered: dict[str, list[str]]) -> Iterator[tuple[int, int, str]]:
    note_marks = {span.start for span in section.symbols}
    for link in section.links:
        if link.start not in note_marks:
            yield link.start, link.end, link.target
    for match in CITED_BY_NUMBER.finditer(section.text):
        if len(targets := numbered.get(match[1], [])) == 1:
            yield match.start(), match.end(), targets[0]


def _is_in_running_text(sentence: Sentence, start: int, end: int) -> bool:
    if sentence.kind is not BlockKind.PROSE or start >= sentence.end:
        return False
    outside = [
        token
        for token, offset in zip(sentence.tokens, sentence.starts, strict=True)
        if token.islower() and not start <= offset < end
    ]
    return len(outside) >= WORDS_AROUND_LINK or any(
        token.lower() in ("see", "recall", "review") for token in sentence.tokens
    )
