"""The ways in which people name a reading in a syllabus."""

from types import SimpleNamespace

import pytest

from analysis.order.collection import Part
from lti_app.core.errors import Refusal
from lti_app.studio.csv_json import read_csv

TITLES = {
    "part": ("1", "Part 1: Basics"),
    "air": ("1", "1 Air and Heat"),
    "pressure": ("1.1", "Air Pressure"),
    "water": ("2", "Chapter 2. Water in the Air"),
    "units": ("A", "Appendix A: Units"),
}
COLLECTION = SimpleNamespace(
    parts=[Part(f"b:{key}", "b", key, title, n, 0, 1, ()) for key, (n, title) in TITLES.items()],
    explained={},
)


def read(cell):
    (reading,) = read_csv(f'Week,Reading\n1,"{cell}"\n'.encode(), COLLECTION)
    return reading.key.removeprefix("b:")


@pytest.mark.parametrize(
    ("key", "cells"),
    [
        ("air", ["Chapter 1: Air and Heat", "Ch. 1 – Air & Heat", "Air and Heat (Chapter 01)"]),
        ("water", ["Chapter 2: Water in the Air", "2. Water in the Air", "chap2"]),
        ("pressure", ["§1.1 Air Pressure", "Section 1.1: Air pressure", "1.1"]),
        ("units", ["Appendix A", "Units"]),
        ("part", ["Part 1"]),
    ],
)
def test_a_reading_goes_by_its_number_its_words_or_both(key, cells):
    assert {read(cell) for cell in cells} == {key}


def test_a_number_with_another_chapters_words_is_refused():
    with pytest.raises(Refusal, match="Line 2: there is no “Chapter 2: Air and Heat”"):
        read("Chapter 2: Air and Heat")
