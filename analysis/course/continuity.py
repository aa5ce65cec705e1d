"""A new analysis of the same book must not take away the concepts that people have relied on."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from analysis.course.corrections import AddedConcept, with_concepts
from analysis.findings import Concept, Findings, Passage

Follow = Callable[[Passage], Passage | None]  # from the text that was analysed then, to today's

CONCEPT_FIELDS = {"concept", "concepts", "confusable", "needs"}  # all that hold concepts' ids


def with_old_ids(
    old: Findings, new: Findings, keys: Collection[str], edited: Collection[str] = ()
) -> Findings:
    """Each of these concepts that the new analysis knows by another id gets its own back.

    A synonym that it has been joined to will do, unless people rely on that id as well. An
    `edited` concept is never joined, since staff's words were written for it alone.
    """
    kept = old.concepts.keys() & set(keys)
    free = {key: found for key, found in new.concepts.items() if key not in kept}
    ids: dict[str, str] = {}
    for key in sorted(kept - new.concepts.keys()):
        before = old.concepts[key]
        # With another home it may be another sense of the word.
        heirs = (
            found.id
            for found in free.values()
            if found.home == before.home and _names(found) & _names(before)
            if key not in edited or found.id not in old.concepts
        )
        if heir := next(heirs, None):
            ids[heir] = key
            del free[heir]
    if not ids:
        return new
    renamed = msgspec.convert(_with_ids(msgspec.to_builtins(new), ids), Findings)
    concepts = {ids.get(key, key): found for key, found in renamed.concepts.items()}
    return replace(
        renamed, concepts={key: replace(found, id=key) for key, found in concepts.items()}
    )


def with_old_homes(old: Findings, new: Findings, keys: Collection[str], follow: Follow) -> Findings:
    """Each of these concepts that the new analysis drops, merges or moves stays as it was."""
    lost = {
        key
        for key in keys
        if key in old.concepts
        and (key not in new.concepts or new.concepts[key].home != old.concepts[key].home)
    }
    restored = [_restored(old, old.concepts[key], follow) for key in sorted(lost)]
    return with_concepts(new, restored, dropped=lost)


def _names(concept: Concept) -> set[str]:
    return {name.casefold() for name in (concept.name, *concept.aliases)}


def _with_ids(data: Any, ids: Mapping[str, str], field: str = "") -> Any:
    if isinstance(data, dict):
        return {name: _with_ids(value, ids, name) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [_with_ids(value, ids, field) for value in data]
    return ids.get(data, data) if field in CONCEPT_FIELDS else data


def _restored(old: Findings, concept: Concept, follow: Follow) -> AddedConcept:
    uses = {
        moved.section: replace(use, start=moved.start, end=moved.end)
        for section in old.sections.values()
        for use in section.uses
        if use.concept == concept.id and (moved := follow(Passage(section.id, use.start, use.end)))
    }
    passage = follow(concept.passage) or Passage(concept.home, 0, 0)
    source = tuple(filter(None, map(follow, concept.source)))
    return AddedConcept(replace(concept, passage=passage, source=source), uses)
