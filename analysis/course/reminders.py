"""The passages that a section needs, where they come from people or from an edge alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from analysis.findings import (
    Concept,
    Findings,
    Passage,
    Reminder,
    Requirement,
    SectionFindings,
    Why,
    digest_words,
)
from analysis.text.pace import minutes_of_length, minutes_to_read
from epub_tools.book import Section

STAND_INS = 2  # for one requirement
LEAST_STOOD_IN_FOR = 0.5  # the weight of a requirement
SHORTEST_PASSAGE = 40  # characters; a shorter one only names its concept


def reminders_of(findings: Findings, section: SectionFindings) -> tuple[Reminder, ...]:
    """Its own, unless the findings are older than reminders."""
    if section.reminders is not None:
        return section.reminders
    return tuple(
        reminder for required in section.requires for reminder in stand_ins(findings, required)
    )


def stand_ins(findings: Findings, required: Requirement) -> list[Reminder]:
    """Where the required section explains the concepts for which it is required."""
    if required.weight < LEAST_STOOD_IN_FOR:
        return []
    concepts = (findings.concepts[key] for key in required.concepts if key in findings.concepts)
    why = Why.STAFF if required.weight == 1 else Why.TERMS
    found = [
        replace(reminder, weight=required.weight, why=why)
        for concept in concepts
        if (reminder := explanation_of(concept)) and reminder.passage.section == required.section
    ]
    return found[:STAND_INS]


def explanation_of(concept: Concept) -> Reminder | None:
    length = concept.passage.end - concept.passage.start
    if length < SHORTEST_PASSAGE:
        return None
    return Reminder(concept.passage, "", minutes_of_length(length), 1.0, Why.TERMS, (concept.id,))


def chosen_passage(
    section: Section, start: int, end: int, heading: str = "", note: str = ""
) -> Reminder | None:
    """The whole blocks that a selection touches, if it touches any."""
    touched = [block for block in section.blocks if block.start < end and start < block.end]
    if not touched:
        return None
    passage = Passage(section.id, touched[0].start, touched[-1].end)
    text = section.text[passage.start : passage.end]
    minutes, digest = minutes_to_read(text), digest_words(text)
    return Reminder(passage, heading, minutes, 1.0, Why.STAFF, note=note, digest=digest)


def written_passage(section: str, heading: str, text: str) -> Reminder:
    """What staff wrote to be read before `section`."""
    place, minutes, digest = Passage(section, 0, 0), minutes_to_read(text), digest_words(text)
    return Reminder(place, heading, minutes, 1.0, Why.STAFF, written=text, digest=digest)


def with_passages(
    findings: Findings,
    *,
    added: Mapping[str, Sequence[Reminder]],
    removed: Mapping[str, Sequence[Passage]],
) -> Findings:
    """Both go by the section that needs them. A removal holds if a new analysis cuts otherwise."""

    def revised(section: SectionFindings) -> SectionFindings:
        own = [new for new in added.get(section.id, ()) if new.passage.section in findings.sections]
        kept = (
            old
            for old in reminders_of(findings, section)
            if not any(_mostly_shared(old.passage, gone) for gone in removed.get(section.id, ()))
        )
        trimmed = tuple(gone.section for gone in removed.get(section.id, ()))
        return replace(section, reminders=(*own, *kept), trimmed=trimmed)

    changed = (key for key in (*added, *removed) if key in findings.sections)
    sections = findings.sections | {key: revised(findings.sections[key]) for key in changed}
    return replace(findings, sections=sections)


def _mostly_shared(first: Passage, second: Passage) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    shorter = min(first.end - first.start, second.end - second.start)
    return first.section == second.section and 2 * shared > shorter
