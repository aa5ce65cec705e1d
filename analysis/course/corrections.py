"""People overrule the machine: their corrections, laid over the findings."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from analysis.concepts.passages import passage_around
from analysis.course.reminders import reminders_of, stand_ins
from analysis.findings import (
    Basis,
    Concept,
    Findings,
    Hardness,
    KeyConcept,
    Passage,
    Prerequisite,
    Reminder,
    Requirement,
    SectionFindings,
    Use,
    Why,
)
from analysis.terms import READERSHIPS
from analysis.text.english.normal_form import PLURAL_ENDING
from epub_tools.book import BlockKind, Book

Edge = tuple[str, str]  # the later thing, and the earlier one that it needs


@dataclass(frozen=True)
class AddedConcept:
    """A concept that the analysis missed, and each section's use of it."""

    concept: Concept
    uses: dict[str, Use]


def find_concept(book: Book, key: str, name: str, home: str) -> AddedConcept:
    """Look for a name in the prose, in any letter case, singular or plural."""
    stem = r"\s+".join(map(re.escape, name.split()))
    pattern = re.compile(rf"(?<!\w){stem}{PLURAL_ENDING}(?!\w)", re.IGNORECASE)
    uses = {}
    for section in book.sections:
        prose = (block for block in section.blocks if block.kind == BlockKind.PROSE)
        found = [m for b in prose for m in pattern.finditer(section.text, b.start, b.end)]
        if found:
            uses[section.id] = Use(key, len(found), *found[0].span(), significance=1.0)
    first = uses.get(home, Use(key, 0, 0, 0))
    teaching = next((section for section in book.sections if section.id == home), None)
    passage = passage_around(teaching, first.start) if teaching else Passage(home, 0, 0)
    difficulty = dict.fromkeys(READERSHIPS, 5.0)
    concept = Concept(key, name, home, passage, weight=1.0, difficulty=difficulty)
    return AddedConcept(concept, uses)


def with_concepts(
    findings: Findings, added: Collection[AddedConcept], dropped: Collection[str]
) -> Findings:
    # A new edition may have dropped the section that taught one.
    added = [addition for addition in added if addition.concept.home in findings.sections]
    if not added and not dropped:
        return findings

    def revised(section: SectionFindings) -> SectionFindings:
        taught = (KeyConcept(a.concept.id, 1.0) for a in added if a.concept.home == section.id)
        used = (a.uses[section.id] for a in added if section.id in a.uses)
        requires = [
            replace(needed, concepts=kept)
            for needed in section.requires
            if (kept := tuple(key for key in needed.concepts if key not in dropped))
            or not needed.concepts
        ]
        enrichment = section.enrichment and replace(
            section.enrichment,
            reasons=tuple(
                replace(reason, concepts=tuple(c for c in reason.concepts if c not in dropped))
                for reason in section.enrichment.reasons
            ),
        )
        return replace(
            section,
            key_concepts=(*taught, *(k for k in section.key_concepts if k.concept not in dropped)),
            uses=(*(use for use in section.uses if use.concept not in dropped), *used),
            early_uses=tuple(use for use in section.early_uses if use.concept not in dropped),
            requires=tuple(requires),
            reminders=section.reminders and _less_concepts(section.reminders, dropped),
            enrichment=enrichment,
            hardness=section.hardness and _without(section.hardness, set(dropped)),
        )

    concepts = {key: found for key, found in findings.concepts.items() if key not in dropped}
    concepts |= {a.concept.id: a.concept for a in added}
    return replace(
        findings,
        concepts=concepts,
        sections={key: revised(section) for key, section in findings.sections.items()},
        prerequisites=tuple(
            edge for edge in findings.prerequisites if concepts.keys() >= {edge.concept, edge.needs}
        ),
    )


def _less_concepts(reminders: Iterable[Reminder], dropped: Collection[str]) -> tuple[Reminder, ...]:
    """A passage that was there for these concepts alone goes with them."""
    return tuple(
        replace(reminder, concepts=kept)
        for reminder in reminders
        if (kept := tuple(key for key in reminder.concepts if key not in dropped))
        or reminder.why is not Why.TERMS
    )


def _without(hardness: Hardness, dropped: set[str]) -> Hardness:
    """A hurdle goes with any of its concepts, since its reason names or counts them."""
    return replace(
        hardness,
        hurdles=tuple(hurdle for hurdle in hardness.hurdles if dropped.isdisjoint(hurdle.concepts)),
        confusable=tuple(filter(dropped.isdisjoint, hardness.confusable)),
    )


def correct(
    findings: Findings,
    *,
    definitions: Mapping[str, str],
    prerequisites: Mapping[Edge, bool],
    requirements: Mapping[Edge, bool],
) -> Findings:
    """Corrections that name a concept or section which the findings lack are passed over."""
    concepts = findings.concepts | {
        key: replace(findings.concepts[key], definition=text)
        for key, text in definitions.items()
        if key in findings.concepts
    }
    prerequisites = {edge: on for edge, on in prerequisites.items() if concepts.keys() >= set(edge)}
    if not prerequisites and not requirements:
        return replace(findings, concepts=concepts)

    edges = _section_edges(findings, prerequisites, requirements)
    requires: dict[str, list[Requirement]] = {section: [] for section in findings.sections}
    for (section, _), requirement in sorted(edges.items(), key=lambda item: -item[1].weight):
        requires[section].append(requirement)
    refused = [edge for edge, holds in requirements.items() if not holds]
    return replace(
        findings,
        concepts=concepts,
        prerequisites=_concept_edges(findings, prerequisites),
        sections={
            key: _requiring(findings, section, requires[key], [b for a, b in refused if a == key])
            for key, section in findings.sections.items()
        },
    )


def _requiring(
    findings: Findings, section: SectionFindings, requires: list[Requirement], refused: list[str]
) -> SectionFindings:
    """Its passages follow its requirements: they leave with a lost one, and come with a new one."""
    lost = {old.section for old in section.requires} - {new.section for new in requires}
    lost.update(refused)
    reminders = [old for old in reminders_of(findings, section) if old.passage.section not in lost]
    for new in requires:
        if new.weight == 1 and new not in section.requires:
            held = [old for old in reminders if old.passage.section == new.section]
            # The analysis found what in that section bears on this one; staff make it certain.
            firm = [replace(old, weight=1.0) for old in held[:1]] or stand_ins(findings, new)
            reminders = [*firm, *(old for old in reminders if old not in held[:1])]
    return replace(
        section,
        requires=tuple(requires),
        reminders=tuple(reminders),
        not_needed=(*section.not_needed, *refused),
    )


def _concept_edges(findings: Findings, changes: Mapping[Edge, bool]) -> tuple[Prerequisite, ...]:
    edges = {(edge.concept, edge.needs): edge for edge in findings.prerequisites}
    for edge, holds in changes.items():
        if holds:
            edges[edge] = Prerequisite(*edge, probability=1.0, basis=Basis.STAFF)
        else:
            edges.pop(edge, None)
    kept = _without_cycles({edge: found.probability for edge, found in edges.items()}, changes)
    return tuple(edges[edge] for edge in kept)


def _section_edges(
    findings: Findings, prerequisites: Mapping[Edge, bool], requirements: Mapping[Edge, bool]
) -> dict[Edge, Requirement]:
    edges = {(s.id, r.section): r for s in findings.sections.values() for r in s.requires}
    changed: dict[Edge, bool] = {}

    def concepts_behind(edge: Edge) -> tuple[str, ...]:
        return edges[edge].concepts if edge in edges else ()

    # A change between two concepts is also one between their home sections.
    for (concept, needs), holds in prerequisites.items():
        edge = (findings.concepts[concept].home, findings.concepts[needs].home)
        others = tuple(key for key in concepts_behind(edge) if key != needs)
        if holds:
            edges[edge] = Requirement(edge[1], 1.0, (needs, *others))
            changed[edge] = True
        elif others:
            edges[edge] = replace(edges[edge], concepts=others)
        else:
            edges.pop(edge, None)
    for edge, holds in requirements.items():
        if holds and findings.sections.keys() >= set(edge):
            taught = tuple(key.concept for key in findings.sections[edge[1]].key_concepts[:3])
            edges[edge] = Requirement(edge[1], 1.0, concepts_behind(edge) or taught)
            changed[edge] = True
        else:
            edges.pop(edge, None)
    kept = _without_cycles({edge: found.weight for edge, found in edges.items()}, changed)
    return {edge: edges[edge] for edge in kept}


def _without_cycles(weights: Mapping[Edge, float], changes: Mapping[Edge, bool]) -> list[Edge]:
    """Break each cycle that a person's edge closes at the machine's weakest edge in it.

    A cycle made by people alone loses its oldest edge.
    """
    import networkx

    added = [edge for edge, holds in changes.items() if holds and edge in weights]
    rank = {edge: order for order, edge in enumerate(added, start=1)}
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(node for edge in weights for node in edge)
    graph.add_edges_from(edge for edge in weights if edge not in rank)
    for later, earlier in added:
        if later == earlier:
            continue
        while networkx.has_path(graph, earlier, later):
            path = networkx.utils.pairwise(networkx.shortest_path(graph, earlier, later))
            graph.remove_edge(*min(path, key=lambda edge: (rank.get(edge, 0), weights[edge])))
        graph.add_edge(later, earlier)
    return [edge for edge in weights if graph.has_edge(*edge)]
