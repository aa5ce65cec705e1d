"""The best few questions that can be made for each section."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from analysis.concepts.index import TaggedText
from analysis.findings import WORTH_NAMING, Concept, Findings
from analysis.question import Question, QuestionKind, QuestionSource
from analysis.questions.made.gaps import Gap, gap_at, is_defined_at, sentence_merit
from analysis.questions.made.meanings import confusable, glossary_gap, matching
from analysis.questions.made.rivals import choose_rivals
from analysis.questions.made.steps import orderings
from analysis.questions.made.topics import Names, find_topics, read_names
from analysis.questions.made.usage import Place, Term, read_usage, tie_neighbours
from analysis.questions.made.wording import question_id, shuffled
from analysis.text.english.word_lists import NUMBERED_THINGS
from epub_tools.book import Book, GlossaryEntry

LEAST_TERM = 0.15  # the weight below which a concept is too often a scrap of a phrase
GOOD, PASSABLE = 0.6, -0.8  # merits
BARE_MINIMUM = 2  # the questions for whose sake a section takes passable ones
DEFINED, LISTED = 1.0, 0.8  # the merit of a definition in the text, and in a glossary
POOL = 60  # the terms taught nearest to a section, from which its wrong options come
NEIGHBOURS = 2  # sections on each side, whose topics may be wrong options too
MOST_CONCEPTS = 3


def made_questions(
    book: Book, findings: Findings, text: TaggedText, wanted: Mapping[str, int]
) -> list[Question]:
    """Up to the number wanted for each section, the best first; fewer where too few are good.

    The text of their `Words` is flat, and is to be drawn again from any ranges.
    """
    maker = _Maker(book, findings, text)
    return [
        question
        for position, section in enumerate(book.sections)
        if wanted.get(section.id)
        for question in maker.questions(position, wanted[section.id])
    ]


@dataclass(frozen=True, slots=True)
class _Candidate:
    """Candidates are ranked cheaply, and only the best are tried as questions."""

    merit: float
    term: Term
    place: Place | None  # None for the term's entry in a glossary
    defines: bool


class _Maker:
    """What is known of one book's terms, shared by all its sections."""

    def __init__(self, book: Book, findings: Findings, text: TaggedText) -> None:
        self._book, self._findings, self._prose = book, findings, text.prose
        concepts = {key: c for key, c in findings.concepts.items() if _may_be_asked(c)}
        self._usage = read_usage(book, concepts, text.prose, text.mentions)
        terms = self._usage.terms.values()
        self._sure_terms = [term for term in terms if _is_established(term)]
        self._sections = {section.id: section for section in book.sections}
        self._entries: dict[str, list[GlossaryEntry]] = defaultdict(list)
        for entry in sorted(book.glossary, key=lambda entry: entry.offset):
            self._entries[entry.section].append(entry)
        self._topics: dict[int, list[Term]] = {}

    def questions(self, position: int, wanted: int) -> list[Question]:
        section = self._book.sections[position].id
        asked: list[Gap] = []
        made = list(islice(self._good(position, asked), wanted))
        if (lacking := min(wanted - 1, BARE_MINIMUM) - len(made)) > 0:
            made += islice(self._passable(position, asked), lacking)
        return [self._with_concepts(section, question) for question in made]

    def _good(self, position: int, asked: list[Gap]) -> Iterator[Question]:
        """Of several kinds, where the section allows."""
        section = self._book.sections[position]
        places = self._usage.places[section.id]
        ranked = self._ranked(section.id, places, self._usage.terms, GOOD)
        present = dict.fromkeys(self._usage.terms[place.mention.concept] for place in places)
        choices = self._choices(section.id, ranked, self._pool(position, present), present, asked)
        taught = (each for each in ranked if each.defines and each.term.concept.home == section.id)
        meanings = confusable(filter(None, map(self._gap, taught)), self._sections)
        asked += meanings
        yield from islice(choices, 1)
        if meanings:
            yield matching(section.id, meanings)
        yield from islice(orderings(section, self._prose[section.id]), 1)
        yield from choices

    def _passable(self, position: int, asked: list[Gap]) -> Iterator[Question]:
        """From weaker sentences, and about the section's topics as well as its terms."""
        section, topics = self._book.sections[position].id, self._topics_at(position)
        terms = ChainMap({topic.concept.id: topic for topic in topics}, self._usage.terms)
        places = [*self._usage.places[section], *chain(*(topic.places for topic in topics))]
        places.sort(key=lambda place: place.mention.start)
        tie_neighbours(terms, places)
        present = dict.fromkeys(terms[place.mention.concept] for place in places)
        around = range(len(self._sections))[max(position - NEIGHBOURS, 0) :][: 2 * NEIGHBOURS + 1]
        pool = [*self._pool(position, present), *chain(*map(self._topics_at, around))]
        ranked = self._ranked(section, places, terms, PASSABLE)
        return self._choices(section, ranked, pool, present, asked)

    def _ranked(
        self, section: str, places: Sequence[Place], terms: Mapping[str, Term], least: float
    ) -> list[_Candidate]:
        """By their sentences, and by how much their terms matter to the section."""
        own = self._sections[section]
        keys = {key.concept: key.weight for key in self._findings.sections[section].key_concepts}
        importance = {
            key: 0.5 * keys.get(key, 0)
            + 0.3 * (terms[key].concept.home == section)
            + 0.5 * (terms[key].concept.weight - 1)
            + 0.08 * min(count, 6)
            + 0.3 * (terms[key].concept.name.lower() in own.title.lower())
            for key, count in Counter(place.mention.concept for place in places).items()
        }
        merits = {
            number: sentence_merit(own, self._prose[section][number])
            for number in {place.mention.sentence for place in places}
        }
        candidates = [
            _Candidate(LISTED + merit, terms[key], None, defines=True)
            for key, merit in importance.items()
            if terms[key].concept.home == section
        ]
        for place in places:
            term = terms[place.mention.concept]
            defines = is_defined_at(place, term)
            is_subject = place.mention.start - place.sentence.start <= len("The ")
            merit = importance[term.concept.id] + merits[place.mention.sentence]
            is_qualified = place.sentence.tags[: place.tokens.start].endswith("A")
            merit += DEFINED * defines + 0.25 * is_subject - 0.4 * is_qualified
            candidates.append(_Candidate(merit, term, place, defines))
        return sorted((each for each in candidates if each.merit >= least), key=lambda c: -c.merit)

    def _gap(self, candidate: _Candidate) -> Gap | None:
        if place := candidate.place:
            return gap_at(place, candidate.term, self._prose[place.section.id])
        return glossary_gap(candidate.term, self._entries, self._sections)

    def _pool(self, position: int, present: Mapping[Term, None]) -> list[Term]:
        def distance(term: Term) -> int:
            """A term that is yet to be taught tempts less."""
            ahead = term.position - position
            return 0 if term in present else max(2 * ahead, -ahead)

        return sorted(self._sure_terms, key=distance)[:POOL]

    def _choices(
        self,
        section: str,
        ranked: Iterable[_Candidate],
        pool: Sequence[Term],
        present: Mapping[Term, None],
        asked: list[Gap],
    ) -> Iterator[Question]:
        """No term is asked for twice, and no sentence is used twice. It adds to `asked`."""
        for candidate in ranked:
            if any(candidate.term.roots == other.term.roots for other in asked):
                continue
            gap = self._gap(candidate)
            if not gap or any(_overlap(gap, other) for other in asked):
                continue
            if wrong := choose_rivals(gap, pool, present):
                asked.append(gap)
                identity = question_id(section, [gap.stem.text])
                options = shuffled([gap.answer, *wrong], identity)
                yield Question(
                    identity,
                    QuestionSource.MADE,
                    QuestionKind.CHOICE,
                    section,
                    gap.stem,
                    options,
                    key=(options.index(gap.answer),),
                    concepts=(gap.term.concept.id,),
                    passage=gap.passage,
                )

    def _topics_at(self, position: int) -> list[Term]:
        if position not in self._topics:
            section = self._book.sections[position]
            sentences, taken = self._prose[section.id], self._usage.places[section.id]
            self._topics[position] = find_topics(section, position, sentences, taken, self._names)
        return self._topics[position]

    @cached_property
    def _names(self) -> Names:
        return read_names(self._prose)

    def _with_concepts(self, section: str, question: Question) -> Question:
        """One that asks for no concept has those of its passage, or else its section's first."""
        if question.concepts and question.concepts[0] in self._usage.terms:
            return question
        passage = question.passage
        named = Counter(
            place.mention.concept
            for place in self._usage.places[section]
            if passage and passage.start <= place.mention.start < passage.end
        )
        most = [concept for concept, _ in named.most_common(MOST_CONCEPTS)]
        first = [key.concept for key in self._findings.sections[section].key_concepts[:1]]
        return replace(question, concepts=tuple(most or first))


def _may_be_asked(concept: Concept) -> bool:
    return concept.weight >= LEAST_TERM and concept.name.lower() not in NUMBERED_THINGS.split("|")


def _is_established(term: Term) -> bool:
    """Surely a term, and so fit to be a wrong option."""
    concept = term.concept
    return concept.weight >= WORTH_NAMING and (bool(concept.definition) or len(term.places) > 1)


def _overlap(gap: Gap, other: Gap) -> bool:
    return gap.stem.text == other.stem.text or any(
        first.section == second.section and first.start < second.end and second.start < first.end
        for first in gap.stem.ranges
        for second in other.stem.ranges
    )
