"""The paragraph or two that explain a concept, with the formulas and code that they rest on."""

from bisect import bisect_right
from collections.abc import Iterator

from analysis.findings import Passage
from analysis.text.english import quotability
from epub_tools.book import Block, BlockKind, Section

SHORT = 45  # words; a paragraph with fewer seldom explains a thing by itself
LONGEST = 2400  # characters, beyond which a passage gains no further block
MOST_ITEMS = 8

_DISPLAYS = (BlockKind.FORMULA, BlockKind.CODE)


def passage_around(section: Section, offset: int) -> Passage:
    """The passage for a term that is brought in at this offset."""
    blocks = section.blocks
    if not blocks:
        return Passage(section.id, 0, len(section.text))
    own = max(bisect_right(blocks, offset, key=lambda block: block.start) - 1, 0)
    first = last = own
    for number in _after(section, own):
        if blocks[number].end - blocks[own].start > LONGEST and number > own + 1:
            break
        last = number
    for number in _before(section, own, offset):
        if blocks[last].end - blocks[number].start > LONGEST:
            break
        first = number
    return Passage(section.id, blocks[first].start, blocks[last].end)


def _before(section: Section, own: int, offset: int) -> Iterator[int]:
    """The blocks that it cannot be read without, going backwards."""
    blocks = section.blocks
    lead = quotability.tidy(section.text[blocks[own].start : offset])
    opening = _words(section, blocks[own])
    leans = not lead and quotability.carries_on(opening)
    if blocks[own].kind is BlockKind.PROSE and (leans or opening[:1].islower()):
        for number in range(own - 1, -1, -1):
            if blocks[number].kind in (*_DISPLAYS, BlockKind.PROSE):
                yield number
            words = _words(section, blocks[number])
            goes_on = blocks[number].kind is BlockKind.PROSE and words[:1].islower()
            if not (goes_on or blocks[number].kind in _DISPLAYS):
                return


def _after(section: Section, own: int) -> Iterator[int]:
    """Its displays, the rest of a sentence that they break, its list, and a second paragraph."""
    blocks = section.blocks
    words = _words(section, blocks[own])
    heading = blocks[own].kind is BlockKind.HEADING
    told, spare = (0, 2) if heading else (len(words.split()), 1)
    items = MOST_ITEMS * words.endswith(":")
    kind = BlockKind.PROSE if heading else blocks[own].kind
    shown = False
    for number in range(own + 1, len(blocks)):
        block, words = blocks[number], _words(section, blocks[number])
        if block.kind in _DISPLAYS:
            shown, items = True, 0
        elif block.kind is not kind or kind is BlockKind.GLOSSARY and not spare:
            if told:
                return
            continue  # a figure or the objectives may stand between a heading and its text
        elif items and len(words.split()) < SHORT:
            items -= 1
        elif not words[:1].islower() or kind is BlockKind.GLOSSARY:
            leads_on = number + 1 < len(blocks) and blocks[number + 1].kind in _DISPLAYS
            if not spare or not (told < SHORT or (leads_on and not shown)):
                return
            spare, items = spare - 1, 0
        told += len(words.split())
        yield number


def _words(section: Section, block: Block) -> str:
    return section.text[block.start : block.end].strip()
