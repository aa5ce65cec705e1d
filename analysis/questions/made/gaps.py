"""A definition or a key sentence of a section, with its term left out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from analysis.findings import Passage
from analysis.question import Words
from analysis.questions.made.statements import (
    is_general,
    leans_back,
    sentence_before,
    statement_end,
)
from analysis.questions.made.usage import Frame, Place, Term
from analysis.questions.made.wording import BLANK, content_words, echoed, words_from
from analysis.text.english import question_cues as cues
from analysis.text.english.quotability import tidy
from analysis.text.prose import Sentence
from epub_tools.book import BlockKind

FEWEST_CLUES = 4  # words of substance in a definition; a statement needs two more
LONGEST_STEM = 55  # words
COMFORTABLE = 30

_ABBREVIATION = re.compile(r"\s*\((?:or\s+)?[^\s()]{1,8}\)")


@dataclass(frozen=True, slots=True)
class Gap:
    term: Term
    answer: Words
    frame: Frame
    stem: Words
    passage: Passage
    defines: bool
    merit: float


def sentence_gaps(
    places: Sequence[Place], sentences: Sequence[Sentence], terms: Mapping[str, Term]
) -> Iterator[Gap]:
    """For the places of one section. Their merit is that of the sentence alone."""
    named = Counter(place.mention.sentence for place in places)
    repeated = Counter((place.mention.sentence, place.mention.concept) for place in places)
    for place in places:
        term, frame, number = terms[place.mention.concept], place.frame, place.mention.sentence
        if not frame or not term.is_named_at(place):
            continue
        blank = _blank(place)
        times = repeated[number, term.concept.id] - (blank.end > place.mention.end)
        if times > 1 or not (stem := _stem(place, blank, sentence_before(sentences, number))):
            continue
        defines = _defines(place, term, blank)
        clues = len(set(content_words(stem.text)))
        if clues < FEWEST_CLUES + 2 * (not defines) or _is_unfair(term, stem.text, defines):
            continue
        block = place.section.blocks[place.sentence.block]
        merit = 1.0 * defines + 0.1 * min(named[number] - 1, 2) + _merit(place, stem)
        passage = Passage(place.section.id, block.start, block.end)
        yield Gap(term, term.form_at(place), frame, stem, passage, defines, merit)


def _blank(place: Place) -> Passage:
    """It takes in "a" or "an" before the term, and an abbreviation after it."""
    start, end = place.mention.start, place.mention.end
    if place.frame is Frame.COUNTED:
        start = place.sentence.starts[place.tokens.start - 1]
    short = _ABBREVIATION.match(place.section.text, end, place.sentence.end)
    return Passage(place.section.id, start, short.end() if short else end)


def _stem(place: Place, blank: Passage, before: Sentence | None) -> Words | None:
    """The sentence, with the one before it if it leans on that."""
    section, sentence = place.section, place.sentence
    start = sentence.start
    if cues.CONNECTIVE.fullmatch(section.text, start, blank.start):
        start = blank.start
    if not is_general(section, sentence, start):
        return None
    if leans_back(section, sentence, start):
        if not before or not is_general(section, before, before.start):
            return None
        if leans_back(section, before, before.start) or statement_end(before) < before.end:
            return None
        start = before.start
    stem = words_from(section, start, statement_end(sentence), blank)
    return stem if BLANK in stem.text and len(stem.text.split()) <= LONGEST_STEM else None


def _defines(place: Place, term: Term, blank: Passage) -> bool:
    text, sentence = place.section.text, place.sentence
    lead, rest = tidy(text[sentence.start : blank.start]), text[blank.end : sentence.end]
    if any(
        part.section == place.section.id and part.start <= blank.start < part.end
        for part in term.concept.source
        if term.concept.definition
    ):
        return True
    opens = lead.lower() in ("", "the") and not cues.VAGUE.search(rest)
    return bool(cues.NAMES_NEXT.search(lead) or (opens and cues.MEANING_NEXT.match(rest)))


def _is_unfair(term: Term, stem: str, defines: bool) -> bool:
    """The stem names the answer, or the gap is one item of a list that could as well be longer."""
    names = (term.concept.name, *term.concept.aliases)
    if any(echoed(name, stem) == set(content_words(name)) for name in names):
        return True
    lead, _, rest = stem.partition(BLANK)
    is_listed = re.search(r"\b(?:and|or|as|like|including) (?:the )?$", lead) or re.match(
        r",? (?:and|or) |, (?:\S+ ){0,2}\S+, ", rest
    )
    in_brackets = lead.count("(") > lead.count(")")
    return not defines and bool(is_listed or in_brackets)


def _merit(place: Place, stem: Words) -> float:
    """A short general claim about the term is worth more than a detail or a story."""
    section, sentence = place.section, place.sentence
    so_far = section.text[section.blocks[sentence.block].start : sentence.start]
    return (
        0.25 * (place.tokens.start <= 1)
        + 0.15 * (sentence.kind is BlockKind.SUMMARY)
        + 0.1 * (not so_far.strip())
        - 0.3 * (stem.ranges[0].start < sentence.start)
        - 0.4 * bool(cues.TELLS_OF_A_CASE.search(so_far))
        - 0.25 * len(cues.VAGUE.findall(stem.text))
        - 0.2 * sentence.tags.count("#")
        - 0.15 * sentence.tags.count("$")
        - 0.1 * min(sentence.tags.count("P"), 3)
        - 0.015 * max(len(stem.text.split()) - COMFORTABLE, 0)
    )
