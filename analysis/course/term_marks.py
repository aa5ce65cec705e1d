"""Which terms of a section to mark."""

from collections.abc import Mapping

from analysis.findings import Concept, Findings, Use
from analysis.terms import DEFAULT_READERSHIP, HARD

WORDS_PER_MARK = 120
MARK_ALLOWANCE = range(3, 9)  # the allowance of the shortest section, to that of the longest
LEAST_GAP = 40  # characters; closer marks make a sentence hard to read
WORTH_MARKING = 0.3
LEAST_SIGNIFICANCE = 0.15
EXCERPT_WORTH = 0.5  # beside a definition
EVERYDAY_DIFFICULTY = 2.0  # a lone word that is no harder than this is an everyday one


def difficulty_for(concept: Concept, readership: str) -> float:
    """A newly fitted readership has no ratings until the book has been analysed again."""
    return concept.difficulty.get(readership) or concept.difficulty[DEFAULT_READERSHIP]


def is_technical(concept: Concept, readership: str = DEFAULT_READERSHIP) -> bool:
    return " " in concept.name or difficulty_for(concept, readership) > EVERYDAY_DIFFICULTY


def terms_to_mark(
    findings: Findings, section_id: str, readership: str, ruled: Mapping[str, bool]
) -> list[Use]:
    """The few first mentions at which a definition or an excerpt helps, in the order of the text.

    `ruled` holds the concepts that staff want always, or never, marked.
    """
    section = findings.sections[section_id]
    needed = {concept for required in section.requires for concept in required.concepts[:2]}
    needed |= {use.concept for use in section.early_uses}

    def help_given(use: Use) -> float:
        concept = findings.concepts[use.concept]
        difficulty = difficulty_for(concept, readership)
        worth = 1 if concept.definition else EXCERPT_WORTH if concept.excerpt else 0
        if concept.weight < WORTH_MARKING or explained_there(concept, use):
            return 0
        if use.concept in needed and is_technical(concept, readership):
            return worth * (2 + difficulty * use.significance)
        if difficulty > HARD and (use.significance >= LEAST_SIGNIFICANCE or " " in concept.name):
            return worth * difficulty * concept.weight / 3
        return 0

    def explained_there(concept: Concept, use: Use) -> bool:
        """Taught here, at or just after this mention, so the text itself is the help."""
        return concept.home == section_id and concept.introduced_at < use.end + 300

    marked = [use for use in section.uses if ruled.get(use.concept)]
    allowance = min(max(section.words // WORDS_PER_MARK, MARK_ALLOWANCE[0]), MARK_ALLOWANCE[-1])
    helpful = (use for use in section.uses if use.concept not in ruled and help_given(use))
    for use in sorted(helpful, key=help_given, reverse=True):
        apart = all(max(use.start - m.end, m.start - use.end) >= LEAST_GAP for m in marked)
        if apart and len(marked) < allowance:
            marked.append(use)
    return sorted(marked, key=lambda use: use.start)
