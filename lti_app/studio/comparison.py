"""Two versions of a syllabus, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.order.collection import Collection
from analysis.order.measures import Distance, distance
from analysis.order.review import OrderCheck, check
from analysis.order.syllabus import Syllabus, lay_out, passages_of, tidied


@dataclass(frozen=True)
class Side:
    name: str
    syllabus: Syllabus
    check: OrderCheck
    places: dict[str, int]  # by key


@dataclass(frozen=True)
class Comparison:
    left: Side
    right: Side
    shared: list[str]
    distance: Distance  # over the readings that both have


def read_alike(collection: Collection, first: Syllabus, second: Syllabus) -> bool:
    """Whether students would see no difference. Pins and rules only steer suggestions."""

    def as_read(syllabus: Syllabus) -> list[object]:
        readings = tidied(syllabus, collection).readings
        return [
            (reading.week, parts, passages_of(collection, reading))
            for reading, parts in zip(readings, lay_out(collection, readings).parts, strict=True)
        ]

    return as_read(first) == as_read(second)


def side_of(collection: Collection, name: str, syllabus: Syllabus, known: Sequence[int]) -> Side:
    places = {reading.key: place for place, reading in enumerate(syllabus.readings)}
    return Side(name, syllabus, check(collection, syllabus.readings, known), places)


def compare(left: Side, right: Side) -> Comparison:
    shared = [key for key in left.places if key in right.places]
    return Comparison(
        left, right, shared, distance(sorted(shared, key=right.places.__getitem__), shared)
    )
