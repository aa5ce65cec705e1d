"""How long a passage takes to read."""

from epub_tools.book import Block, BlockKind

WORDS_PER_MINUTE = 200  # for study, which is slower than reading for pleasure
CHARACTERS_PER_WORD = 6
LEAST_MINUTES = 0.1
SKIPPED = frozenset({BlockKind.EXERCISE, BlockKind.GLOSSARY, BlockKind.INDEX, BlockKind.REFERENCE})


def is_read(block: Block) -> bool:
    """By one who reads its section through."""
    return block.worked or block.kind not in SKIPPED


def minutes_to_read(text: str) -> float:
    return max(LEAST_MINUTES, round(len(text.split()) / WORDS_PER_MINUTE, 1))


def minutes_of_length(characters: int) -> float:
    """For a passage whose text is not at hand."""
    return max(LEAST_MINUTES, round(characters / CHARACTERS_PER_WORD / WORDS_PER_MINUTE, 1))
