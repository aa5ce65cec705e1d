"""Whether a book is in English, judged by its words, since metadata is often wrong."""

import re
from collections import Counter

from epub_tools.book import BlockKind, Book

# A fifth or more of any English prose, and next to nothing of other languages.
MARKERS = frozenset(
    """
    the and of to that with for are this it by from which be or not you they has have
    """.split()  # noqa: SIM905
)
LEAST_SHARE = 0.08
TOO_FEW_WORDS = 40
SAMPLED_PARAGRAPHS = 500


def is_english(book: Book) -> bool:
    paragraphs = [
        (section.text, block)
        for section in book.sections
        for block in section.blocks
        if block.kind is BlockKind.PROSE
    ]
    words: Counter[str] = Counter()
    for text, block in paragraphs[:: len(paragraphs) // SAMPLED_PARAGRAPHS + 1]:
        # The limit cuts up scripts that have no spaces.
        words.update(re.findall(r"[^\W\d]{1,15}", text[block.start : block.end].lower()))
    if words.total() < TOO_FEW_WORDS:
        return book.language.lower().partition("-")[0] in ("", "und", "en", "eng")
    return sum(words[marker] for marker in MARKERS) >= LEAST_SHARE * words.total()
