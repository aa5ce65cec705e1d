"""The book's own summary and objectives for a section, wherever in its chapter they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from analysis.aids.trouble import Trouble, likeness, words_in
from analysis.findings import Passage
from analysis.text.english.aid_cues import LEANS_BACK, OPENS_SUMMARY, SEE_ALSO, SUMS_UP
from analysis.text.english.normal_form import name_stems
from analysis.text.tokens import sentence_bounds, tokenize
from epub_tools.book import Block, BlockKind, Section, SectionKind

MOST_WORDS = 120
MOST_POINTS = 3
MOST_CHARACTERS = 1000  # for formulas, which have few words
LEAST_SHARE = 0.4  # of the best point's fit
LEAST_LIKENESS = 0.1
CLEAR_LEAD = 1.25  # over the next likeliest section, before a shared point is given to one

_ENDED = re.compile(r"[.?!][)”’\"]*$")


@dataclass(frozen=True)
class _Point:
    """Blocks that make sense only together, such as a sentence and its formula."""

    holder: Section
    passage: Passage
    heading: str
    is_list: bool = False

    @property
    def text(self) -> str:
        return words_in(self.holder, self.passage)


def summary_of(trouble: Trouble) -> tuple[Passage, ...]:
    """Failing a summary, a paragraph of the section that says that it sums up."""
    return _chosen(trouble, _about(trouble, BlockKind.SUMMARY) or _summings_up(trouble.section))


def objectives_of(trouble: Trouble) -> tuple[Passage, ...]:
    return _chosen(trouble, _about(trouble, BlockKind.OBJECTIVES))


def _chosen(trouble: Trouble, about: list[_Point]) -> tuple[Passage, ...]:
    """The points that best fit the hard passages, in the book's order."""
    if not about or trouble.is_near_badge(about[0].passage):
        return ()
    points = [point for point in map(_shortened, about) if not trouble.shows(point.text)]
    fits = dict(zip(points, trouble.fit([point.text for point in points]), strict=True))
    chosen: list[_Point] = []
    for point in sorted(points, key=lambda point: -fits[point]):
        text = " ".join(taken.text for taken in (*chosen, point))
        is_short = len(text.split()) <= MOST_WORDS and len(text) <= MOST_CHARACTERS
        is_apt = fits[point] >= LEAST_SHARE * max(fits.values())
        if is_short and is_apt and len(chosen) < MOST_POINTS:
            chosen.append(point)
    return tuple(point.passage for point in points if point in chosen)


def _about(trouble: Trouble, kind: BlockKind) -> list[_Point]:
    """A section's own points, or else its share of those that the whole chapter has."""
    held = {part.id: points for part in trouble.chapter if (points := list(_points(part, kind)))}
    teaching = [part for part in trouble.chapter if part is trouble.section or _teaches(part)]
    may_close_chapter = len(held) == 1 and len(teaching) > 1 and teaching[-1] is trouble.section
    if trouble.section.id in held and not may_close_chapter:
        return held[trouble.section.id]
    titles = [_title_words(part.title) for part in teaching]
    shared = [
        point
        for points in held.values()
        for point in points
        if len(held) == 1 or point.holder not in teaching
        if _title_words(point.text) not in titles  # a list of the chapter's contents
    ]
    if not shared:
        return []
    here = teaching.index(trouble.section)
    rows = likeness([point.text for point in shared], [_prose(part) for part in teaching])

    def is_ours(point: _Point, row: list[float]) -> bool:
        heading = _title_words(point.heading)
        if heading in titles and heading != _title_words(point.holder.title):
            return heading == titles[here]
        rival = max((*row[:here], *row[here + 1 :]), default=0)
        return row[here] >= max(LEAST_LIKENESS, CLEAR_LEAD * rival)

    return [point for point, row in zip(shared, rows, strict=True) if is_ours(point, row)]


def _summings_up(section: Section) -> list[_Point]:
    return [
        _Point(section, Passage(section.id, block.start, block.end), "")
        for block in section.blocks
        if block.kind is BlockKind.PROSE and SUMS_UP.match(words_in(section, block))
    ]


def _teaches(section: Section) -> bool:
    return section.kind is SectionKind.BODY and bool(_prose(section))


def _prose(section: Section) -> str:
    taught = (block for block in section.blocks if block.kind is BlockKind.PROSE or block.worked)
    return " ".join(words_in(section, block) for block in taught)


def _title_words(title: str) -> list[str]:
    return [stem for stem in name_stems(title) if stem.isalpha()]


def _points(section: Section, kind: BlockKind) -> Iterator[_Point]:
    for heading, run in _runs(section, kind):
        groups = _grouped(section, run) if kind is BlockKind.SUMMARY else [[block] for block in run]
        for group in groups:
            passage = Passage(section.id, group[0].start, group[-1].end)
            point = _Point(section, passage, heading, is_list=group[-1].depth > group[0].depth)
            is_whole = not point.text.endswith((":", ",")) and len(point.text.split()) > 3
            if is_whole and group[0].kind is kind and not LEANS_BACK.match(point.text):
                yield point


def _runs(section: Section, kind: BlockKind) -> Iterator[tuple[str, list[Block]]]:
    """Each unbroken run of such blocks and their formulas, with the heading above it."""
    heading = ""
    run: list[Block] = []
    for block in section.blocks:
        if block.kind is kind or (run and block.kind is BlockKind.FORMULA):
            run.append(block)
            continue
        if run:
            yield heading, run
        run = []
        heading = words_in(section, block) if block.kind is BlockKind.HEADING else heading
    if run:
        yield heading, run


def _grouped(section: Section, run: list[Block]) -> list[list[Block]]:
    """A list stays with the item or the words that it belongs to: one step alone is nonsense."""
    groups: list[list[Block]] = []
    for block in run:
        text = words_in(section, block)
        head = groups[-1][0] if groups else block
        goes_on = block.kind is BlockKind.FORMULA or text[0].islower() or LEANS_BACK.match(text)
        opens_list = head.depth or not words_in(section, head).endswith(".")
        if groups and (goes_on or (opens_list and block.depth > head.depth)):
            groups[-1].append(block)
        elif not OPENS_SUMMARY.search(text):
            groups.append([block])
    return groups


def _shortened(point: _Point) -> _Point:
    """A long point stops at the end of a sentence, and none ends with "See Figure 2"."""
    start, end, text = point.passage.start, point.passage.end, point.holder.text
    if pointer := SEE_ALSO.search(text, start, end):
        end = pointer.start()
    if len(text[start:end].split()) > MOST_WORDS and not point.is_list:
        tokens, starts = tokenize(text[start:end], start)
        lasts = (last - 1 for _, last in sentence_bounds(tokens, starts))
        ends = (starts[last] + len(tokens[last]) for last in lasts)
        fitting = (at for at in ends if len(text[start:at].split()) <= MOST_WORDS)
        end = max((at for at in fitting if _ENDED.search(text, start, at)), default=end)
    return replace(point, passage=replace(point.passage, end=end))
