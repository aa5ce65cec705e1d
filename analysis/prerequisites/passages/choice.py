"""Which earlier passages each section needs.

A passage's weight is the chance that its section is needed, times its share of that need. A
conditional logistic model spreads the need over the section's passages.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from analysis.concepts.index import ConceptIndex
from analysis.findings import Reminder, Requirement
from analysis.models.logistic import Logistic, shipped
from analysis.prerequisites.passages.grounds import Grounds
from analysis.prerequisites.passages.signs import describe_offers, offers_for
from analysis.prerequisites.passages.stock import take_stock
from analysis.prerequisites.sections import LEAST_REQUIREMENT
from analysis.prerequisites.significance import Uses
from analysis.prerequisites.wording import read_wording
from analysis.text.pace import WORDS_PER_MINUTE, adjoin, is_worth_reading
from analysis.text.prose import Prose
from epub_tools.book import Book

PASSAGE_MODEL = "passages.json"
LEAST_WEIGHT = 0.1  # of a passage from a section that is surely needed
MOST_MINUTES = 8.0
MOST_STEPS = 6


def find_reminders(
    book: Book,
    prose: Prose,
    index: ConceptIndex,
    uses: Uses,
    likeliest: Mapping[str, Sequence[Requirement]],
    model: Logistic | None = None,
) -> dict[str, tuple[Reminder, ...]]:
    """For every section, the passages that repay their reading, the strongest first."""
    places = {section.id: place for place, section in enumerate(book.sections)}
    sources = [
        (section.id, required)
        for section in book.sections
        for required in likeliest[section.id]
        if required.weight >= LEAST_REQUIREMENT
    ]
    stock = take_stock(book, index)
    offers = offers_for(stock, [(places[name], places[need.section]) for name, need in sources])
    if not len(offers.pair):
        return dict.fromkeys(places, ())

    signs = describe_offers(stock, index, uses, read_wording(index.text, len(places)), offers)
    shares = offers.shares((model or shipped(PASSAGE_MODEL)).log_odds(signs))
    weights = shares * np.array([required.weight for _, required in sources])[offers.pair]
    minutes = np.array([cut.words for cut in stock.cuts])[offers.passage] / WORDS_PER_MINUTE

    grounds = Grounds(stock, prose, index, uses)
    found: dict[str, list[Reminder]] = defaultdict(list)
    worthy = np.flatnonzero(is_worth_reading(weights, minutes))
    for row in worthy[np.argsort(-weights[worthy], kind="stable")]:
        name, required = sources[offers.pair[row]]
        weight = round(float(weights[row]), 3)
        reminder = grounds.reminder(places[name], offers.passage[row], weight, required.cited)
        if reminder and _is_strong(reminder, required) and _adds_to(found[name], reminder):
            found[name].append(reminder)
    return {name: tuple(sorted(found[name], key=lambda each: -each.weight)) for name in places}


def _is_strong(reminder: Reminder, source: Requirement) -> bool:
    """A sure source may give its lesser passages too, and a doubtful one only what stands out."""
    return reminder.weight * source.weight >= LEAST_WEIGHT


def _adds_to(chosen: Sequence[Reminder], new: Reminder) -> bool:
    """Whether the refresher has room for it. What adjoins a step only lengthens it."""
    minutes = new.minutes + sum(old.minutes for old in chosen)
    if minutes > MOST_MINUTES or not is_worth_reading(new.weight, new.minutes):
        return False
    if any(adjoin(new.passage, old.passage) for old in chosen):
        return True
    steps = sum(
        not any(adjoin(old.passage, earlier.passage) for earlier in chosen[:place])
        for place, old in enumerate(chosen)
    )
    return steps < MOST_STEPS
