"""The whole book as one strip of bars, each as wide as its section and as tall as its score.

`templates/curation/strip.html` draws it, and `static/curation/strip.css` colours it.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, groupby

from analysis.findings import Findings, Label
from epub_tools.book import Book, Section

LABEL_WORDS = {
    Label.ENRICH: "Needs help",
    Label.EXAMINE: "Worth a look",
    Label.DONT: "Fine as it is",
}
NUMBER_WIDTH = 2.2  # per cent of the strip that a chapter's number needs
LOWEST = 6  # per cent of the strip's height
FLOOR_SHARE = 0.05  # of the book's words, whose sections all get the lowest bar
LEAST_RANGE = 30  # points, so that an even book looks even


@dataclass(frozen=True, slots=True)
class Bar:
    section: Section
    left: float  # per cent, like the width
    width: float
    score: float | None
    label: Label | None
    observed: float | None  # in the class
    scale: tuple[float, float]  # the scores of the lowest bar and the tallest

    def height_of(self, score: float) -> float:
        low, high = self.scale
        return LOWEST + (100 - LOWEST) * max(score - low, 0) / (high - low)

    @property
    def verdict(self) -> str:
        return LABEL_WORDS[self.label] if self.label else "Not scored"


@dataclass(frozen=True, slots=True)
class Chapter:
    section: Section
    bars: list[Bar]
    mark: str  # its number, where there is room


def lay_out_strip(
    book: Book,
    findings: Findings,
    labels: Mapping[str, Label | None] | None = None,
    observed: Mapping[str, float] | None = None,
) -> list[Chapter]:
    """`labels` are a course's own, which overrule those of the findings."""
    total = sum(section.words for section in findings.sections.values())
    bars, left, scale = [], 0.0, _scale(findings, (observed or {}).values())
    for section in book.sections:
        found = findings.sections.get(section.id)
        if found and found.words:
            hardness, width = found.hardness, 100 * found.words / total
            score, label = (hardness.score, hardness.label) if hardness else (None, None)
            label = (labels or {}).get(section.id, label)
            seen = (observed or {}).get(section.id)
            bars.append(Bar(section, left, width, score, label, seen, scale))
            left += width

    heads = _chapter_of_each(book)
    chapters, free = [], 0.0
    for _, group in groupby(bars, key=lambda bar: heads[bar.section.id].id):
        first, *others = group
        head = heads[first.section.id]
        mark = head.number if free <= first.left <= 100 - NUMBER_WIDTH else ""
        if mark:
            free = first.left + NUMBER_WIDTH
        chapters.append(Chapter(head, [first, *others], mark))
    return chapters


def _scale(findings: Findings, observed: Iterable[float]) -> tuple[float, float]:
    """Most of a book's scores lie close together, and from 0 to 100 would all be one height."""
    scored = sorted((s.hardness.score, s.words) for s in findings.sections.values() if s.hardness)
    if not scored:
        return 0, 100
    passed = list(accumulate(words for _, words in scored))
    low, _ = scored[bisect_left(passed, FLOOR_SHARE * passed[-1])]
    return low, max(low + LEAST_RANGE, scored[-1][0], *observed)


def _chapter_of_each(book: Book) -> dict[str, Section]:
    """A section's nearest ancestor with a plain number, else its outermost: parts do not count."""
    heads: dict[str, Section] = {}
    for section in book.sections:
        above = heads.get(section.parent or "")
        heads[section.id] = section if above is None or section.number.isdigit() else above
    return heads
