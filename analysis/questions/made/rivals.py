"""Wrong options: terms that tempt, that fit the gap, and that nobody could defend."""

import math
import re
from collections.abc import Container, Iterable
from itertools import permutations

from analysis.question import Words
from analysis.questions.made.gaps import Gap
from analysis.questions.made.usage import Frame, Term
from analysis.questions.made.wording import content_words, echoed, is_plural, telling_roots
from analysis.text.english.stemming import root
from analysis.text.vectors import Vector, cosine

WRONG_OPTIONS, FEWEST_WRONG = 3, 2
SAME_MEANING = 0.45  # the cosine of two definitions that may say one thing
GENUS = 7  # the first words of a definition, which say what kind of thing it is
WITHIN = 0.6  # the share of a broader term's definition that a narrower one's repeats
NEAR_MEANING = 0.3  # the same, of a stem and a rival's definition
# The share of a stem that the book says of a rival too: anywhere, and in one sentence.
SAID_SOMEWHERE, SAID_AT_ONCE = 0.75, 0.35
WIDESPREAD = 40  # sections
PRESENT = 0.4  # what being named in the section adds to a rival's lure
LONGER = 1.3  # an answer so much longer or shorter than every other option stands out


def choose_rivals(gap: Gap, pool: Iterable[Term], present: Container[Term]) -> list[Words]:
    """The wrong options for a stem; none if too few are fair.

    A definition rules out its term's siblings. What a mere statement says may be true of them
    too, so its rivals have to be further off. Those that are `present` in the section come
    first, or its subject alone would tell the answer.
    """
    answer, shown, frame, stem = gap.term, gap.answer, gap.frame, gap.stem.text
    hinted = echoed(answer.concept.name, stem)
    said = telling_roots(stem)
    shape = _shape(shown.text)
    fitting = [
        term
        for term in pool
        if hinted.issubset(content_words(term.concept.name))
        and (form := term.forms.get(frame))
        and _is_of_a_size(form, shown)
        and _shape(form.text) == shape
        and (frame is not Frame.HEADWORD or are_of_a_form(term, answer))
    ]
    chosen: list[Term] = []
    for term in sorted(fitting, key=lambda term: -lure(answer, term) - PRESENT * (term in present)):
        if (
            not any(may_be_one(term, other) for other in (answer, *chosen))
            and echoed(term.concept.name, stem) < set(content_words(term.concept.name))
            and not _could_fit(term, answer, said, defines=gap.defines)
        ):
            options = [each.forms[frame] for each in (*chosen, term)]
            if len(options) < WRONG_OPTIONS or not stands_out(shown, options):
                chosen.append(term)
            if len(chosen) == WRONG_OPTIONS:
                break
    options = [term.forms[frame] for term in chosen]
    return options if len(options) >= FEWEST_WRONG and not stands_out(shown, options) else []


def may_be_one(term: Term, other: Term) -> bool:
    """Whether they may be two names of one thing, or one a kind of the other."""
    if term is other or other.concept.id in term.akin:
        return True
    for first, second in permutations((term, other)):
        is_within = first.roots <= second.roots or _share(first.meaning, second.meaning) > WITHIN
        if is_within and not _differ_by_prefix(first, second):
            return True
        if _has_for_genus(first, second) or _goes_by(first, second):
            return True
    return likeness(term, other) > SAME_MEANING and not are_siblings(term, other)


def are_siblings(term: Term, other: Term) -> bool:
    """Two that one author sets side by side, as "fixed cost" and "sunk cost"."""
    is_alike = _differ_by_prefix(term, other) or (
        len(term.stems) == len(other.stems) > 1 and term.stems[-1] == other.stems[-1]
    )
    first, second = term.concept, other.concept
    return bool(is_alike and first.definition and second.definition and first.home == second.home)


def are_of_a_form(term: Term, other: Term) -> bool:
    """Whether a definition's grammar would suit both names alike."""
    one_class = (Frame.ADJECTIVE in term.forms) == (Frame.ADJECTIVE in other.forms)
    return one_class and _shape(term.concept.name) == _shape(other.concept.name)


def likeness(term: Term, other: Term) -> float:
    """Of their definitions."""
    return cosine(term.meaning, other.meaning)


def lure(answer: Term, term: Term) -> float:
    """How readily a student who half remembers would take the one for the other."""
    head, other_head = answer.stems[-1], term.stems[-1]
    return (
        likeness(answer, term)
        + 0.6 / (1 + abs(answer.position - term.position))
        - 0.1 * (term.position > answer.position)
        + 0.35 * (head == other_head)
        + 0.15 * (head[-3:] == other_head[-3:])
        + 0.15 * (len(answer.stems) == len(term.stems))
        + 0.2 * (term.concept.id in answer.listed_with)
        + 0.2 * bool(term.concept.definition)
        + 0.3 * term.concept.weight
    )


def stands_out(answer: Words, others: Iterable[Words]) -> bool:
    lengths = [len(other.text) for other in others]
    return not min(lengths) / LONGER - 1 <= len(answer.text) <= max(lengths) * LONGER + 1


def _is_of_a_size(option: Words, other: Words) -> bool:
    shorter, longer = sorted((len(option.text), len(other.text)))
    return longer <= 2 * shorter + len(" word")


def _could_fit(term: Term, answer: Term, said: Vector, *, defines: bool) -> bool:
    if defines and are_siblings(term, answer):
        return False
    if cosine(said, term.meaning) > NEAR_MEANING:
        return True
    if defines and term.concept.definition:
        return False
    # "Stamp Act" and "Sugar Act" are two things, but one process may be "iterative" and "linear".
    are_names = all(each.concept.name.istitle() for each in (term, answer))
    is_twin = are_names and term.stems[-1] == answer.stems[-1]
    shares_a_word = not is_twin and not term.roots.isdisjoint(answer.roots)
    is_related = (
        term.concept.id in answer.listed_with
        or not term.akin.isdisjoint(answer.akin)
        or term.roots <= answer.meaning.keys()
        or answer.roots <= term.meaning.keys()
    )
    # What a whole book is about, as "molecule" in chemistry, is broader than most answers.
    is_broad = len(term.stems) == 1 and term.spread > max(WIDESPREAD, 2 * answer.spread)
    if shares_a_word or is_broad or (is_related and not defines):
        return True
    return _share(said, term.company) > SAID_SOMEWHERE or any(
        _share(said, roots) > SAID_AT_ONCE for roots in term.sayings
    )


def _share(said: Vector, roots: Container[str]) -> float:
    shared = math.fsum(weight for key, weight in said.items() if key in roots)
    return shared and shared / math.fsum(said.values())


def _shape(option: str) -> tuple[bool, bool, bool]:
    name = option.removeprefix("a ").removeprefix("an ")
    return name[0].isupper(), name.isupper(), is_plural(name)


def _differ_by_prefix(term: Term, other: Term) -> bool:
    """As "endothermic" and "exothermic" do."""
    if len(term.stems) != len(other.stems):
        return False
    pairs = [pair for pair in zip(term.stems, other.stems, strict=True) if pair[0] != pair[1]]
    return len(pairs) == 1 and pairs[0][0][-6:] == pairs[0][1][-6:]


def _has_for_genus(term: Term, other: Term) -> bool:
    """As "activity: the rate of decay of a sample" has "rate of decay"."""
    words = map(root, content_words(term.concept.definition or term.concept.excerpt))
    rest = [word for word in words if word not in term.roots][:GENUS]
    own = other.roots - term.roots
    return bool(own) and any(own.issubset(roots) for roots in (rest, *term.kinds))


def _goes_by(term: Term, other: Term) -> bool:
    """Whether the other's name is its alias, or could be short for it, as "emf" is."""
    name, short = term.concept.name.lower(), other.concept.name.lower()
    if short in (alias.lower() for alias in term.concept.aliases):
        return True
    if len(short) > 5 or len(term.stems) < 2 or not short.isalpha():
        return False
    letters = ".*".join(short[:-1])
    return term.stems[-1].lower().startswith(short[-1]) and bool(re.match(letters, name))
