"""The three things most worth doing before the next class: those that help the most students."""

from collections.abc import Iterator
from dataclasses import dataclass

from lti_app.classroom.report import Report
from lti_app.core.templating import count_of

MOST_ADVICE = 3
# Few students trouble to flag a passage, so each flag speaks for several.
FLAG_WEIGHT = 3
# Someone who is failing needs more than a reminder does.
BEHIND_WEIGHT = 2


@dataclass(frozen=True)
class Advice:
    action: str
    reason: str
    anchor: str  # of the part of the page that has the evidence
    reach: float  # about how many students it would help


def advise(report: Report) -> list[Advice]:
    return sorted(_candidates(report), key=lambda advice: -advice.reach)[:MOST_ADVICE]


def _candidates(report: Report) -> Iterator[Advice]:
    """The strongest case of each kind."""
    taught_again = ""
    for weak in report.weaknesses[:1]:
        taught_again = weak.home
        reason = f"{weak.stuck} of {weak.heard} students missed its check or are not sure of it."
        yield Advice(f"Go over “{weak.name}”", reason, "concepts", weak.stuck)
    if waiting := sum(not student.started for student in report.students) * report.assigned:
        reason = "They have not finished a section or answered a check."
        yield Advice(f"Remind {count_of(waiting, 'student')}", reason, "not-started", waiting)
    if behind := sum(student.behind for student in report.students):
        reason = "They miss at least half of their checks, well beyond the rest of the class."
        action = f"Talk to {count_of(behind, 'student')}"
        yield Advice(action, reason, "behind", BEHIND_WEIGHT * behind)
    for passage in report.flagged[:1]:
        flaggers = len(passage.students)
        verb = "Check" if len(passage.saw_error) > len(passage.confused) else "Explain"
        reason = f"{count_of(flaggers, 'student')} flagged “{passage.mention}”"
        yield Advice(f"{verb} a passage", reason, "flags", FLAG_WEIGHT * flaggers)
    for surprise in [s for s in report.surprises if s.section != taught_again][:1]:
        reason = (
            f"{surprise.right:.0%} of answers are right, not the likely {surprise.expected:.0%}."
        )
        reach = (surprise.expected - surprise.right) * len(report.students)
        yield Advice(f"Revisit “{surprise.title}”", reason, "surprises", reach)
