"""Where a chosen passage starts and ends, so that neither end hangs on something left out."""

import re
from itertools import takewhile

from analysis.findings import Passage
from analysis.prerequisites.passages.cuts import FEWEST, Cut, is_finished, points_back
from analysis.text.pace import is_read
from epub_tools.book import Block, BlockKind, Section

LONGEST_LEAD = 1200  # characters taken in before a passage that carries on from them
LONGEST_SEQUEL = 1200  # and after one that promises them
LONGEST_LEAD_IN = 200  # characters; a longer paragraph does more than announce the next
OPENING = 80  # characters

_NAME = re.compile(r"[^\W\d]\w*")
_EXHIBITS = {BlockKind.CODE, BlockKind.FORMULA, BlockKind.CAPTION, BlockKind.TABLE}
_PROMISE = re.compile(
    r"""(?ix)\b(?:the[ ]following|as[ ]follows|below|here[ ](?:is|are)|here[.]$|these[ ]steps
    |leads?[ ](?:us[ ])?to[ ]the
    |(?:this|the[ ]next)[ ](?:figure|table|diagram|visuali[sz]ation)[ ]shows
    |we[ ](?:now[ ])?(?:re)?(?:state|summari[sz]e))"""
)
_ANNOUNCEMENT = re.compile(
    r"""(?ix)\b(?:let[’']s|let[ ]us|we(?:[’']ll|[ ]will|[ ]shall)|now[ ](?:try|you)
    |will[ ]help[ ]you|(?:next|this|first)[ ](?:\w+[ ])?examples?)\b|[?]$"""
)
_SENTENCE_BREAK = re.compile(r"(?<=[.?!]) (?=[A-Z])")


def standing_alone(section: Section, cut: Cut) -> Passage | None:
    """None where what it hangs on is out of reach, or it teaches nothing."""
    first = cut.first if cut.is_headed else _opening(section, cut.first)
    if first is None or (last := _closing(section, first, cut.last - 1)) is None:
        return None
    start, end = section.blocks[first].start, section.blocks[last].end
    return Passage(section.id, start, end) if _teaches(section.text[start:end]) else None


def _teaches(text: str) -> bool:
    """Rather than only say what is to come."""
    sentences = _SENTENCE_BREAK.split(" ".join(text.split()))
    told = [sentence for sentence in sentences if not _ANNOUNCEMENT.search(sentence)]
    return len(" ".join(told).split()) >= max(FEWEST, len(text.split()) / 2)


def _opening(section: Section, first: int) -> int | None:
    """Back to a paragraph that needs none before it, or to a heading."""
    blocks, reach = section.blocks, section.blocks[first].start - LONGEST_LEAD
    for number in range(first, -1, -1):
        block = blocks[number]
        if block.start < reach or not is_read(block):
            return None
        if block.kind is BlockKind.HEADING:
            return number + 1
        is_paragraph = block.kind is BlockKind.PROSE and not _goes_on_a_list(section, number)
        leans_back = points_back(_words(section, block)) or _explains_a_listing(section, number)
        if is_paragraph and not leans_back:
            return number
    return 0


def _explains_a_listing(section: Section, number: int) -> bool:
    """Whether a paragraph opens with a name from the code just above it."""
    if not number or (listing := section.blocks[number - 1]).kind is not BlockKind.CODE:
        return False
    block, shown = section.blocks[number], set(_NAME.findall(_words(section, listing)))
    opening = range(block.start, min(block.end, block.start + OPENING))
    quoted = (section.text[s.start : s.end] for s in section.symbols if s.start in opening)
    return any(shown.intersection(_NAME.findall(code)) for code in quoted)


def _closing(section: Section, first: int, last: int) -> int | None:
    """On to what the last words promise. A lead-in to anything else is dropped."""
    blocks = section.blocks
    for number in range(last, first - 1, -1):
        block, words = blocks[number], _words(section, blocks[number])
        if block.kind in _EXHIBITS:
            return number
        ending = words if len(words) <= LONGEST_LEAD_IN else _SENTENCE_BREAK.split(words)[-1]
        is_open = words.endswith(":") or not (block.depth or block.worked or is_finished(words))
        promises = is_open or bool(_PROMISE.search(ending))
        # Once a later block is dropped, what this one promises is gone too.
        if number == last and (promises or _goes_on_a_list(section, number + 1)):
            if sequel := _sequel(section, number, is_open):
                return sequel
            if is_open and len(words) > LONGEST_LEAD_IN and not words.endswith(":"):
                return number  # a paragraph that ends in a formula often has no full stop
        leads_in = not block.depth and (promises or _ANNOUNCEMENT.search(ending))
        if not (is_open or (leads_in and len(words) <= LONGEST_LEAD_IN)):
            return number
    return None


def _sequel(section: Section, last: int, is_open: bool) -> int | None:
    """The last block of the list or exhibits that come next, which may be in a titled box."""
    blocks = section.blocks
    after = range(last + 1, len(blocks))
    is_boxed = bool(after) and blocks[after[0]].kind is BlockKind.HEADING
    after = after[is_boxed:]
    shown = list(takewhile(lambda number: _is_shown(blocks[number]), after))
    if is_open and not shown and not is_boxed:
        shown = [
            n for n in after[:1] if is_read(blocks[n]) and is_finished(_words(section, blocks[n]))
        ]
    is_near = shown and blocks[shown[-1]].end - blocks[last].end <= LONGEST_SEQUEL
    return shown[-1] if is_near else None


def _is_shown(block: Block) -> bool:
    return block.kind in _EXHIBITS or (block.kind is BlockKind.PROSE and block.depth > 0)


def _goes_on_a_list(section: Section, number: int) -> bool:
    """Whether the block is an item after another, or after the words that bring its list in."""
    blocks = section.blocks
    if not 0 < number < len(blocks) or not blocks[number].depth:
        return False
    return blocks[number - 1].depth > 0 or _words(section, blocks[number - 1]).endswith(":")


def _words(section: Section, block: Block) -> str:
    return " ".join(section.text[block.start : block.end].split())
