"""Small books, made from their paragraphs."""

from html import escape

from epub_tools.book import Block, BlockKind, Book, Section


def book_of(language="en", **texts):
    """Each keyword is a section's id, and each line of its text a paragraph."""
    sections = []
    for name, text in texts.items():
        blocks, start = [], 0
        for line in text.split("\n"):
            blocks.append(Block(BlockKind.PROSE, start, start + len(line)))
            start += len(line) + 1
        html = f"<p>{escape(text)}</p>"
        sections.append(Section(name, f"{name}.xhtml", name, text, html, blocks=tuple(blocks)))
    return Book("A book", tuple(sections), language=language)
