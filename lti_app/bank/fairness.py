"""Which questions a class's work shows to be unfair. Plain data in and out."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

# A strong student got this share of their other questions right, of at least so many.
STRONG_SHARE, FEWEST_OTHERS = 0.7, 8
FEWEST_STRONG = 8
CHANCE = 0.05  # see `_is_mostly_missed`
FEWEST_REPORTS, REPORTED_SHARE = 5, 0.25  # of those who tried it
# A student who reports more than both of these is not counted, so friends cannot empty a set.
FREE_REPORTS, REPORTS_TO_A_TRY = 2, 0.1


def unfair_questions(
    first_tries: Mapping[tuple[int, str], bool], reports: Collection[tuple[int, str]]
) -> dict[str, str]:
    """The reason against each. Tries and reports are by student and question."""
    tried = Counter(student for student, _ in first_tries)
    right = Counter(student for (student, _), correct in first_tries.items() if correct)
    strong = defaultdict(list)
    for (student, question), correct in first_tries.items():
        others = tried[student] - 1
        if others >= FEWEST_OTHERS and right[student] - correct >= STRONG_SHARE * others:
            strong[question].append(correct)
    reasons = {
        question: f"{marks.count(False)} of {len(marks)} strong students missed it."
        for question, marks in strong.items()
        if len(marks) >= FEWEST_STRONG and _is_mostly_missed(sum(marks), len(marks))
    }
    made = Counter(student for student, _ in reports)
    against = Counter(
        question
        for student, question in reports
        if (student, question) in first_tries
        and made[student] <= max(FREE_REPORTS, REPORTS_TO_A_TRY * tried[student])
    )
    takers = Counter(question for _, question in first_tries)
    return reasons | {
        question: f"{count} of the {takers[question]} students who tried it reported it."
        for question, count in against.items()
        if count >= max(FEWEST_REPORTS, REPORTED_SHARE * takers[question])
    }


def _is_mostly_missed(right: int, tried: int) -> bool:
    """Whether so few right answers are unlikely, were half of such students able to give one."""
    return bool(sum(math.comb(tried, count) for count in range(right + 1)) / 2**tried <= CHANCE)
