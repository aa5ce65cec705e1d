"""A syllabus as CSV or JSON, and CSV back to a syllabus."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from analysis.course.several_books import split_key
from analysis.order.collection import Collection, Part
from analysis.order.syllabus import Reading
from epub_tools.sections.titles import label_of, split_number
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import SheetRow, read_table, write_table
from lti_app.studio.board import Board
from lti_app.studio.changes import MOST_WEEKS

OWN_PAGE = "first page only"
LABELS = ("chapter", "chap", "ch", "section", "sect", "sec")
_WEEK = re.compile(r"(?:week|wk|w)?\.?\s*(\d{1,3})(?:[.,]0+)?", re.IGNORECASE)


def as_csv(board: Board) -> bytes:
    return write_table(
        ["Week", "Title", "Source", "Extent", "Minutes", "Reason", "ID", "Passages"],
        (
            [
                line.reading.week or "",
                line.part.title,
                line.source,
                "whole" if line.reading.whole or len(line.part.beneath) == 1 else OWN_PAGE,
                round(line.minutes),
                line.reason,
                line.part.key,
                "; ".join(line.reminded_of),
            ]
            for line in board.lines
        ),
    )


def as_data(collection: Collection, board: Board) -> dict[str, Any]:
    """Places count from 1."""
    return {
        "order": [
            {
                "title": line.part.title,
                "source": line.source,
                "section": line.part.section,
                "week": line.reading.week or None,
                "minutes": round(line.minutes, 1),
                "reason": line.reason,
                "free_to_move": [line.earliest + 1, line.latest + 1],
                "passages": line.reminded_of,
                "cautions": line.cautions,
            }
            for line in board.lines
        ],
        "burden": round(board.check.burden, 1),
        "own_burden": round(board.check.own_burden, 1) if collection.has_book else None,
        "gaps": [
            {
                "concept": collection.concepts[gap.concept],
                "home": collection.parts[gap.home].title,
                "taught_at": None if gap.taught_in is None else gap.taught_in + 1,
                "used_at": [line + 1 for line in gap.used_in],
            }
            for gap in board.check.gaps
        ],
        "in_passing": board.passing,
        "mend": [
            {"title": part.title, "section": part.section, "minutes": part.minutes}
            for part in (collection.parts[n] for n in (board.mend.added if board.mend else ()))
        ],
        "mend_passages": [
            {
                "concept": collection.concepts[collection.explained[passage.key]],
                "title": collection.parts[passage.part].title,
                "section": collection.parts[passage.part].section,
                "minutes": passage.minutes,
            }
            for passage in (board.mend.passages if board.mend else ())
        ],
    }


def plain(text: str) -> str:
    """Without the case, spacing and punctuation that typing changes; "1.12" is not "11.2"."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("&", " and ")
    return " ".join(re.findall(r"(?:[1-9]\d*|0(?!\d))(?:\.\d+)*|[^\W\d_]+|[+#]", text))


def names_of(part: Part) -> list[str]:
    """Its full title, then what a person might type instead: its number, its words, or both."""
    words, label = split_number(part.title)[1], label_of(part.title)
    labels = ("", label) if label in ("part", "book") else ("", label, *LABELS)
    numbers = [f"{word} {part.number}" for word in labels if part.number]
    both = [name for number in numbers for name in (f"{number} {words}", f"{words} {number}")]
    return [plain(name) for name in (part.title, words, *numbers, *both)]


def _part_in(row: SheetRow, named: list[Part], collection: Collection) -> Part:
    title, source, key = row.cells["title"], plain(row.cells["source"]), row.cells["id"]
    if source:
        named = [p for p in named if plain(collection.sources[p.source]) == source]
    if not named:
        where = f"“{row.cells['source']}”" if source else "this course's sources"
        raise Refusal(
            f"Line {row.line}: there is no “{title}” in {where}. "
            "Use the title as the studio shows it, or upload its source first."
        )
    if re.fullmatch(r"\d+\.\d", title) and any(
        part.number == f"{title}0" for part in collection.parts
    ):
        raise Refusal(
            f"Line {row.line}: a spreadsheet saves both {title} and {title}0 as “{title}”. "
            "Give the section's title too."
        )
    # In another course the same file has another id, but its sections keep theirs.
    named = (
        [part for part in named if part.key == key]
        or [part for part in named if part.section == split_key(key)[1]]
        or [part for part in named if plain(part.title) == plain(title)]
        or named
    )
    if len(named) > 1:
        raise Refusal(
            f"Line {row.line}: {len(named)} readings are called “{title}”. "
            "Give its number too, or its source in a column headed “Source”."
        )
    return named[0]


def _week_in(row: SheetRow, above: int) -> int:
    """A blank cell goes with the week above it, as in a sheet with merged cells."""
    if not (cell := row.cells["week"]):
        return above
    if (match := _WEEK.fullmatch(cell)) and 1 <= int(match[1]) <= MOST_WEEKS:
        return int(match[1])
    raise Refusal(f"Line {row.line}: “{cell}” is not a week. Use a number from 1 to {MOST_WEEKS}.")


def _passages_in(row: SheetRow, explained: dict[str, str]) -> tuple[str, ...]:
    names = [name.strip() for name in row.cells["passages"].split(";") if plain(name)]
    for name in names:
        if plain(name) not in explained:
            raise Refusal(
                f"Line {row.line} asks for a passage on “{name}”, which no source explains. "
                "Correct it or delete it; a semicolon parts two concepts."
            )
    return tuple(explained[plain(name)] for name in names)


def _by_name(collection: Collection, passages: Iterable[str]) -> dict[str, str]:
    return {plain(collection.concepts[collection.explained[key]]): key for key in passages}


def _reading_in(
    row: SheetRow,
    part: Part,
    week: int,
    was: Reading,
    collection: Collection,
    explained: dict[str, str],
) -> Reading:
    """What a table cannot say stays as it `was`: a pin, or which book explains a concept."""
    own = _by_name(collection, (key for key in was.passages if key in collection.explained))
    whole = plain(row.cells["extent"]) != OWN_PAGE if len(part.beneath) > 1 else was.whole
    return Reading(part.key, whole, week, was.pinned, _passages_in(row, explained | own))


def read_csv(
    content: bytes, collection: Collection, draft: Sequence[Reading] = ()
) -> tuple[Reading, ...]:
    """The readings in order of week, and within a week in the order of the rows."""
    rows = read_table(
        content,
        required={"title": ["reading", "readings", "chapter", "section"]},
        optional={"week": [], "source": ["book"], "extent": [], "id": [], "passages": []},
    )
    parts = defaultdict(list)
    for part in collection.parts:
        for name in set(names_of(part)):
            parts[name].append(part)
    explained = _by_name(collection, collection.explained)
    drafted = {reading.key: reading for reading in draft}
    readings, lines, week = [], dict[str, int](), 0
    for row in rows:
        week = _week_in(row, week)
        if not row.cells["title"]:
            if row.cells["source"] or row.cells["id"]:
                raise Refusal(f"Line {row.line} has no title. Add it, or delete the row.")
            continue  # a week's heading, or a week without reading
        part = _part_in(row, parts[plain(row.cells["title"])], collection)
        if lines.setdefault(part.key, row.line) != row.line:
            raise Refusal(
                f"Lines {lines[part.key]} and {row.line} both list “{part.title}”. "
                "Keep one of them."
            )
        was = drafted.get(part.key, Reading(part.key))
        readings.append(_reading_in(row, part, week, was, collection, explained))
    if not readings:
        raise Refusal("The table lists no readings. Put one title on each row, under “Title”.")
    return tuple(sorted(readings, key=lambda reading: reading.week))
