import subprocess
import sys
from dataclasses import replace

from analysis.findings import Concept, KeyConcept, Passage, SectionFindings, Use
from analysis.prerequisites.burden import burden_by_concept, early_uses


def concept(name, home, difficulty=3.0):
    return Concept(name, name, home, Passage(home, 0, 9), difficulty={"general": difficulty})


def section(name, keys=(), **uses):
    used = tuple(Use(concept, 1, 10, 15, significance) for concept, significance in uses.items())
    return SectionFindings(name, name, 400, 2, key_concepts=keys, uses=used)


CONCEPTS = {
    "ion": concept("ion", "atoms"),
    "anode": concept("anode", "cells"),
    "price": concept("price", "cells", difficulty=1.7),
}
SECTIONS = {
    "atoms": section("atoms", ion=1, anode=0.5, price=0.6),
    "salts": section("salts", anode=0.4, ion=0.9),
    "cells": section("cells", anode=1, ion=0.1),
}


def early(*order, sections=SECTIONS):
    found = early_uses(sections, CONCEPTS, order)
    return {name: [use.concept for use in uses] for name, uses in found.items()}


def test_a_concept_is_early_until_its_home_and_an_everyday_word_is_no_burden():
    assert early("atoms", "salts", "cells") == {"atoms": ["anode"], "salts": ["anode"], "cells": []}


def test_another_order_moves_the_burden_and_a_passing_use_is_none():
    assert early("cells", "salts", "atoms") == {"cells": [], "salts": ["ion"], "atoms": []}


def test_a_skipped_home_never_explains_and_the_heaviest_use_comes_first():
    assert early("salts") == {"salts": ["ion", "anode"]}


def test_a_section_read_twice_keeps_the_burden_of_its_first_reading():
    assert early("atoms", "cells", "atoms")["atoms"] == ["anode"]


def test_a_section_that_explains_a_concept_itself_spares_those_after_it():
    sections = SECTIONS | {"atoms": section("atoms", (KeyConcept("anode", 0.8),), anode=0.5)}
    assert early("atoms", "salts", sections=sections) == {"atoms": [], "salts": []}


def test_a_gloss_spares_its_own_section_only():
    glossing = replace(SECTIONS["atoms"], uses=(Use("anode", 1, 10, 15, 0.5, glossed=True),))
    sections = SECTIONS | {"atoms": glossing}
    assert early("atoms", "salts", sections=sections) == {"atoms": [], "salts": ["anode"]}


def test_burden_by_concept_adds_up_the_sections():
    totals = burden_by_concept(early_uses(SECTIONS, CONCEPTS, ["salts", "atoms"]))
    assert totals == {"ion": 0.9, "anode": 0.4 + 0.5}


def test_burden_imports_no_numerical_library():
    code = "import sys, analysis.prerequisites.burden; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
