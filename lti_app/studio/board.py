"""A syllabus and its check, arranged as the studio's page and its exports show them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.order.collection import Collection, Part
from analysis.order.duplicates import near_duplicates
from analysis.order.gap_fillers import Mend, mend
from analysis.order.reasons import reasons
from analysis.order.review import Gap, OrderCheck, Tie, check, free_ranges
from analysis.order.syllabus import ABSENT, Reading, Syllabus, reminded_of
from analysis.text.english.phrasing import listed

NAMED = 4
ARCS = 4  # for each reading, beside those that run the wrong way


@dataclass(frozen=True)
class BoardLine:
    reading: Reading
    part: Part
    source: str  # its title
    sections: int
    minutes: float
    reason: str
    earliest: int
    latest: int
    rests_on: list[Tie] = field(default_factory=list)
    prepares: list[Tie] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)  # concepts
    cautions: list[str] = field(default_factory=list)
    reminded_of: list[str] = field(default_factory=list)  # the concepts of its passages

    @property
    def arcs(self) -> str:
        """What arcs.js draws: the place and weight of each reading that this one rests on."""
        return " ".join(f"{tie.teacher}:{tie.weight:.1f}" for tie in self.rests_on)


@dataclass(frozen=True)
class MissingChapter:
    """The gaps whose concepts one chapter teaches."""

    title: str
    line: int | None  # None where the syllabus leaves it out
    concepts: list[str]
    first_user: int


@dataclass(frozen=True)
class Board:
    syllabus: Syllabus
    check: OrderCheck
    lines: list[BoardLine]
    shortfalls: list[MissingChapter]
    foreseen: list[MissingChapter]
    passing: list[str]
    mend: Mend | None
    left_out: list[tuple[Part, float]]  # with its minutes
    week_minutes: dict[int, float]


def some_of(names: Sequence[str], most: int = NAMED) -> str:
    """
    >>> some_of("abcde", 3)
    'a, b, c and 2 more'
    """
    if len(names) <= most + 1:
        return listed(names)
    return listed([*names[:most], f"{len(names) - most} more"])


def _shortfalls(
    collection: Collection, lines: list[BoardLine], gaps: Sequence[Gap]
) -> list[MissingChapter]:
    chapter = {part: key for key in collection.chapters for part in collection.part(key).beneath}
    groups: dict[tuple[str, int | None], list[Gap]] = defaultdict(list)
    for gap in gaps:
        if gap.taught_in is None:
            key = chapter.get(gap.home, collection.parts[gap.home].key)
        else:
            key = lines[gap.taught_in].part.key
        groups[key, gap.taught_in].append(gap)
    return [
        MissingChapter(
            collection.part(key).title,
            line,
            [collection.concepts[gap.concept] for gap in some],
            min(gap.used_in[0] for gap in some),
        )
        for (key, line), some in groups.items()
    ]


def _left_out(collection: Collection, found: OrderCheck) -> list[tuple[Part, float]]:
    """The largest pieces of which the syllabus has nothing."""
    absent = (found.layout.reading == ABSENT).tolist()
    pieces, listed_already = [], set[int]()
    for number, part in enumerate(collection.parts):
        if number not in listed_already and all(absent[below] for below in part.beneath):
            listed_already.update(part.beneath)
            if minutes := sum(collection.parts[below].minutes for below in part.beneath):
                pieces.append((part, minutes))
    return pieces


def _add_cautions(
    collection: Collection, syllabus: Syllabus, found: OrderCheck, lines: list[BoardLine]
) -> None:
    def name(line: int) -> str:
        return f"{line + 1}, “{lines[line].part.title}”"

    for pair in near_duplicates(collection, found.layout):
        what = "text" if pair.same_words else "concepts"
        caution = f"Much the same as {name(pair.first)}: they share {pair.share:.0%} of the {what}."
        lines[pair.second].cautions.append(caution)
    place = {reading.key: line for line, reading in enumerate(syllabus.readings)}
    for first, second in syllabus.before:
        if place[first] > place[second]:
            lines[place[first]].cautions.append(f"Your rule puts it before {name(place[second])}.")


def board_of(collection: Collection, syllabus: Syllabus, known: Sequence[int] = ()) -> Board:
    found = check(collection, syllabus.readings, known)
    lines = [
        BoardLine(
            reading,
            part := collection.part(reading.key),
            collection.sources[part.source],
            len(parts),
            minutes,
            reason,
            *free,
        )
        for reading, parts, minutes, reason, free in zip(
            syllabus.readings,
            found.layout.parts,
            found.layout.minutes,
            reasons(collection, syllabus, found),
            free_ranges(found),
            strict=True,
        )
    ]
    for tie in found.ties:
        user, teacher = lines[tie.user], lines[tie.teacher]
        if len(user.rests_on) < ARCS or tie.teacher > tie.user:
            user.rests_on.append(tie)
        if len(teacher.prepares) < ARCS:
            teacher.prepares.append(tie)
    for gap in found.gaps:
        for line in gap.used_in:
            lines[line].lacks.append(collection.concepts[gap.concept])
    _add_cautions(collection, syllabus, found, lines)
    week_minutes: dict[int, float] = defaultdict(float)
    for each in lines:
        each.reminded_of.extend(collection.names(reminded_of(collection, each.reading)))
        week_minutes[each.reading.week] += each.minutes
    return Board(
        syllabus,
        found,
        lines,
        _shortfalls(collection, lines, found.gaps),
        _shortfalls(collection, lines, found.foreseen),
        collection.names(found.passing),
        mend(collection, syllabus.readings, known) if found.gaps else None,
        _left_out(collection, found),
        dict(week_minutes),
    )
