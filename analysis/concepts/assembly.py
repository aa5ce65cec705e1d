"""From lessons to the index: each sense of a phrase becomes a concept."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from analysis.concepts.definitions import Explanation, explain, glosses
from analysis.concepts.display_name import written_forms
from analysis.concepts.index import ConceptIndex
from analysis.concepts.lessons import Lesson
from analysis.concepts.mentions import list_mentions
from analysis.concepts.senses import Sense, meant_in, subjects_of, tell_apart
from analysis.concepts.survey import Survey
from analysis.findings import Concept, KeyConcept, Passage
from analysis.text.english.normal_form import concept_id

# The chance at which a lesson outranks a later glossary entry, in general and under its own title.
SURE, SURE_IN_TITLE = 0.95, 0.4


def build_index(survey: Survey, lessons: Sequence[Lesson]) -> ConceptIndex:
    """`lessons` come surest first, so that the surest has the first claim to an id."""
    by_phrase: dict[int, list[Lesson]] = defaultdict(list)
    for lesson in lessons:
        by_phrase[lesson.phrase].append(lesson)
    explained = _explain(survey, lessons)
    definitions = {lesson: explanation.definition for lesson, explanation in explained.items()}
    forms, subjects = written_forms(survey, by_phrase), subjects_of(survey)

    concepts: dict[str, Concept] = {}
    meant: dict[int, list[str]] = {}  # for each phrase, the concept that each section means by it
    keys: list[dict[str, float]] = [{} for _ in survey.book.sections]
    for phrase, phrase_lessons in by_phrase.items():
        senses, ids = tell_apart(" ".join(forms[phrase]), phrase_lessons, definitions, subjects), []
        for sense in senses:
            concept = _concept(survey, sense, forms[phrase], explained)
            ids.append(_free_id(concept.id, concepts))
            concepts[ids[-1]] = replace(concept, id=ids[-1])
            for lesson in sense:
                keys[lesson.section].setdefault(ids[-1], lesson.chance)
        meant[phrase] = ids if len(ids) == 1 else [ids[n] for n in meant_in(senses, subjects)]

    def concept_at(phrase: int, section: int) -> str:
        return meant[phrase][section % len(meant[phrase])]

    found = survey.candidates.found
    found = found[np.isin(found.phrase, list(meant))]
    mentions = list_mentions(survey.text, found, concept_at, len(keys))
    glossed = frozenset(
        (survey.book.sections[section].id, concept_at(phrase, section))
        for phrase, section in glosses(survey)
        if phrase in meant
    )
    in_order = sorted(concepts.values(), key=lambda c: (survey.places[c.home], c.passage.start))
    return ConceptIndex(
        {concept.id: concept for concept in in_order},
        dict(zip(survey.places, map(tuple, mentions), strict=True)),
        dict(zip(survey.places, map(_strongest_first, keys), strict=True)),
        survey.text,
        glossed,
    )


def _explain(survey: Survey, lessons: Sequence[Lesson]) -> dict[Lesson, Explanation]:
    in_prose = explain(
        survey, {lesson.row: lesson.chance for lesson in lessons if lesson.row is not None}
    )
    explained = {}
    for lesson in lessons:
        if lesson.row is not None:
            explained[lesson] = in_prose[lesson.row]
        if entry := lesson.entry:
            own = Passage(entry.section, entry.offset, entry.offset + len(entry.term))
            passage = explained[lesson].passage if lesson in explained else own
            explained[lesson] = Explanation(passage, entry.definition)
    return explained


def _concept(
    survey: Survey, sense: Sense, forms: list[str], explained: Mapping[Lesson, Explanation]
) -> Concept:
    surest = sense[0]
    # A glossary may capitalise every headword, so the text decides the case.
    name = next(
        (form for form in forms if form.lower() == surest.name.lower()), surest.name or forms[0]
    )
    home = _home(survey, sense, name) if surest.entry else surest
    others = {concept_id(form): form for form in reversed(forms)}
    return Concept(
        id=concept_id(name),
        name=name,
        home=survey.book.sections[home.section].id,
        passage=explained[home].passage,
        definition=explained[surest].definition,
        aliases=tuple(form for key, form in others.items() if key != concept_id(name)),
        weight=round(1 - prod(1 - lesson.chance for lesson in sense), 3),
        excerpt=explained[surest].excerpt,
    )


def _home(survey: Survey, sense: Sense, name: str) -> Lesson:
    """Where a glossary's term is first taught: authors may list it only on going over it again."""

    def surely_teaches(lesson: Lesson) -> bool:
        section = survey.book.sections[lesson.section]
        named = section.number and f"-{concept_id(name)}-" in f"-{concept_id(section.title)}-"
        return lesson.chance >= (SURE_IN_TITLE if named else SURE)

    return min(filter(surely_teaches, sense), key=lambda lesson: lesson.section)


def _free_id(wanted: str, taken: Mapping[str, Concept]) -> str:
    free, number = wanted, 1
    while free in taken:
        number += 1
        free = f"{wanted}-{number}"
    return free


def _strongest_first(weights: dict[str, float]) -> tuple[KeyConcept, ...]:
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    return tuple(KeyConcept(concept, round(weight, 3)) for concept, weight in ranked)
