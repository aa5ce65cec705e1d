"""How long a passage takes to read, and whether it repays that."""

from collections.abc import Callable
from typing import Any

from analysis.findings import Passage
from epub_tools.book import Block, BlockKind, Section

WORDS_PER_MINUTE = 200  # for study, which is slower than reading for pleasure
CHARACTERS_PER_WORD = 6
LEAST_MINUTES = 0.1
PASSAGE_RISK = 32.0  # the minutes lost by reading a section without a passage of weight 1
PASSAGE_INTERRUPTION = 0.5  # the minutes that a passage costs beyond its length
MOST_OF_A_SECTION = 0.7  # of its minutes; where passages take less, it never replaces them
WIDEST_GAP = 60  # characters between two passages that are read as one: a heading at most
SKIPPED = frozenset({BlockKind.EXERCISE, BlockKind.GLOSSARY, BlockKind.INDEX, BlockKind.REFERENCE})


def is_read(block: Block) -> bool:
    """By one who reads its section through."""
    return block.worked or block.kind not in SKIPPED


def words_in(section: Section, counts: Callable[[Block], bool]) -> int:
    blocks = filter(counts, section.blocks)
    return sum(len(section.text[block.start : block.end].split()) for block in blocks)


def minutes_in(section: Section) -> float:
    return round(words_in(section, is_read) / WORDS_PER_MINUTE, 1)


def minutes_to_read(text: str) -> float:
    return max(LEAST_MINUTES, round(len(text.split()) / WORDS_PER_MINUTE, 1))


def minutes_of_length(characters: int) -> float:
    """For a passage whose text is not at hand."""
    return max(LEAST_MINUTES, round(characters / CHARACTERS_PER_WORD / WORDS_PER_MINUTE, 1))


def is_worth_reading(weight: Any, minutes: Any) -> Any:
    """For one passage, or for arrays of them."""
    return PASSAGE_RISK * weight > minutes + PASSAGE_INTERRUPTION


def adjoin(first: Passage, second: Passage) -> bool:
    gap = max(first.start, second.start) - min(first.end, second.end)
    return first.section == second.section and gap <= WIDEST_GAP
