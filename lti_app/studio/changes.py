"""What a designer can do to a syllabus. Each change gives the new one, and words that say so."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from analysis.order.collection import Collection
from analysis.order.gap_fillers import Mend, mend, mend_with_sections
from analysis.order.suggestions import suggest
from analysis.order.syllabus import Reading, Syllabus, lay_out
from analysis.order.weeks import in_weeks
from epub_tools.book import Book
from lti_app.core.errors import Refusal
from lti_app.core.templating import count_of

MOST_WEEKS = 60

Outcome = tuple[Syllabus, str]


@dataclass(frozen=True)
class Desk:
    """A syllabus, and the form that asks for a change to it."""

    collection: Collection
    books: Mapping[str, Book]
    known: Sequence[int]
    syllabus: Syllabus
    form: Mapping[str, str]

    def line(self, field: str = "key") -> int:
        keys = [reading.key for reading in self.syllabus.readings]
        if self.form.get(field) not in keys:
            raise Refusal("That reading is no longer in the syllabus. Reload the page.", status=409)
        return keys.index(self.form[field])

    def number(self, field: str, least: int, most: int) -> int:
        text = self.form.get(field, "").strip()
        if not (text.isdecimal() and len(text) < 6 and least <= int(text) <= most):
            raise Refusal(f"Give the {field} as a whole number from {least} to {most}.")
        return int(text)

    def title(self, field: str = "key") -> str:
        return f"“{self.collection.part(self.form[field]).title}”"

    def spliced(self, line: int, *new: Reading) -> Syllabus:
        old = self.syllabus.readings
        return replace(self.syllabus, readings=(*old[:line], *new, *old[line + 1 :]))


def move(desk: Desk) -> Outcome:
    readings = list(desk.syllabus.readings)
    reading = readings.pop(desk.line())
    place = desk.number("place", 1, len(readings) + 1) - 1
    week = desk.number("week", 0, MOST_WEEKS) if "week" in desk.form else reading.week
    earliest = readings[place - 1].week if place else 0
    latest = readings[place].week if place < len(readings) else MOST_WEEKS
    week = min(max(week, earliest), latest)
    readings.insert(place, replace(reading, week=week))
    said = f"{desk.title()} is now {place + 1} of {len(readings)}"
    return replace(desk.syllabus, readings=tuple(readings)), said + (
        f", in week {week}." if week else "."
    )


def leave_out(desk: Desk) -> Outcome:
    line, collection = desk.line(), desk.collection
    old = desk.syllabus.readings
    gone = set(lay_out(collection, old).parts[line])
    rest = old[:line] + old[line + 1 :]
    # A chapter would take back a section that loses its own line, so it is split first.
    readings: list[Reading] = []
    for reading, parts in zip(rest, lay_out(collection, rest).parts, strict=True):
        if gone.isdisjoint(parts):
            readings.append(reading)
        else:
            readings += _lines_for(collection, reading, [p for p in parts if p not in gone])
    return replace(desk.syllabus, readings=tuple(readings)), f"{desk.title()} is left out."


def add(desk: Desk) -> Outcome:
    """It goes after whatever stands nearest before it in its own source."""
    collection, readings = desk.collection, list(desk.syllabus.readings)
    key = desk.form.get("key", "")
    if key not in collection.number:
        raise Refusal("That reading is no longer in the course. Reload the page.", status=409)
    readings = [reading for reading in readings if reading.key != key]
    number, source = collection.number[key], collection.part(key).source
    kin = {
        collection.number[reading.key]: line
        for line, reading in enumerate(readings)
        if collection.part(reading.key).source == source
    }
    earlier = [part for part in kin if part < number]
    place = kin[max(earlier)] + 1 if earlier else min(kin.values(), default=len(readings))
    readings.insert(place, Reading(key))
    return replace(desk.syllabus, readings=tuple(readings)), f"{desk.title()} is now {place + 1}."


def _lines_for(collection: Collection, chapter: Reading, parts: list[int]) -> list[Reading]:
    """The fewest lines, short of the chapter's own, that hold just these parts of it."""
    lines: list[Reading] = []
    left = set(parts)
    for number in parts:
        part = collection.parts[number]
        whole = part.key != chapter.key and left.issuperset(part.beneath)
        if number in left and (whole or part.checksum):
            passages = () if lines else chapter.passages
            lines.append(Reading(part.key, whole, chapter.week, passages=passages))
        left -= set(part.beneath) if whole else {number}
    return lines


def split(desk: Desk) -> Outcome:
    line, readings = desk.line(), desk.syllabus.readings
    parts = lay_out(desk.collection, readings).parts[line]
    lines = _lines_for(desk.collection, readings[line], parts)
    return desk.spliced(line, *lines), f"{desk.title()} is now {count_of(len(lines), 'reading')}."


def pin(desk: Desk) -> Outcome:
    line = desk.line()
    old = desk.syllabus.readings[line]
    said = "may move again" if old.pinned else f"will stay at {line + 1} in a suggested order"
    return desk.spliced(line, replace(old, pinned=not old.pinned)), f"{desk.title()} {said}."


def goal(desk: Desk) -> Outcome:
    key, goals = desk.syllabus.readings[desk.line()].key, desk.syllabus.goals
    if key in goals:
        others = tuple(other for other in goals if other != key)
        return replace(desk.syllabus, goals=others), f"{desk.title()} is no longer a goal."
    said = f"{desk.title()} is a goal. A suggested order keeps only what leads up to the goals."
    return replace(desk.syllabus, goals=(*goals, key)), said


def rule(desk: Desk) -> Outcome:
    """Add the rule that one reading comes before another, or take it away."""
    readings, rules = desk.syllabus.readings, desk.syllabus.before
    pair = readings[desk.line()].key, readings[desk.line("later")].key
    if pair in rules:
        others = tuple(other for other in rules if other != pair)
        return replace(desk.syllabus, before=others), "The rule is removed."
    said = f"A suggested order will put {desk.title()} before {desk.title('later')}."
    return replace(desk.syllabus, before=(*rules, pair)), said


def _with_weeks(desk: Desk, readings: Sequence[Reading], weeks: int | None = None) -> Syllabus:
    if weeks is None:
        weeks = max((reading.week for reading in desk.syllabus.readings), default=0)
    return replace(desk.syllabus, readings=in_weeks(desk.collection, readings, weeks))


def weeks(desk: Desk) -> Outcome:
    asked, readings = desk.number("weeks", 0, MOST_WEEKS), desk.syllabus.readings
    if asked > len(readings):
        raise Refusal(
            f"{count_of(len(readings), 'reading')} cannot fill {count_of(asked, 'week')}. "
            "Split some chapters into their sections first."
        )
    said = f"Split into {count_of(asked, 'week')}." if asked else "The weeks are removed."
    return _with_weeks(desk, readings, asked), said


def suggested(desk: Desk) -> Outcome:
    readings = suggest(desk.collection, desk.books, desk.syllabus, known=desk.known)
    dropped = len(desk.syllabus.readings) - len(readings)
    said = f" It leaves out {count_of(dropped, 'reading')} that no goal needs." if dropped else ""
    return _with_weeks(desk, readings), f"This is the suggested order.{said}"


def mended(desk: Desk) -> Outcome:
    return _with_mend(desk, mend(desk.collection, desk.syllabus.readings, desk.known))


def mended_with_sections(desk: Desk) -> Outcome:
    return _with_mend(desk, mend_with_sections(desk.collection, desk.syllabus.readings, desk.known))


def _with_mend(desk: Desk, found: Mend) -> Outcome:
    done = (
        ("Added", "passage", found.passages),
        ("Added", "section", found.added),
        ("Moved up", "section", found.moved),
    )
    lines = (f"{verb} {count_of(len(some), noun)}." for verb, noun, some in done if some)
    said = " ".join(lines) or "There is no gap to mend."
    return replace(desk.syllabus, readings=found.readings), said


CHANGES: dict[str, Callable[[Desk], Outcome]] = {
    "move": move,
    "leave-out": leave_out,
    "add": add,
    "split": split,
    "pin": pin,
    "goal": goal,
    "rule": rule,
    "weeks": weeks,
    "suggest": suggested,
    "mend": mended,
    "mend-with-sections": mended_with_sections,
}
