import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.concepts.abbreviations import long_form
from analysis.concepts.authors import split_term
from analysis.text.english.normal_form import concept_id, name_stems


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Demand Curves", "demand curve"),
        ("long-run costs", "long run cost"),
        ("Newton’s laws", "Newton's law"),
        ("nuclei", "nucleus"),
        ("hypotheses", "hypothesis"),
        ("ideal gases", "ideal gas"),
        ("viruses", "virus"),
        ("bases", "base"),
        ("causes", "cause"),
        ("monopolies", "monopoly"),
        ("vertebrae", "vertebra"),
        ("water vapour", "water vapor"),
        ("behavioural", "behavioral"),
        ("ionisation", "ionization"),
        ("centres", "center"),
        ("sulphur", "sulfur"),
        ("non-polar", "nonpolar"),
        ("Schro\u0308dinger", "Schrödinger"),
        ("elec\xadtron", "electron"),
        ("ﬁeld", "field"),
        ("CPUs", "CPU"),
    ],
)
def test_forms_of_one_name_agree(name, other):
    assert name_stems(name) == name_stems(other)


@pytest.mark.parametrize(
    ("name", "other"),
    [("economics", "economic"), ("AIDS", "aid"), ("goods", "good"), ("four", "for"), ("C++", "C")],
)
def test_different_names_stay_apart(name, other):
    assert name_stems(name) != name_stems(other)


@given(st.text())
def test_ids_are_safe_in_a_url(name):
    assert re.fullmatch(r"[a-z0-9-]*", concept_id(name))


@pytest.mark.parametrize(
    ("short", "before", "meaning"),
    [
        ("GDP", "the real gross domestic product", "gross domestic product"),
        ("WTO", "joined the World Trade Organization", "world trade organization"),
        ("ROI", "a high return on investment", "return on investment"),
        ("ATP", "makes adenosine triphosphate", "adenosine triphosphate"),
        ("UK", "in several countries", ""),
    ],
)
def test_an_abbreviation_finds_its_long_form(short, before, meaning):
    assert " ".join(long_form(short, tuple(before.split()))) == meaning


def test_a_headword_loses_its_notes_and_keeps_its_synonyms():
    assert split_term(" sigma bond (σ bond):") == ["sigma bond"]
    assert split_term("normality (or N-value)") == ["normality", "N-value"]
    assert split_term("print()") == ["print()"]
