"""How knowledge fades, by FSRS. Review schedules questions with it, and paths judge concepts.

Nothing is stored: a memory is replayed from the evidence on it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from fsrs import Card, Rating, Scheduler

from analysis.learning.knowledge import Sign

DUE = 0.9  # the chance of recall at which a question is worth asking again
FADED = 0.7  # and below which a passage is worth a reminder
EASY_GUESS = 0.5  # a right answer that is this easy to guess strengthens a memory less

DAY = timedelta(days=1)
_RATINGS = {
    Sign.WRONG: Rating.Again,
    Sign.SAID_UNSURE: Rating.Again,
    Sign.READ: Rating.Hard,
    Sign.RIGHT: Rating.Good,
    Sign.SAID_KNOWN: Rating.Easy,
}
# Whole days only, and no fuzz, so that every replay gives the same schedule.
_SCHEDULER = Scheduler(
    desired_retention=DUE, learning_steps=(), relearning_steps=(), enable_fuzzing=False
)
_ORIGIN = datetime(2000, 1, 1, tzinfo=UTC)

Trace = tuple[datetime, int, float]  # when, its `Sign`, and the chance of a lucky guess


@dataclass(frozen=True, slots=True)
class Memory:
    last_met: datetime
    was_missed: bool  # then
    _card: Card  # as if it had been last met at `_ORIGIN`

    def days_until(self, moment: datetime) -> int:
        return _days(moment - self.last_met)

    def recall(self, moment: datetime) -> float:
        return _SCHEDULER.get_card_retrievability(
            self._card, _ORIGIN + self.days_until(moment) * DAY
        )

    def is_due(self, moment: datetime) -> bool:
        """A miss that was never put right is due the next day, however well it was once known."""
        interval = 1 if self.was_missed else (self._card.due - _ORIGIN).days
        return self.days_until(moment) >= interval

    def has_faded(self, moment: datetime) -> bool:
        return not self.was_missed and self.recall(moment) < FADED


def memory_of(traces: Iterable[Trace]) -> Memory:
    """From one trace or more, oldest first."""
    reviews: list[tuple[int, Rating]] = []
    last = None
    for moment, sign, guess in traces:
        is_doubtful = sign == Sign.RIGHT and guess >= EASY_GUESS
        rating = Rating.Hard if is_doubtful else _RATINGS[Sign(sign)]
        reviews.append((_days(moment - (last or moment)), rating))
        last = moment
    assert last is not None
    return Memory(last, reviews[-1][1] is Rating.Again, _replayed(tuple(reviews)))


def _days(gap: timedelta) -> int:
    """To the nearest, so that last night was a day ago in any time zone."""
    return max(round(gap / DAY), 0)


@lru_cache(maxsize=4096)  # most memories have one of a few short histories
def _replayed(reviews: tuple[tuple[int, Rating], ...]) -> Card:
    """Each review is the days since the one before, and how it went."""
    moment = _ORIGIN - sum(days for days, _ in reviews) * DAY
    card = Card(card_id=0, due=moment)
    for days, rating in reviews:
        moment += days * DAY
        card, _ = _SCHEDULER.review_card(card, rating, moment)
    return card
