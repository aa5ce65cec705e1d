"""Which cards to ask. The same cards at the same moment always give the same choice."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta
from enum import IntEnum

from analysis.learning.memory import DUE
from lti_app.course.attempts import LATER_REST
from lti_app.review.cards import Card, Deck, Entry

DAILY_QUESTIONS, MOST_NEW = 10, 4
EXAM_QUESTIONS = 12
DAYS_AHEAD = 60  # within which we say when the next review is


class Need(IntEnum):
    """Before an exam, the most pressing first."""

    MISSED = 0
    UNSEEN = 1
    SLIPPING = 2
    EXTRA = 3  # unseen, and no part of its section's practice


def daily_set(deck: Deck, moment: datetime, exam: Collection[str] = ()) -> list[Entry]:
    """The weakest of what is due, then a few new ones from sections that the reader has read.

    What does not fit is owed to nobody: it simply competes again tomorrow. The chapters of a
    coming `exam` go first.
    """
    chapters = (deck.chapters[key] for key in exam if key in deck.chapters)
    examined = {(chapter.book_id, key) for chapter in chapters for key in chapter.sections}
    due = sorted(
        (
            (entry.book_id, entry.section_id) not in examined,
            not memory.was_missed,
            memory.recall(moment),
            entry,
        )
        for entry, memory in deck.tried.values()
        if memory and memory.is_due(moment)
    )
    unseen = [
        card.entry
        for section in deck.read
        for card in deck.in_section(*section)
        if card.entry.is_practice and not card.memory
    ]
    return _varied([*(entry for *_, entry in due), *unseen[:MOST_NEW]], DAILY_QUESTIONS)


def days_to_next(deck: Deck, moment: datetime) -> int | None:
    """Until a card is due, if that is soon enough to be worth saying."""
    memories = [card.memory for card in deck.tried.values() if card.memory]
    for days in range(1, DAYS_AHEAD):
        if any(memory.is_due(moment + timedelta(days)) for memory in memories):
            return days
    return None


def exam_round(
    chapters: Iterable[Sequence[Card]],
    forecast: Callable[[Entry], float],
    moment: datetime,
    exam_at: datetime | None = None,
) -> list[Entry]:
    """The chapters take turns, each with its most pressing card. Extras only fill up a round."""
    turns = []
    for cards in chapters:
        needs = filter(None, (_need(card, forecast, moment, exam_at) for card in cards))
        taken: Counter[str] = Counter()
        spread = []
        for need, chance, entry in sorted(needs):
            taken[entry.section_id] += 1
            spread.append((need, taken[entry.section_id], chance, entry))
        for turn, (need, _, chance, entry) in enumerate(sorted(spread)):
            turns.append((need is Need.EXTRA, turn, need, chance, entry))
    return _varied((entry for *_, entry in sorted(turns)), EXAM_QUESTIONS)


def _need(
    card: Card, forecast: Callable[[Entry], float], moment: datetime, exam_at: datetime | None
) -> tuple[Need, float, Entry] | None:
    """With the chance that the reader knows it. None for one that needs no work now."""
    entry, memory = card
    if memory is None:
        return Need.UNSEEN if entry.is_practice else Need.EXTRA, forecast(entry), entry
    if memory.was_missed:
        has_rested = memory.last_met + LATER_REST <= moment
        return (Need.MISSED, forecast(entry), entry) if has_rested else None
    recall = memory.recall(max(exam_at or moment, moment))
    return (Need.SLIPPING, recall, entry) if recall < DUE and memory.days_until(moment) else None


def _varied(entries: Iterable[Entry], most: int) -> list[Entry]:
    """One to a concept, since its answer would give the next away."""
    chosen: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        chosen.setdefault((entry.book_id, entry.concept_id or entry.id), entry)
        if len(chosen) == most:
            break
    return list(chosen.values())
