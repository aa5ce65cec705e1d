"""Which earlier passages each section needs.

A passage's weight is the chance that its section is needed, times its share of that need. A
conditional logistic model spreads the need over the section's passages. A second model gives its
merit, which is the chance that a teacher would assign it. So a passage that plainly explains what
the reader uses can be offered where its section as a whole is in doubt.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.index import ConceptIndex
from analysis.findings import Passage, Reminder, Requirement
from analysis.models.logistic import Features, Floats, Logistic, shipped
from analysis.prerequisites.passages.grounds import Grounds
from analysis.prerequisites.passages.signs import Offers, describe_offers, offers_for
from analysis.prerequisites.passages.stock import Stock, take_stock
from analysis.prerequisites.significance import Uses
from analysis.prerequisites.wording import read_wording
from analysis.text.pace import WORDS_PER_MINUTE, adjoin, is_worth_reading, minutes_of_length
from analysis.text.prose import Prose
from epub_tools.book import Book

PASSAGE_MODEL = "passages.json"
MERIT_MODEL = "merit.json"
LEAST_SOURCE = 0.08  # the chance that a section is needed; no labelled passage is from a lesser one
LEAST_MERIT = 0.3
LEAST_SEQUEL_MERIT = 0.1  # of one that only lengthens a step, and so is no interruption
MOST_MINUTES = 10.0
BEYOND_READING = 3.0  # minutes by which a refresher may outlast a short section
MOST_STEPS = 8

Likeliest = Mapping[str, Sequence[Requirement]]


@dataclass(frozen=True, slots=True)
class WeighedOffers:
    stock: Stock
    sources: list[tuple[str, Requirement]]  # for each pair, the later section and the earlier
    offers: Offers
    weights: Floats
    signs_of_merit: Features


def weigh_offers(
    book: Book, index: ConceptIndex, uses: Uses, likeliest: Likeliest, model: Logistic
) -> WeighedOffers | None:
    """None if no section that another may need has a passage."""
    places = {section.id: place for place, section in enumerate(book.sections)}
    sources = [
        (section.id, required)
        for section in book.sections
        for required in likeliest[section.id]
        if required.weight >= LEAST_SOURCE
    ]
    stock = take_stock(book, index)
    offers = offers_for(stock, [(places[name], places[need.section]) for name, need in sources])
    if not len(offers.pair):
        return None
    signs = describe_offers(stock, index, uses, read_wording(index.text, len(places)), offers)
    log_odds = model.log_odds(signs)
    needed = np.array([required.weight for _, required in sources])[offers.pair]
    shares = offers.shares(log_odds)
    signs_of_merit = {"section": np.log(needed), "share": np.log(shares), "passage": log_odds}
    return WeighedOffers(stock, sources, offers, needed * shares, signs_of_merit)


def find_reminders(
    book: Book, prose: Prose, index: ConceptIndex, uses: Uses, likeliest: Likeliest
) -> dict[str, tuple[Reminder, ...]]:
    """For every section, the passages that repay their reading, the strongest first."""
    places = {section.id: place for place, section in enumerate(book.sections)}
    weighed = weigh_offers(book, index, uses, likeliest, shipped(PASSAGE_MODEL))
    if weighed is None:
        return dict.fromkeys(places, ())
    stock, offers, weights = weighed.stock, weighed.offers, weighed.weights
    minutes = np.array([cut.words for cut in stock.cuts])[offers.passage] / WORDS_PER_MINUTE
    merits = shipped(MERIT_MODEL).probabilities(weighed.signs_of_merit)

    room = {
        section.id: min(MOST_MINUTES, minutes_of_length(len(section.text)) + BEYOND_READING)
        for section in book.sections
    }
    grounds = Grounds(stock, prose, index, uses)
    found: dict[str, list[Reminder]] = defaultdict(list)
    worthy = np.flatnonzero(is_worth_reading(weights, minutes) & (merits >= LEAST_SEQUEL_MERIT))
    for row in worthy[np.lexsort((-weights[worthy], merits[worthy] < LEAST_MERIT))]:
        name, required = weighed.sources[offers.pair[row]]
        number = offers.passage[row]
        if merits[row] < LEAST_MERIT and not _lengthens(found[name], stock.passage(number)):
            continue
        weight = round(float(weights[row]), 3)
        reminder = grounds.reminder(places[name], number, weight, required.cited)
        if reminder and _adds_to(found[name], reminder, room[name]):
            found[name].append(reminder)
    return {name: tuple(sorted(found[name], key=lambda each: -each.weight)) for name in places}


def _lengthens(chosen: Sequence[Reminder], passage: Passage) -> bool:
    return any(adjoin(passage, old.passage) for old in chosen)


def _adds_to(chosen: Sequence[Reminder], new: Reminder, room: float) -> bool:
    """Whether the refresher has room for it. What adjoins a step only lengthens it."""
    minutes = new.minutes + sum(old.minutes for old in chosen)
    if minutes > room or not is_worth_reading(new.weight, new.minutes):
        return False
    if _lengthens(chosen, new.passage):
        return True
    steps = sum(
        not any(adjoin(old.passage, earlier.passage) for earlier in chosen[:place])
        for place, old in enumerate(chosen)
    )
    return steps < MOST_STEPS
