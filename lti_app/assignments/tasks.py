"""What an activity has asked of students, and when. Plain data in and out.

A task is a section to read, a practice question or an approved check. It is set for as long as the
activity names it and the course's books have it. A student owes what was set when their time
ran out.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

ALWAYS = datetime(1970, 1, 1, tzinfo=UTC)
NO_END = datetime(9999, 1, 1, tzinfo=UTC)


class AssignedSection(NamedTuple):
    book: str
    section: str


@dataclass(frozen=True)
class Spell:
    """A time for which a task was set."""

    since: datetime
    until: datetime = NO_END
    # False where no staff were there to be told what it costs, as when an analysis ends.
    knowingly: bool = True


@dataclass(frozen=True)
class Task:
    reading: AssignedSection
    check: str = ""  # a concept's id
    spells: tuple[Spell, ...] = ()
    question: str = ""  # a practice question's id
    earlier: tuple[str, ...] = ()  # the questions whose place it took, and whose credit it keeps
    withheld: bool = False  # it was taken back as a question, so nobody owes it, past or present

    @property
    def is_section(self) -> bool:
        return not (self.check or self.question)

    @property
    def questions(self) -> tuple[str, ...]:
        """The ids of the practice questions by which it can be earned."""
        return (*self.earlier, self.question) if self.question else ()

    @property
    def key(self) -> tuple[str, str, str, str]:
        """A question stays the same task when an edition moves it to another section."""
        section = self.reading.section if self.is_section else ""
        return self.reading.book, section, self.check, self.question

    @property
    def is_set(self) -> bool:
        return bool(self.spells) and self.spells[-1].until == NO_END

    def was_set_at(self, moment: datetime) -> bool:
        return any(spell.since <= moment <= spell.until for spell in self.spells)


def substitute(history: Sequence[Task], set_now: Sequence[Task]) -> list[Task]:
    """Where one change swaps a section's question for another, it is the same task.

    So the swap moves no grade, up or down.
    """
    known, wanted = {task.key for task in history}, {task.key for task in set_now}
    new = [task for task in set_now if task.question and task.key not in known]

    def successor(task: Task) -> Task:
        gone = task.question and task.is_set and task.key not in wanted
        if not (beside := [other for other in new if gone and other.reading == task.reading]):
            return task
        chosen = next((other for other in beside if other.question in task.earlier), beside[0])
        new.remove(chosen)
        earlier = tuple(key for key in task.questions if key != chosen.question)
        return replace(task, question=chosen.question, earlier=earlier)

    return [successor(task) for task in history]


def advance(
    history: Sequence[Task], set_now: Iterable[Task], opening: Spell, unasked: Collection[str] = ()
) -> tuple[Task, ...]:
    """The history once just these tasks are set. New ones begin with `opening`.

    Staff did not ask for the practice questions that are new in the `unasked` books.
    """
    tasks, wanted = {task.key: task for task in history}, {task.key: task for task in set_now}
    for key, task in tasks.items():
        if task.is_set and key not in wanted:
            *earlier, last = task.spells
            tasks[key] = replace(task, spells=(*earlier, replace(last, until=opening.since)))
    for key, task in wanted.items():
        known = tasks.get(key, task)
        by_itself = task.question and task.reading.book in unasked
        spell = replace(opening, knowingly=False) if by_itself else opening
        spells = known.spells + (() if known.is_set else (spell,))
        tasks[key] = replace(known, reading=task.reading, spells=spells, withheld=False)
    return tuple(tasks.values())


def owed(tasks: Collection[Task], started: datetime, time_up: datetime) -> list[Task]:
    """What a student who began at `started`, and whose time ends at `time_up`, is held to."""

    def binding(task: Task) -> list[Spell]:
        return [
            spell
            for spell in task.spells
            if spell.since <= time_up and (spell.knowingly or spell.since <= started)
        ]

    # Time also stops when the last section goes, or removing a book would finish everyone's work.
    ends = (spell.until for task in tasks if task.is_section for spell in binding(task))
    moment = min(time_up, max(ends, default=time_up))
    return [
        task
        for task in tasks
        if not task.withheld
        and any(spell.since <= moment <= spell.until for spell in binding(task))
    ]
