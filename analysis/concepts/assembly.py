"""From lessons to the index: each sense, under all of its names, becomes a concept."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from math import prod

import numpy as np

from analysis.concepts.contexts import contexts_of
from analysis.concepts.definitions import Explanation, explain_lessons, glosses
from analysis.concepts.display_name import written_forms
from analysis.concepts.homes import home_of
from analysis.concepts.index import ConceptIndex
from analysis.concepts.lessons import Lesson
from analysis.concepts.meanings import UNSURE, decide_senses, local_readings
from analysis.concepts.mentions import as_terms, list_mentions
from analysis.concepts.passages import passage_around
from analysis.concepts.senses import Sense, subjects_of, tell_apart
from analysis.concepts.survey import Survey
from analysis.concepts.synonyms import join_synonyms
from analysis.findings import SURE_TERM, Concept, KeyConcept
from analysis.text.english.normal_form import concept_id
from analysis.text.outline import openings, recaps
from analysis.text.token_arrays import Floats


def build_index(
    survey: Survey, lessons: Sequence[Lesson], chances: Floats, *, given: bool = False
) -> ConceptIndex:
    """`lessons` come surest first, so that the surest has the first claim to an id.

    Concepts that are `given` are neither joined nor dropped.
    """
    explained = explain_lessons(survey, lessons)
    apart = _senses(survey, lessons, explained)
    senses = apart if given else join_synonyms(survey, apart)
    phrases = list({lesson.phrase for sense in senses for lesson in sense})
    found = survey.candidates.found
    found = as_terms(survey.text, found[np.isin(found.phrase, phrases)])
    forms = written_forms(survey, found, phrases)
    id_of = _ids(apart, forms)

    frames = {survey.places[name] for name in openings(survey.book) | recaps(survey.book)}
    homed = [
        (sense, home_of(survey, sense, _name(sense, forms), chances, frames)) for sense in senses
    ]
    homed = [
        (sense if home.row in [lesson.row for lesson in sense] else [*sense, home], home)
        for sense, home in homed
        if given or home.section not in frames or home.chance >= SURE_TERM
    ]
    explained |= explain_lessons(survey, [home for _, home in homed if home not in explained])

    concepts: dict[str, Concept] = {}
    keys: list[dict[str, float]] = [{} for _ in survey.book.sections]
    for sense, home in homed:
        key = id_of[sense[0]]
        concepts[key] = replace(_concept(survey, sense, home, forms, explained), id=key)
        for lesson in sense:
            if lesson.chance:
                keys[lesson.section].setdefault(key, lesson.chance)

    senses, ids = [sense for sense, _ in homed], list(concepts)
    local = local_readings(survey, senses)
    lessons = [lesson for sense in senses for lesson in sense]
    found = found[np.isin(found.phrase, [lesson.phrase for lesson in lessons])]
    meant = decide_senses(survey, found, senses, local, contexts_of(survey, [*lessons, *local]))
    mentions = list_mentions(survey.text, found, meant, ids, len(keys))
    section = survey.text.section[survey.text.sentence[found.start]]
    cells = zip(found.phrase.tolist(), section.tolist(), meant.tolist(), strict=True)
    sense_in = {(phrase, place): sense for phrase, place, sense in cells if sense != UNSURE}
    glossed = frozenset(
        (survey.book.sections[place].id, ids[sense_in[phrase, place]])
        for phrase, place in glosses(survey)
        if (phrase, place) in sense_in
    )
    in_order = sorted(concepts.values(), key=lambda c: (survey.places[c.home], c.introduced_at))
    return ConceptIndex(
        {concept.id: concept for concept in in_order},
        dict(zip(survey.places, map(tuple, mentions), strict=True)),
        dict(zip(survey.places, map(_strongest_first, keys), strict=True)),
        survey.text,
        glossed,
    )


def _senses(
    survey: Survey, lessons: Sequence[Lesson], explained: Mapping[Lesson, Explanation]
) -> list[Sense]:
    by_phrase: dict[int, list[Lesson]] = defaultdict(list)
    for lesson in lessons:
        by_phrase[lesson.phrase].append(lesson)
    definitions = {lesson: explanation.definition for lesson, explanation in explained.items()}
    repeated = [lesson for group in by_phrase.values() if len(group) > 1 for lesson in group]
    subjects, contexts = subjects_of(survey), contexts_of(survey, repeated)
    return [
        sense
        for group in by_phrase.values()
        for sense in tell_apart(survey, group, definitions, subjects, contexts)
    ]


def _name(sense: Sense, forms: Mapping[int, list[str]]) -> str:
    """A glossary may capitalise every headword, so the text decides the case."""
    written, listed = forms[sense[0].phrase], sense[0].name
    return next((form for form in written if form.lower() == listed.lower()), listed or written[0])


def _concept(
    survey: Survey,
    sense: Sense,
    home: Lesson,
    forms: Mapping[int, list[str]],
    explained: Mapping[Lesson, Explanation],
) -> Concept:
    name, section = _name(sense, forms), survey.book.sections[home.section]
    if not explained[home].definition:  # the home may define it under another name
        there = (
            lesson for lesson in sense if lesson.section == home.section and lesson in explained
        )
        home = next((lesson for lesson in there if explained[lesson].definition), home)
    written = [form for lesson in sense for form in (*forms[lesson.phrase], lesson.name) if form]
    written += filter(
        None, (survey.candidates.abbreviations.get(lesson.phrase) for lesson in sense)
    )
    others = {concept_id(form): form for form in reversed(written)}
    passage = passage_around(section, explained[home].offset)
    # Prose is quoted only from the passage, so that a student who follows it finds those words.
    words = explained[sense[0] if sense[0].entry and explained[sense[0]].definition else home]
    return Concept(
        id=concept_id(name),
        name=name,
        home=section.id,
        passage=passage,
        lead_in=max(explained[home].offset - passage.start, 0),
        definition=words.definition,
        aliases=tuple(form for key, form in others.items() if key != concept_id(name)),
        weight=round(1 - prod(1 - lesson.chance for lesson in sense), 3),
        excerpt=words.excerpt,
    )


def _ids(senses: Sequence[Sense], forms: Mapping[int, list[str]]) -> dict[Lesson, str]:
    """Given out before synonyms are joined, so that no id passes to another sense of its word."""
    ids: dict[Lesson, str] = {}
    taken: set[str] = set()
    for sense in senses:
        wanted = concept_id(_name(sense, forms))
        numbered = (f"{wanted}-{number}" for number in count(2))
        free = next(key for key in chain([wanted], numbered) if key not in taken)
        taken.add(free)
        ids |= dict.fromkeys(sense, free)
    return ids


def _strongest_first(weights: dict[str, float]) -> tuple[KeyConcept, ...]:
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    return tuple(KeyConcept(concept, round(weight, 3)) for concept, weight in ranked)
