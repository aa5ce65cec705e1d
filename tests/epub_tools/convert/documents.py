"""Small documents, made in memory, and what a reader sees of them."""

import io

from epub_tools.clean.sanitiser import page_tree
from epub_tools.convert.files import as_epub
from epub_tools.markup.linear_form import formula_pieces, in_line
from epub_tools.read import read_book


def read(name, content):
    content = content.encode() if isinstance(content, str) else content
    return read_book(io.BytesIO(as_epub(name, content)))


def tree(book):
    return page_tree("".join(section.html for section in book.sections))


def words(book):
    return " ".join(
        " ".join(s.text[b.start : b.end] for s in book.sections for b in s.blocks).split()
    )


def texts(book, *tags):
    return ["".join(element.itertext()).strip() for element in tree(book).iter(*tags)]


def formulas(book):
    """In their linear form, without spaces."""
    return ["".join(in_line(formula_pieces(math)).split()) for math in tree(book).iter("math")]


def messages(book):
    return {warning.code: warning.message for warning in book.warnings}
