"""The concepts for which one section needs another: those that it uses and the other explains."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from analysis.concepts.index import ConceptIndex
from analysis.findings import Prerequisite
from analysis.prerequisites.significance import Uses
from analysis.text.prose import Prose
from epub_tools.book import BlockKind

LEAST_USE = 0.04  # significance, times how surely the other section explains the concept
MOST_TEACHERS = 10
DWELT_ON = 3  # mentions
# How surely a section explains a concept whose home is elsewhere:
IN_THE_TITLE = 0.8
UNDER_A_HEADING = 0.6
MOST_MENTIONS = 0.4
STOCK_HEADING = 4  # sections; a heading in so many, such as "Physical properties", tells nothing


@dataclass(frozen=True, slots=True)
class Need:
    concept: str
    amount: float
    significance: float
    at_home: bool  # the other section is the concept's home


Needs = dict[tuple[str, str], list[Need]]  # by section and other section, the greatest first


def find_needs(
    prose: Prose, index: ConceptIndex, uses: Uses, prerequisites: Sequence[Prerequisite]
) -> Needs:
    """A concept counts more if few sections use it, or if what the section teaches needs it."""
    teachers = _teachers(prose, index)
    spread = Counter(use.concept for section_uses in uses.values() for use in section_uses)
    built_on: dict[tuple[str, str], float] = {}
    for edge in prerequisites:
        key = index.concepts[edge.concept].home, edge.needs
        built_on[key] = max(built_on.get(key, 0), edge.probability)

    needs: Needs = defaultdict(list)
    for section, section_uses in uses.items():
        for use in section_uses:
            home = index.concepts[use.concept].home
            if use.significance < LEAST_USE or home == section:
                continue
            rarity = log(1 + len(uses) / (1 + spread[use.concept])) / log(1 + len(uses))
            amount = use.significance * rarity * (1 + built_on.get((section, use.concept), 0))
            for teacher, sureness in teachers[use.concept].items():
                if use.significance * sureness >= LEAST_USE:
                    need = Need(use.concept, amount * sureness, use.significance, teacher == home)
                    needs[section, teacher].append(need)
    return {pair: sorted(found, key=lambda need: -need.amount) for pair, found in needs.items()}


def _teachers(prose: Prose, index: ConceptIndex) -> dict[str, dict[str, float]]:
    """For each concept, the sections that explain it, and how surely. Its home is certain."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in index.concepts}
    headed: dict[str, dict[str, float]] = {name: {} for name in index.concepts}
    for section, mentions in index.mentions.items():
        for mention in mentions:
            kind = prose[section][mention.sentence].kind
            if kind is BlockKind.HEADING:
                sureness = UNDER_A_HEADING if mention.sentence else IN_THE_TITLE
                headed[mention.concept].setdefault(section, sureness)
            elif kind is BlockKind.PROSE:
                counts[mention.concept][section] += 1
    keyed = {(s, key.concept): key.weight for s, keys in index.key_concepts.items() for key in keys}

    teachers = {}
    for name, by_section in counts.items():
        most = max(2 * DWELT_ON, *by_section.values(), 0)
        headings = headed[name]
        if len(headings) >= STOCK_HEADING:
            headings = {section: sure for section, sure in headings.items() if sure == IN_THE_TITLE}
        signs = {
            section: max(
                keyed.get((section, name), 0),
                headings.get(section, 0),
                MOST_MENTIONS * count / most * (count >= DWELT_ON),
            )
            for section, count in by_section.items()
        }
        surest = sorted(signs.items(), key=lambda pair: -pair[1])[:MOST_TEACHERS]
        teachers[name] = dict(surest) | {index.concepts[name].home: 1.0}
    return teachers
