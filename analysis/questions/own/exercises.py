"""Turns the exercises of a book into questions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256

from analysis.findings import Findings, Passage
from analysis.question import Question, QuestionKind, QuestionSource, Spell, Words
from analysis.questions.own.keys import are_verdicts, chosen, has_parts, verdict
from analysis.questions.own.quantities import quantity
from analysis.questions.own.ties import Query, concepts_of, ties_of
from epub_tools.book import Book, Exercise, Section, Span

_ID_LENGTH = 12


def own_questions(book: Book, findings: Findings | None, spell: Spell) -> list[Question]:
    language = book.language.lower().partition("-")[0]
    questions, queries = [], []
    for section, exercise, name in _named_exercises(book):
        question = _question(section, exercise, name, language, spell)
        own_words = section.text[exercise.stem.start : exercise.options_start]
        answer = [question.options[place].text for place in question.key]
        if not answer:
            own_words = section.text[exercise.stem.start : exercise.stem.end]
        solution = question.solution.text if question.solution else ""
        questions.append(question)
        queries.append(Query(section.id, exercise.topic, " ".join((own_words, *answer, solution))))
    return [
        replace(
            question,
            section=tie.section,
            passage=tie.passage,
            concepts=concepts_of(query, tie, findings) if findings and findings.concepts else (),
        )
        for question, query, tie in zip(questions, queries, ties_of(book, queries), strict=True)
    ]


def _named_exercises(book: Book) -> Iterator[tuple[Section, Exercise, str]]:
    """An id comes from the words alone, so it outlasts new numbers and a move."""
    uses: Counter[str] = Counter()
    for section in book.sections:
        for exercise in section.exercises:
            spans = (*exercise.context[:1], exercise.stem)
            words = "".join("".join(section.text[span.start : span.end].split()) for span in spans)
            name = f"b-{sha256(words.encode()).hexdigest()[:_ID_LENGTH]}"
            uses[name] += 1
            yield section, exercise, name if uses[name] == 1 else f"{name}-{uses[name]}"


def _question(
    section: Section, exercise: Exercise, name: str, language: str, spell: Spell
) -> Question:
    def words(*spans: Span, section_id: str = section.id) -> Words:
        text = "\n".join(filter(None, (spell(section_id, span, ()) for span in spans)))
        return Words(text, tuple(Passage(section_id, span.start, span.end) for span in spans))

    home = exercise.solution_section or section.id
    solution = words(exercise.solution, section_id=home) if exercise.solution else None
    printed = Passage(section.id, exercise.start, exercise.end)
    stem = words(*exercise.context, exercise.stem)
    question = Question(
        name, QuestionSource.BOOK, QuestionKind.OPEN, section.id, stem, solution=solution
    )
    question = replace(question, printed=printed)
    if solution is None:
        return question
    if exercise.options:
        lead = words(*exercise.context, Span(exercise.stem.start, exercise.options_start))
        return _as_choice(question, lead, tuple(map(words, exercise.options)), language)
    if has_parts(section.text[exercise.stem.start : exercise.stem.end]):
        return question
    if judged := verdict(stem.text, solution.text, language):
        options = tuple(map(Words, judged[0]))
        return replace(question, kind=QuestionKind.TRUE_FALSE, options=options, key=(judged[1],))
    if number := quantity(stem.text, solution.text, language):
        return replace(
            question,
            kind=QuestionKind.NUMBER,
            number=number.value,
            tolerance=number.tolerance,
            unit=number.unit,
        )
    return question


def _as_choice(
    question: Question, lead: Words, options: tuple[Words, ...], language: str
) -> Question:
    """It stays open if its list turns out to be of parts, or its key is in doubt."""
    texts = [option.text for option in options]
    solution = question.solution.text if question.solution else ""
    key = chosen(lead.text, texts, solution, language)
    kind = QuestionKind.CHOICES if len(key) > 1 else QuestionKind.CHOICE
    if are_verdicts(texts):
        kind, judged = QuestionKind.TRUE_FALSE, verdict(lead.text, solution, language)
        if judged and not key:
            key = chosen(lead.text, texts, judged[0][judged[1]], language)
    if not key:
        return question
    if len(set(texts)) < len(texts) or not all(texts):
        # They are pictures, which stay in the stem and are chosen by their place.
        places = tuple(Words(f"No. {place}") for place in range(1, len(options) + 1))
        return replace(question, kind=kind, options=places, key=key)
    return replace(question, kind=kind, stem=lead, options=options, key=key)
