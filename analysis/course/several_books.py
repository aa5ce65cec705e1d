"""Several books' findings as one, so that plans and reading orders can cross between books."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress, count
from typing import TypeVar

from analysis.course.reminders import reminders_of, stand_ins
from analysis.course.term_marks import is_technical
from analysis.findings import (
    SURE_TERM,
    Concept,
    EarlyUse,
    Findings,
    KeyConcept,
    Passage,
    Prerequisite,
    Reminder,
    Requirement,
    SectionFindings,
    Use,
)
from analysis.text.english.normal_form import both_numbers
from analysis.text.tokens import tokenize

BORROWED_SECTIONS = 2
LEAST_MENTIONS = 3
SHARED_COMPANY = 2

Names = dict[tuple[str, ...], str]
Mentioning = TypeVar("Mentioning", KeyConcept, Use, EarlyUse)


@dataclass(frozen=True, slots=True)
class Loan:
    """What one section takes from a section of another book. Both go by their keys."""

    borrower: str
    lender: str
    weight: float
    uses: tuple[Use, ...]  # in the borrower's text, by the lender's ids, the commonest first


def section_key(book: str, section: str) -> str:
    """A section's id in joined findings."""
    return f"{book}:{section}"


def split_key(key: str) -> tuple[str, str]:
    """The book and the section's own id."""
    book, _, section = key.rpartition(":")
    return book, section


def concept_key(joined: Findings, book: str, concept: str) -> str:
    """A concept's id in joined findings: its own, unless an earlier book means something else."""
    homonym = f"{concept}~{book}"
    return homonym if homonym in joined.concepts else concept


def own_concept(joined: Findings, key: str) -> tuple[str, str]:
    """The book that teaches a concept of joined findings, and the concept's id in that book."""
    return split_key(joined.concepts[key].home)[0], key.partition("~")[0]


def is_better_explained(concept: Concept, other: Concept) -> bool:
    """A definition is better than an excerpt, and that than nothing."""
    has_the_only_excerpt = concept.excerpt and not other.excerpt
    return not other.definition and bool(concept.definition or has_the_only_excerpt)


def join_books(books: Mapping[str, Findings], loans: Iterable[Loan] = ()) -> Findings:
    """A concept that two books teach becomes one, at home in the first to explain it best."""
    joined = Findings({}, {})
    for book, findings in books.items():
        ids = {
            concept.id: concept.id if agrees(concept, findings, joined) else f"{concept.id}~{book}"
            for concept in findings.concepts.values()
        }
        own = _renamed(book, findings, ids)
        concepts = dict(joined.concepts)
        for concept in own.concepts.values():
            earlier = concepts.get(concept.id)
            if earlier is None or is_better_explained(concept, earlier):
                concepts[concept.id] = concept
        # Where the earlier books have a concept, their word on its prerequisites stands. So no
        # edge runs from an earlier book's concept to a later one's, and no cycle can form.
        edges = tuple(edge for edge in own.prerequisites if edge.concept not in joined.concepts)
        joined = Findings(
            joined.sections | own.sections,
            concepts,
            joined.prerequisites + edges,
            joined.warnings + own.warnings,
        )
    for loan in loans:
        lender = books[split_key(loan.lender)[0]]
        # Staff may have removed concepts since the loan was found.
        if uses := tuple(use for use in loan.uses if use.concept in lender.concepts):
            joined.sections[loan.borrower] = _with_loan(joined, replace(loan, uses=uses))
    return joined


def find_loans(
    books: Mapping[str, Findings], texts: Callable[[str], Mapping[str, str]]
) -> list[Loan]:
    """Where a section uses what only another book defines. `texts(book)` gives each one's text.

    Of any two books, only the one that leans more on the other borrows: a primer must not send
    its readers on to the book that it prepares them for.
    """
    loans: dict[tuple[str, str], list[Loan]] = defaultdict(list)
    for book, findings in books.items():
        taught = {c.id for c in findings.concepts.values() if c.definition or c.weight >= SURE_TERM}
        offered = {
            concept.id: replace(concept, home=section_key(lender, concept.home))
            for lender in reversed(list(books))
            for concept in books[lender].concepts.values()
            if concept.id not in taught and _lendable(concept)
        }
        names = name_table(offered)
        for section, text in texts(book).items() if offered else ():
            if section in findings.sections and findings.sections[section].words:
                for loan in _loans(section_key(book, section), find_uses(text, names), offered):
                    loans[book, split_key(loan.lender)[0]].append(loan)

    def debt(borrower: str, lender: str) -> tuple[float, int]:
        owed = sum(loan.weight for loan in loans.get((borrower, lender), ()))
        return owed / len(books[borrower].sections), list(books).index(borrower)

    return [loan for (a, b), some in loans.items() if debt(a, b) > debt(b, a) for loan in some]


def _lendable(concept: Concept) -> bool:
    """An everyday word ("top", "colour") means something else in another book."""
    return bool(concept.definition) and concept.weight >= SURE_TERM and is_technical(concept)


def _company(concept: Concept, findings: Findings) -> set[str]:
    home = findings.sections[concept.home]
    return {use.concept for use in home.uses} - {concept.id}


def agrees(concept: Concept, findings: Findings, earlier: Findings) -> bool:
    """A lone word ("cell", "function") must keep the same company in both books to be one idea."""
    other = earlier.concepts.get(concept.id)
    if other is None or " " in concept.name:
        return True
    return len(_company(concept, findings) & _company(other, earlier)) >= SHARED_COMPANY


def _renamed(book: str, findings: Findings, ids: Mapping[str, str]) -> Findings:
    key = cache(partial(section_key, book))

    def passage(old: Passage) -> Passage:
        return Passage(key(old.section), old.start, old.end)

    def mentions(old: tuple[Mentioning, ...]) -> tuple[Mentioning, ...]:
        """Most keep their id, and those are shared with the book's findings to save memory."""
        return tuple(
            old_requirement
            if ids[old_requirement.concept] == old_requirement.concept
            else replace(old_requirement, concept=ids[old_requirement.concept])
            for old_requirement in old
            if old_requirement.concept in ids
        )

    def requirement(old: Requirement) -> Requirement:
        concepts = tuple(ids[concept] for concept in old.concepts if concept in ids)
        return replace(old, section=key(old.section), concepts=concepts)

    def reminder(old: Reminder) -> Reminder:
        return replace(
            old,
            passage=passage(old.passage),
            concepts=tuple(ids[concept] for concept in old.concepts if concept in ids),
            leaning=old.leaning and passage(old.leaning),
        )

    def section(old: SectionFindings) -> SectionFindings:
        return replace(
            old,
            id=key(old.id),
            key_concepts=mentions(old.key_concepts),
            uses=mentions(old.uses),
            early_uses=mentions(old.early_uses),
            requires=tuple(map(requirement, old.requires)),
            reminders=old.reminders and tuple(map(reminder, old.reminders)),
            not_needed=tuple(map(key, old.not_needed)),
        )

    def concept(old: Concept) -> Concept:
        return replace(
            old,
            id=ids[old.id],
            home=key(old.home),
            passage=passage(old.passage),
            source=tuple(map(passage, old.source)),
        )

    def edge(old: Prerequisite) -> Prerequisite:
        place = old.passage and passage(old.passage)
        return replace(old, concept=ids[old.concept], needs=ids[old.needs], passage=place)

    return Findings(
        {new.id: new for new in map(section, findings.sections.values())},
        {new.id: new for new in map(concept, findings.concepts.values())},
        tuple(edge(e) for e in findings.prerequisites if e.concept in ids and e.needs in ids),
        findings.warnings,
    )


def name_table(concepts: Mapping[str, Concept]) -> Names:
    """Each name, and each of its beginnings (with no concept), so that a search can stop early."""
    whole: Names = {}
    for concept in concepts.values():
        for form in both_numbers(concept.name.lower()):
            whole[tuple(tokenize(form)[0])] = concept.id
    return {name[:length]: "" for name in whole for length in range(1, len(name))} | whole


def find_uses(text: str, names: Names) -> Iterator[Use]:
    """The longest name wins: "demand curve" is not also a use of "demand"."""
    tokens, starts = tokenize(text)
    words = tuple(map(str.lower, tokens))
    found: dict[str, Use] = {}
    last = -1
    for first in compress(count(), map(names.__contains__, zip(words))):
        if first <= last:
            continue
        last, concept = first, ""
        end = first + 1
        while end <= len(words) and (name := words[first:end]) in names:
            if names[name]:
                last, concept = end - 1, names[name]
            end += 1
        if concept:
            use = found.get(concept) or Use(
                concept, 0, starts[first], starts[last] + len(tokens[last])
            )
            found[concept] = replace(use, count=use.count + 1)
    yield from found.values()


def _loans(borrower: str, uses: Iterator[Use], offered: Mapping[str, Concept]) -> list[Loan]:
    by_home = defaultdict(list)
    for use in sorted(uses, key=lambda use: -use.count):
        by_home[offered[use.concept].home].append(use)
    loans = []
    for home, some in by_home.items():
        mentions = sum(use.count for use in some)
        # A lone word may mean something else here ("equilibrium"); a phrase or a cluster will not.
        telling = len(some) >= 3 or any(" " in offered[use.concept].name for use in some)
        if telling and mentions >= LEAST_MENTIONS:
            loans.append(Loan(borrower, home, mentions / (mentions + 1), tuple(some)))
    return sorted(loans, key=lambda loan: -loan.weight)[:BORROWED_SECTIONS]


def _with_loan(joined: Findings, loan: Loan) -> SectionFindings:
    section, lender = joined.sections[loan.borrower], split_key(loan.lender)[0]
    uses = [replace(use, concept=concept_key(joined, lender, use.concept)) for use in loan.uses]
    required = Requirement(loan.lender, loan.weight, tuple(use.concept for use in uses))
    # The borrower may have the same words as a faint concept of its own.
    borrowed = {use.concept for use in loan.uses}
    own = (use for use in section.uses if use.concept.partition("~")[0] not in borrowed)
    reminders = (*reminders_of(joined, section), *stand_ins(joined, required))
    return replace(
        section,
        uses=(*own, *uses),
        reminders=tuple(sorted(reminders, key=lambda reminder: -reminder.weight)),
        requires=tuple(
            sorted((*section.requires, required), key=lambda requirement: -requirement.weight)
        ),
    )
