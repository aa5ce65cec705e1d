"""The concept stage: a book and its prose in, its concepts and their mentions out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from analysis.concepts.assembly import build_index
from analysis.concepts.authors import authors_names, heed_markup
from analysis.concepts.features import describe, has_the_look_of_a_term
from analysis.concepts.index import ConceptIndex
from analysis.concepts.lessons import find_lessons, lesson_at
from analysis.concepts.ranking import Ranker, rank, shipped_ranker
from analysis.concepts.stories import without_stories
from analysis.concepts.survey import take_survey
from analysis.text.prose import Prose
from epub_tools.book import Book


def find_concepts(book: Book, prose: Prose, *, ranker: Ranker | None = None) -> ConceptIndex:
    survey = take_survey(book, prose, authors_names(book))
    features = describe(survey.text, survey.table)
    chances = heed_markup(survey, rank(ranker or shipped_ranker(), survey, features))
    lessons = find_lessons(survey, chances, has_the_look_of_a_term(features))
    return build_index(survey, without_stories(survey, lessons), chances)


def index_names(book: Book, prose: Prose, names: Mapping[str, Sequence[str]]) -> ConceptIndex:
    """The index for given concepts, each a name with its synonyms, less those that never occur."""
    survey = take_survey(book, prose, [[name, *others] for name, others in names.items()])
    features = describe(survey.text, survey.table)
    chances = heed_markup(survey, rank(shipped_ranker(), survey, features))
    lessons = []
    for name in names:
        phrase = survey.candidates.number(name)
        if phrase is not None and (rows := survey.rows_of(phrase)):
            lesson = lesson_at(survey, chances, max(rows, key=chances.__getitem__))
            lessons.append(replace(lesson, chance=1.0, name=name))
    return build_index(survey, lessons, chances, given=True)
