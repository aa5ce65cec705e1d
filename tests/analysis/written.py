"""Small books written in the tests. A paragraph may hold *terms*, _emphasis_ and $symbols$."""

import re

from analysis.concepts.extraction import find_concepts
from analysis.text.prose import read_prose
from epub_tools.book import Block, BlockKind, Book, Section, Span


def section(name, *paragraphs, **fields):
    """`name` is the heading too. A paragraph is prose, unless it is a pair of kind and text."""
    text, blocks, spans = "", [], {"*": [], "_": [], "$": []}
    for paragraph in ((BlockKind.HEADING, name.title()), *paragraphs):
        kind, source = paragraph if isinstance(paragraph, tuple) else (BlockKind.PROSE, paragraph)
        start = len(text)
        for plain, mark, marked in re.findall(r"([^*_$]+)|([*_$])(.*?)\2", source):
            if mark:
                spans[mark].append(Span(len(text), len(text) + len(marked)))
            text += plain + marked
        blocks.append(Block(kind, start, len(text)))
        text += "\n"
    terms, emphasis, symbols = map(tuple, spans.values())
    return Section(
        name, f"{name}.xhtml", name.title(), text,
        blocks=tuple(blocks), terms=terms, emphasis=emphasis, symbols=symbols, **fields,
    )  # fmt: skip


def book(*sections, **fields):
    return Book("A Test", sections, **fields)


def read_section(written):
    return read_prose(book(written))[written.id]


def index_of(*sections, **fields):
    written = book(*sections, **fields)
    return find_concepts(written, read_prose(written))
