"""What an activity has asked of students, and when. Plain data in and out.

A task is a section to read or a check to answer. It is set for as long as the activity names it
and the course's books have it. A student owes what was set when their time ran out.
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
    check: str = ""  # a concept's id, or "" for the section itself
    spells: tuple[Spell, ...] = ()

    @property
    def key(self) -> tuple[str, str, str]:
        """A check stays the same task when an edition moves it to another section."""
        return self.reading.book, "" if self.check else self.reading.section, self.check

    @property
    def is_set(self) -> bool:
        return bool(self.spells) and self.spells[-1].until == NO_END


def advance(history: Sequence[Task], set_now: Iterable[Task], opening: Spell) -> tuple[Task, ...]:
    """The history once just these tasks are set. New ones begin with `opening`."""
    tasks, wanted = {task.key: task for task in history}, {task.key: task for task in set_now}
    for key, task in tasks.items():
        if task.is_set and key not in wanted:
            *earlier, last = task.spells
            tasks[key] = replace(task, spells=(*earlier, replace(last, until=opening.since)))
    for key, task in wanted.items():
        known = tasks.get(key, task)
        tasks[key] = replace(task, spells=known.spells + (() if known.is_set else (opening,)))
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
    ends = (spell.until for task in tasks if not task.check for spell in binding(task))
    moment = min(time_up, max(ends, default=time_up))
    return [
        task
        for task in tasks
        if any(spell.since <= moment <= spell.until for spell in binding(task))
    ]
