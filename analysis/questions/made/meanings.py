"""What a term means, without its name: to be named from a glossary, or matched with others."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from operator import attrgetter

from analysis.findings import Passage
from analysis.question import Question, QuestionKind, QuestionSource, Words
from analysis.questions.made.gaps import FEWEST_CLUES, LONGEST_STEM, Gap
from analysis.questions.made.rivals import are_of_a_form, are_siblings, likeness, may_be_one
from analysis.questions.made.usage import Frame, Term
from analysis.questions.made.wording import (
    BLANK,
    content_words,
    echoed,
    question_id,
    shuffled,
    words_from,
)
from analysis.text.english import question_cues as cues
from analysis.text.english.turns_of_phrase import ALSO_CALLED, POINTS_AWAY, SEE_INSTEAD
from epub_tools.book import GlossaryEntry, Section

FEWEST_PAIRS, MOST_PAIRS = 3, 4
RELATED = 0.15  # the cosine of two definitions on one matter
MATCH = Words("Match each meaning with its term.")


def glossary_gap(
    term: Term, entries: Mapping[str, Sequence[GlossaryEntry]], sections: Mapping[str, Section]
) -> Gap | None:
    """Its entry with the headword left out. `entries` are those of each section, in order."""
    concept = term.concept
    if (
        not concept.definition
        or len(concept.source) != 1
        or concept.passage.section != concept.home
    ):
        return None
    [source] = concept.source
    section, listed = sections[source.section], entries.get(source.section, ())
    if not (number := bisect_right(listed, source.start, key=attrgetter("offset"))):
        return None
    entry = listed[number - 1]
    headword = section.text[entry.offset : source.start].rstrip().rstrip(":.—–-")
    blank = Passage(section.id, entry.offset, entry.offset + len(headword))
    meaning = entry.definition
    if (
        not 0 < len(headword.split()) <= len(entry.term.split()) + 2
        or len(content_words(meaning)) < FEWEST_CLUES
        or len(meaning.split()) > LONGEST_STEM
        or POINTS_AWAY.search(meaning)
        or SEE_INSTEAD.match(meaning)
        or ALSO_CALLED.search(meaning)
        or echoed(concept.name, meaning) == set(content_words(concept.name))
    ):
        return None
    stem = words_from(section, entry.offset, source.end, [blank])
    return Gap(term, _name(term), Frame.HEADWORD, stem, concept.passage, defines=True)


def confusable(gaps: Iterable[Gap], sections: Mapping[str, Section]) -> dict[Gap, Words]:
    """The few of these definitions that are most easily mixed up, each with its bare meaning."""
    meanings: dict[Term, tuple[Gap, Words]] = {}
    for gap in gaps:
        section = sections[gap.stem.ranges[0].section]
        if gap.term not in meanings and (meaning := _meaning(gap, section)):
            meanings[gap.term] = gap, meaning
    texts = {term: meaning.text for term, (_, meaning) in meanings.items()}
    group = max((_group_of(term, texts) for term in texts), key=len, default=[])
    return dict(meanings[term] for term in group) if len(group) >= FEWEST_PAIRS else {}


def matching(section: str, meanings: Mapping[Gap, Words]) -> Question:
    identity = question_id(section, (meaning.text for meaning in meanings.values()))
    names = {meaning: _name(gap.term) for gap, meaning in meanings.items()}
    prompts, options = shuffled(list(names), identity), shuffled(list(names.values()), identity)
    passages = [gap.passage for gap in meanings]
    start, end = min(each.start for each in passages), max(each.end for each in passages)
    return Question(
        identity,
        QuestionSource.MADE,
        QuestionKind.MATCH,
        section,
        MATCH,
        options,
        prompts,
        key=tuple(options.index(names[prompt]) for prompt in prompts),
        concepts=tuple(sorted(gap.term.concept.id for gap in meanings)),
        passage=Passage(section, start, end),
    )


def _name(term: Term) -> Words:
    return Words(term.concept.name)


def _meaning(gap: Gap, section: Section) -> Words | None:
    """What follows the headword, or the "is" of a sentence that opens with its term."""
    stem, blank = gap.stem, gap.stem.blanks[0]
    opens = stem.text.removeprefix("The ").startswith(BLANK)
    if not opens or len(stem.blanks) > 1 or gap.answer.ranges:
        return None
    end = stem.ranges[-1].end
    if gap.frame is Frame.HEADWORD:
        return words_from(section, gap.term.concept.source[0].start, end)
    link = cues.MEANING_NEXT.match(section.text, blank.end, end)
    is_whole = link and gap.frame is not Frame.PLURAL
    return words_from(section, link.end(), end - 1) if link and is_whole else None


def _group_of(first: Term, meanings: Mapping[Term, str]) -> list[Term]:
    """It, and the terms that are close to most of its group and fair beside all of it."""
    group = [first]
    for term in meanings:
        is_close = 2 * sum(_are_close(term, other) for other in group) > len(group)
        if is_close and len(group) < MOST_PAIRS and _is_fair([*group, term], meanings):
            group.append(term)
    return group


def _are_close(term: Term, other: Term) -> bool:
    return are_of_a_form(term, other) and (
        are_siblings(term, other)
        or likeness(term, other) >= RELATED
        or other.concept.id in term.listed_with
    )


def _is_fair(group: Sequence[Term], meanings: Mapping[Term, str]) -> bool:
    """A meaning may echo only a word that all the names have."""
    if any(may_be_one(*pair) for pair in combinations(group, 2)):
        return False
    shared = set.intersection(*(set(content_words(term.concept.name)) for term in group))
    return all(echoed(term.concept.name, meanings[term]) <= shared for term in group)
