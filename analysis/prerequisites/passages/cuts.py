"""A section cut into passages that read alone: a paragraph or two, with what they rest on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from epub_tools.book import Block, BlockKind, Section

# In words:
FEWEST = 18  # fewer explain nothing
ENOUGH = 55  # from here a passage ends at the next paragraph that can stand alone
AFTERTHOUGHT = 25  # a paragraph with fewer stays with the one before it
MANY = 260  # beyond this it ends even before a paragraph that carries on
MOST = 420  # and beyond this, even inside a list or a derivation
LONGEST_ITEM = 60
LONGEST_OBJECTIVE = 30
LARGEST_EXHIBIT = 170

_DISPLAYS = (BlockKind.FORMULA, BlockKind.CODE)
_KIND_OF_PIECE = {
    **dict.fromkeys((BlockKind.PROSE, *_DISPLAYS), BlockKind.PROSE),
    **dict.fromkeys((BlockKind.CAPTION, BlockKind.TABLE), BlockKind.CAPTION),
    BlockKind.HEADING: BlockKind.HEADING,
}
_OBJECTIVES = re.compile(
    r"(?i)(?:by|at) the end of this \w+, you|after \w+ing this \w+, you|learning (?:objec|outco)"
)
_PART_OF_AN_EXAMPLE = re.compile(r"(?i)(?:solutions?|strategy|answer|analysis|discussion)\b")
_LABEL = re.compile(r"Example\s[\d.]+")
_PRACTICE = re.compile(
    r"(?i)(?:try it|check your|checkpoint|concepts in practice|your turn|link to learning"
    r"|interactive link|media|be prepared|phet|think it through|collaborative exercise"
    r"|practice makes|for the following exercises|as an exercise|"
    r"write a (?:\w+ ){0,2}(?:program|function)"
    r"|(?:watch|visit|view|access|click on) (?:this|these|additional|the (?:web|univ)\w+)"
    r"|take-home|in your classroom|the student will)\b"
)
_CARRIES_ON = re.compile(
    r"""(?:This|These|That|Those|Such|It(?![ ](?:is|turns|can|may)\b)|Its|They|Their|He|She|His|Her
      |Here|Thus|Therefore|Hence|So|Then|But|And|Or|Yet|However|Instead|Similarly|Likewise|Again
      |Conversely|Also|Both|Notice|Note[ ]that|Substituting|Solving|Finally|Next|Second|Third
      |For[ ](?:example|instance)|In[ ](?:this|that|these|other[ ]words|contrast|addition|either)
      |On[ ]the[ ]other|As[ ](?:a[ ]result|you[ ]can[ ]see)|The[ ](?:above|latter|former|result
      |output|first[ ]line|same|other|previous|preceding|second|last)|Step[ ]\d
      |Now|Whichever|Look[ ]again|Do[ ]you[ ]see|The[ ]only
      |As[ ](?:with|before)|If[ ]we|Let[’']s[ ](?:try|look[ ]at)[ ]another
      |A[ ]similar|Similar|As[ ]another|Another[ ]example|An[ ]alternative|In[ ]like[ ]manner
      |We[ ]have[ ]here|More[ ](?:formally|precisely|generally)|Unfortunately|Nevertheless
      |Moreover|Furthermore|Otherwise|The[ ](?:third|fourth))\b
    |\(?(?:[2-9]|[b-h])\)
    |(?:\S+[ ]){1,5}(?:this|these|above|however|therefore|thus)\b(?![ ](?:chapter|section|book))""",
    re.VERBOSE,
)
_SHOWS = re.compile(r"(?i)\[link\]|\b(?:fig(?:ures?|\.)|tables?|diagram|graph|below|following)\b")
_ENDS = re.compile(r"[.?!][\s”’\")\]\d]*$")


@dataclass(frozen=True, slots=True)
class Cut:
    """The blocks of a section from `first` to before `last`."""

    first: int
    last: int
    words: int
    heading: int | None  # the nearest above it, other than the section's title
    is_headed: bool  # it stands right under that heading, or under the title


@dataclass(slots=True)
class _Piece:
    """Blocks that are never parted, such as a sentence and the formula that ends it."""

    first: int
    last: int
    words: int
    kind: BlockKind  # a heading, an exhibit, prose, or an exercise for whatever is passed over
    is_display: bool = False  # it opens with a formula or code
    texts: list[str] = field(default_factory=list)


def cut_up(section: Section) -> list[Cut]:
    """In reading order and without overlap. Exercises, summaries and the like are in none."""
    cuts: list[Cut] = []
    held: list[_Piece] = []
    heading, is_headed = None, True
    for piece in (*_pieces(section), _Piece(0, 0, 0, BlockKind.EXERCISE)):
        is_content = piece.kind in (BlockKind.PROSE, BlockKind.CAPTION)
        if held and not (is_content and _belongs(piece, held)):
            cuts += _cut(held, heading, is_headed)
            held, is_headed = [], False
        if piece.kind is BlockKind.HEADING:
            heading, is_headed = piece.first or None, True
        elif piece.kind is BlockKind.PROSE or (is_content and held):
            held.append(piece)
    return cuts


def _belongs(piece: _Piece, held: list[_Piece]) -> bool:
    words = sum(each.words for each in held)
    if piece.kind is BlockKind.CAPTION:
        return piece.words <= LARGEST_EXHIBIT and words + piece.words <= MOST
    if words + piece.words > MANY:
        return False
    told = sum(each.words for each in held if each.kind is BlockKind.PROSE)
    return told < ENOUGH or piece.words < AFTERTHOUGHT or _carries_on(piece)


def _carries_on(piece: _Piece) -> bool:
    return piece.is_display or points_back(piece.texts[0])


def points_back(paragraph: str) -> bool:
    opening = " ".join(paragraph[:120].split())
    return opening[:1].islower() or bool(_CARRIES_ON.match(opening))


def is_finished(paragraph: str) -> bool:
    return bool(_ENDS.search(paragraph[-12:]))


def _cut(held: list[_Piece], heading: int | None, is_headed: bool) -> Iterator[Cut]:
    """A figure or table at its end stays only if the words point to one."""
    prose = [piece for piece in held if piece.kind is BlockKind.PROSE]
    told = " ".join(text for piece in prose for text in piece.texts)
    if held[-1] is not prose[-1] and not (_SHOWS.search(told) or told.endswith(":")):
        held = held[: held.index(prose[-1]) + 1]
    if sum(piece.words for piece in prose) >= FEWEST:
        words = sum(piece.words for piece in held)
        yield Cut(held[0].first, held[-1].last, words, heading, is_headed)


def _pieces(section: Section) -> list[_Piece]:
    pieces: list[_Piece] = []
    last, in_list = _Piece(0, 0, 0, BlockKind.HEADING), False
    for number, (text, kind) in enumerate(_blocks(section)):
        block, words = section.blocks[number], len(text.split())
        joins = kind is last.kind is BlockKind.CAPTION
        if kind is last.kind is BlockKind.PROSE:
            is_item = words <= LONGEST_ITEM and block.kind not in _DISPLAYS
            in_list = is_item and (in_list or last.texts[-1].endswith(":"))
            is_bound = _is_bound(section.blocks[number - 1], last.texts[-1], block, text)
            joins = last.words + words <= (MOST if is_bound else MANY if in_list else 0)
        else:
            in_list = False
        if joins:
            last.last, last.words = number + 1, last.words + words
            last.texts.append(text)
        else:
            last = _Piece(number, number + 1, words, kind, block.kind in _DISPLAYS, [text])
            pieces.append(last)
    return pieces


def _is_bound(before: Block, text_before: str, block: Block, text: str) -> bool:
    """Whether a block goes on with the sentence, or the worked example, of the one before."""
    if block.kind in _DISPLAYS or text[:1].islower() or (block.worked and before.worked):
        return True
    is_unfinished = before.kind not in _DISPLAYS and not is_finished(text_before)
    return is_unfinished or bool(_PART_OF_AN_EXAMPLE.match(text))


def _blocks(section: Section) -> Iterator[tuple[str, BlockKind]]:
    """Each block's text, and the kind of piece that it belongs in."""
    passing: BlockKind | None = None  # over what, where the book does not mark it up
    for block in section.blocks:
        text = section.text[block.start : block.end]
        kind = _KIND_OF_PIECE.get(block.kind, BlockKind.EXERCISE)
        if block.worked or (kind is BlockKind.HEADING and _PART_OF_AN_EXAMPLE.match(text)):
            kind = BlockKind.PROSE
        if _LABEL.fullmatch(text):
            kind = BlockKind.HEADING
        if kind in (BlockKind.PROSE, BlockKind.HEADING) and _PRACTICE.match(text):
            passing = kind
        elif _OBJECTIVES.match(text):
            passing = BlockKind.OBJECTIVES
        elif passing is BlockKind.HEADING and kind is not BlockKind.HEADING:
            passing = BlockKind.PROSE  # the first block under such a heading is the task
        elif passing is BlockKind.OBJECTIVES and kind is BlockKind.PROSE:
            passing = passing if len(text.split()) <= LONGEST_OBJECTIVE else None
        elif block.kind is BlockKind.HEADING or (
            block.kind is BlockKind.PROSE and not block.depth and text[:1].isupper()
        ):
            passing = None  # a task's lists and data are part of it
        yield text, BlockKind.EXERCISE if passing else kind
