"""The rules of grading as the manual states them, sharing no code with the app.

Times are minutes of the term. A task is a section's number, a check's id, or a place for a practice
question, which is a number.
"""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

SECTIONS = ("1.1", "1.2", "1.3")
DAY = 24 * 60


class Scheme(NamedTuple):
    reading: int = 50
    practice: int = 50
    discussion: int = 0
    notes: int = 2
    late: int = 0
    late_days: int = 7
    zeros: bool = True


@dataclass
class Decision:
    # "rule", "due", "schemes" (the course's), "own scheme", a check (its status and key), or a
    # pair: "extension", "excused" or "days" and a student; "hidden" or "disallowed" and an id.
    subject: object
    value: object
    edit_id: int = 0
    undone: bool = False


@dataclass
class Sharing:
    """A time for which a note was shared, and long enough."""

    note: str
    student: str
    section: str
    text: str
    since: float
    until: float = inf


@dataclass
class Ledger:
    sections: tuple  # of the edition that the course reads
    homes: dict | None  # each check's section there; None while it is being analysed
    questions: dict | None  # and each practice question's
    first_rule: str
    sends_zeros: bool
    roll_at: float
    roll: set = field(default_factory=set)
    decisions: list = field(default_factory=list)
    marks: dict = field(default_factory=dict)  # (student, section): minute
    answers: dict = field(default_factory=dict)  # (student, check): [(minute, option)]
    practice: dict = field(default_factory=dict)  # (student, question): [(minute, right)]
    sharings: list = field(default_factory=list)
    places: list = field(default_factory=list)  # the questions that each has held, the latest last
    withheld: set = field(default_factory=set)  # the places that nobody owes
    # What was set from each minute on. A task maps to its section, and to the minute at which it
    # came if staff were not asked about it.
    timeline: list = field(default_factory=lambda: [(-inf, {})])

    def __post_init__(self):
        self.note_what_is_set(-inf)
        del self.timeline[0]

    def setting(self, subject):
        values = [d.value for d in self.decisions if d.subject == subject and not d.undone]
        defaults = {"rule": self.first_rule, "schemes": [(-inf, Scheme())]}
        return values[-1] if values else defaults.get(subject)

    def scheme(self):
        due = self.setting("due")
        held = [scheme for since, scheme in self.setting("schemes") if due is None or since <= due]
        return self.setting("own scheme") or held[-1]

    def ruling(self, check):
        return self.setting(check) or ("practice", "red")

    def counts(self, task):
        if isinstance(task, int):
            return self.setting("rule") == "weighted" and self.scheme().practice > 0
        graded = self.setting("rule") == "checks" and self.ruling(task)[0] == "approved"
        return task in SECTIONS or graded

    def is_hidden(self, question):
        """A check that stands in for a practice question goes by the check's id."""
        return self.setting(("hidden", question)) or self.ruling(question)[0] == "hidden"

    def deadline(self, student):
        due, extension = self.setting("due"), self.setting(("extension", student))
        if due is None:
            return inf
        days = self.setting(("days", student)) or 0
        return max(due + days * DAY, due if extension is None else extension)

    def last_chance(self, student):
        return self.deadline(student) + (self.scheme().late and self.scheme().late_days * DAY)

    def worth(self, student, minute):
        if minute <= self.deadline(student):
            return 1
        return self.scheme().late / 100 if minute <= self.last_chance(student) else 0

    def places_filled(self, before):
        """A new question takes the place of one that has just gone from its section."""
        were = {place: home for place, (home, _) in before.items() if isinstance(place, int)}
        if self.questions is None or not self.counts(0):
            return {
                at: home for at, home in were.items() if not self.is_hidden(self.places[at][-1])
            }
        shown = {q: n for q, n in self.questions.items() if not self.is_hidden(q)}
        new = [q for q in shown if all(q != held[-1] for held in self.places)]
        for place, home in sorted(were.items()):
            held, beside = self.places[place], [q for q in new if shown[q] == home]
            if beside and held[-1] not in shown:
                held.append(max(beside, key=lambda question: question in held))
                new.remove(held[-1])
        self.places += [[question] for question in new]
        return {at: shown[held[-1]] for at, held in enumerate(self.places) if held[-1] in shown}

    def note_what_is_set(self, minute, *, by_staff=True, by_edition=False):
        before = self.timeline[-1][1]
        homes = self.homes
        if homes is None:
            homes = {task: home for task, (home, _) in before.items() if isinstance(task, str)}

        def came(task):
            unasked = not by_staff or (by_edition and isinstance(task, int))
            return before[task][1] if task in before else minute if unasked else -inf

        tasks = {
            task: (section, came(task))
            for task, section in (
                homes | {n: n for n in SECTIONS} | self.places_filled(before)
            ).items()
            if section in self.sections and self.counts(task)
        }
        self.withheld -= tasks.keys()
        self.withheld |= {at for at, held in enumerate(self.places) if self.is_hidden(held[-1])}
        self.timeline.append((minute, tasks))

    def tries(self, student, task):
        """Each as (minute, whether it is right by today's key)."""
        if isinstance(task, int):
            return [tried for held in self.places[task] for tried in self.tries(student, held)]
        if (student, task) in self.practice:
            return self.practice[student, task]
        if (student, task) in self.marks:
            return [(self.marks[student, task], True)]
        answers = self.answers.get((student, task), [])
        return [(minute, option == self.ruling(task)[1]) for minute, option in answers]

    def credit(self, student, task):
        tries = self.tries(student, task)
        by_try = [1] * len(tries) if isinstance(task, int) else (1, 0.5)
        earned = zip(by_try, tries, strict=False)
        return max((by * self.worth(student, at) for by, (at, right) in earned if right), default=0)

    def notes(self, student):
        """The minutes of those that count, the best first."""
        if self.setting("rule") != "weighted" or not self.scheme().discussion:
            return []
        deadline, counted = self.deadline(student), []
        for new in self.sharings:
            refused = self.setting(("hidden", new.note)) or self.setting(("disallowed", new.note))
            stood = new.until > (deadline if new.since <= deadline else self.last_chance(student))
            stood = stood or new.until == inf
            again = any(new.note == old.note or new.text == old.text for old in counted)
            if (new.student, new.section) in ((student, n) for n in SECTIONS):
                counted += [new] * (stood and not refused and not again)
        return [sharing.since for sharing in counted][: self.scheme().notes]

    def share(self, student):
        ever = {task for _, tasks in self.timeline for task in tasks if self.counts(task)}
        notes, scheme = self.notes(student), self.scheme()
        began = min([at for task in ever for at, _ in self.tries(student, task)] + notes + [inf])
        in_time = [tasks for minute, tasks in self.timeline if minute <= self.deadline(student)]
        owed = {task for task, (_, came) in in_time[-1].items() if came <= began} & ever
        owed -= self.withheld
        credit = {task: self.credit(student, task) for task in ever}

        def part(tasks):
            """None where there is nothing to do, and nothing was done."""
            out_of = sum(1 if task in owed else credit[task] for task in tasks)
            return sum(credit[task] for task in tasks) / out_of if out_of else None

        if self.setting("rule") == "all":
            return min(credit[task] for task in ever if task in owed or credit[task])
        if self.setting("rule") != "weighted":
            return part(ever)
        parts = [
            (scheme.reading, part(ever & set(SECTIONS))),
            (scheme.practice, part(ever - set(SECTIONS))),
            (scheme.discussion, sum(self.worth(student, at) for at in notes) / scheme.notes),
        ]
        parts = [(weight, earned) for weight, earned in parts if weight and earned is not None]
        parts = parts or [(1, part(ever & set(SECTIONS)))]
        return sum(weight * earned for weight, earned in parts) / sum(w for w, _ in parts)

    def awaits_roll(self, minute):
        due = self.setting("due")
        zeros = self.sends_zeros and self.scheme().zeros
        return zeros and due is not None and self.roll_at < due < minute

    def take_roll(self, minute, students):
        if self.awaits_roll(minute):
            self.roll, self.roll_at = self.roll | set(students), minute

    def gets_zero(self, student, minute):
        extended = self.setting(("extension", student)) is not None
        expected = student in self.roll or self.awaits_roll(minute) or extended
        missing = minute > self.deadline(student) and not self.share(student)
        excused = self.setting(("excused", student))
        return self.sends_zeros and self.scheme().zeros and expected and missing and not excused
