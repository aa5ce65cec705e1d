"""Findings written out by hand, for tests of what is built on them."""

from analysis.findings import (
    Concept,
    Findings,
    KeyConcept,
    Passage,
    Prerequisite,
    Requirement,
    SectionFindings,
    Use,
)


def slug(name):
    return name.replace(" ", "-")


def findings(*sections, edges=()):
    """A section is (id, minutes, {concept: definition}, {section: (weight, {concept: uses})})."""
    made, concepts = {}, {}
    for section, minutes, taught, requires in sections:
        for place, (name, definition) in enumerate(taught.items()):
            passage = Passage(section, 1000 * place, 1000 * place + 600)
            concepts[slug(name)] = Concept(
                slug(name), name, section, passage, definition, weight=1, difficulty={"general": 3}
            )
        made[section] = SectionFindings(
            section,
            section.title(),
            words=200 * minutes,
            minutes=minutes,
            key_concepts=tuple(KeyConcept(slug(name), 1) for name in taught),
            uses=tuple(
                Use(slug(name), count, 0, 1)
                for _, used in requires.values()
                for name, count in used.items()
            ),
            requires=tuple(
                Requirement(other, weight, tuple(map(slug, used)))
                for other, (weight, used) in requires.items()
            ),
        )
    prerequisites = tuple(Prerequisite(slug(a), slug(b), 0.9) for a, b in edges)
    return Findings(made, concepts, prerequisites)


MECHANICS = findings(
    ("units", 20, {"kilogram": "the standard unit in which we measure matter"}, {}),
    (
        "motion",
        8,
        {
            "velocity": "the rate at which the position of a body changes",
            "displacement": "the change in the position of a body",
        },
        {},
    ),
    (
        "speeding",
        10,
        {"acceleration": "Acceleration is the rate at which velocity changes."},
        {"motion": (0.9, {"velocity": 20})},
    ),
    (
        "forces",
        12,
        {"net force": "the sum of all the pushes and pulls on a body"},
        {"speeding": (0.9, {"acceleration": 20}), "units": (0.8, {"kilogram": 1})},
    ),
    ("light", 9, {"refraction": "the bending of a ray as it enters another medium"}, {}),
    edges=[("acceleration", "velocity"), ("net force", "acceleration")],
)
