"""The rules of grading as the manual states them, sharing no code with the app.

Times are minutes of the term. A task is a section's number or a check's id.
"""

from dataclasses import dataclass, field
from math import inf

SECTIONS = ("1.1", "1.2", "1.3")
DEFAULTS = {"rule": "checks", "due": None}


@dataclass
class Decision:
    subject: str  # "rule", "due", a student (their extension) or a check (its status and key)
    value: object
    edit_id: int = 0
    undone: bool = False


@dataclass
class Ledger:
    sections: tuple  # of the edition that the course reads
    homes: dict | None  # each check's section there; None while it is being analysed
    decisions: list = field(default_factory=list)
    marks: dict = field(default_factory=dict)  # (student, section): minute
    answers: dict = field(default_factory=dict)  # (student, check): [(minute, option)]
    # What was set from each minute on. A task maps to its section, and to the minute at which it
    # came if staff were not asked about it.
    timeline: list = field(default_factory=lambda: [(-inf, {n: (n, -inf) for n in SECTIONS})])

    def setting(self, subject):
        values = [d.value for d in self.decisions if d.subject == subject and not d.undone]
        return values[-1] if values else DEFAULTS.get(subject)

    def ruling(self, check):
        return self.setting(check) or ("practice", "red")

    def counts(self, task):
        graded = self.setting("rule") == "checks" and self.ruling(task)[0] == "approved"
        return task in SECTIONS or graded

    def deadline(self, student):
        due, extension = self.setting("due"), self.setting(student)
        return inf if due is None else max(due, due if extension is None else extension)

    def note_what_is_set(self, minute, *, by_staff=True):
        before = self.timeline[-1][1]
        homes = self.homes
        if homes is None:
            homes = {task: section for task, (section, _) in before.items()}
        came = -inf if by_staff else minute
        tasks = {
            task: (section, before[task][1] if task in before else came)
            for task, section in (homes | {n: n for n in SECTIONS}).items()
            if section in self.sections and self.counts(task)
        }
        self.timeline.append((minute, tasks))

    def tries(self, student, task):
        """Each as (minute, whether it is right by today's key)."""
        if (student, task) in self.marks:
            return [(self.marks[student, task], True)]
        answers = self.answers.get((student, task), [])
        return [(minute, option == self.ruling(task)[1]) for minute, option in answers]

    def credit(self, student, task):
        for worth, (minute, right) in zip((1, 0.5), self.tries(student, task), strict=False):
            if right and minute <= self.deadline(student):
                return worth
        return 0

    def share(self, student):
        ever = {task for _, tasks in self.timeline for task in tasks if self.counts(task)}
        began = min((at for task in ever for at, _ in self.tries(student, task)), default=inf)
        in_time = [tasks for minute, tasks in self.timeline if minute <= self.deadline(student)]
        owed = {task for task, (_, came) in in_time[-1].items() if came <= began} & ever
        credit = {task: self.credit(student, task) for task in ever}
        if self.setting("rule") == "all":
            return float(all(credit[task] for task in owed))
        return sum(credit.values()) / (len(owed) + sum(credit[task] for task in ever - owed))
