"""A definition or a key sentence of a section, with its term left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.findings import SURE_TERM, Passage
from analysis.question import Words
from analysis.questions.made.statements import (
    is_general,
    leans_back,
    sentence_before,
    sets_the_scene,
    statement_end,
    statement_start,
)
from analysis.questions.made.usage import Frame, Place, Term
from analysis.questions.made.wording import BLANK, content_words, echoed, words_from
from analysis.text.english import question_cues as cues
from analysis.text.prose import Sentence
from epub_tools.book import BlockKind, Section

FEWEST_CLUES = 4  # words of substance in a definition; a statement needs one more
LONGEST_STEM = 55  # words
COMFORTABLE = 30
MOST_BLANKS = 2

_ABBREVIATION = re.compile(r"\s*\((?:or\s+)?[^\s()]{1,8}\)")


@dataclass(frozen=True, slots=True)
class Gap:
    term: Term
    answer: Words
    frame: Frame
    stem: Words
    passage: Passage
    defines: bool


def gap_at(place: Place, term: Term, sentences: Sequence[Sentence]) -> Gap | None:
    """None where the sentence would be no fair question."""
    if not (frame := place.frame) or not term.is_named_at(place):
        return None
    defines = is_defined_at(place, term)
    if _disagrees(place, frame) or (not defines and _points_back(place, term)):
        return None
    before = sentence_before(sentences, place.mention.sentence)
    if (start := _stem_start(place, before)) is None:
        return None
    end = statement_end(place.sentence)
    alike = [
        other
        for other in term.places
        if other.section is place.section
        and start <= other.mention.start < end
        and other.written.lower() == place.written.lower()
        and other.frame
        and (other.frame is Frame.COUNTED) == (frame is Frame.COUNTED)
    ]
    stem = words_from(place.section, start, end, [_blank(other) for other in alike])
    if not 1 <= len(alike) == stem.text.count(BLANK) <= MOST_BLANKS:
        return None
    if _is_unfair(term, stem.text, defines=defines):
        return None
    block = place.section.blocks[place.sentence.block]
    passage = Passage(place.section.id, block.start, block.end)
    return Gap(term, term.form_at(place), frame, stem, passage, defines)


def is_defined_at(place: Place, term: Term) -> bool:
    section, sentence, mention = place.section, place.sentence, place.mention
    if term.concept.definition and any(
        part.section == section.id and part.start <= mention.start < part.end
        for part in term.concept.source
    ):
        return True
    lead = sentence.tokens[: place.tokens.start]
    if not lead or (len(lead) == 1 and lead[0] in ("The", "A", "An")):
        means = cues.MEANING_NEXT.match(section.text, _blank(place).end, sentence.end)
        return bool(means) and cues.VAGUE.isdisjoint(sentence.tokens)
    return not cues.NAMING_WORDS.isdisjoint(lead[-3:]) and bool(
        cues.NAMES_NEXT.search(" ".join(lead[-6:]))
    )


def sentence_merit(section: Section, sentence: Sentence) -> float:
    """A short general claim is worth more than a detail, a story or a step in an argument."""
    tokens, tags = [token.lower() for token in sentence.tokens], sentence.tags
    opening = section.blocks[sentence.block].start
    is_past = any(
        token in cues.PAST or (tag == "V" and token.endswith("ed"))
        for token, tag in zip(tokens, tags, strict=True)
    )
    return (
        0.15 * (sentence.kind is BlockKind.SUMMARY)
        + 0.1 * (sentence.start - opening < len("\n\n"))
        - 0.3 * (not cues.LEANING.isdisjoint(tokens[:6]))
        - 0.5 * bool(cues.TELLS_OF_A_CASE.search(section.text, opening, sentence.end))
        - 0.3 * is_past
        - 0.25 * len(cues.VAGUE.intersection(tokens))
        - 0.08 * max(tokens.count("the") - 2, 0)
        - 0.2 * min(tags.count("#"), 3)
        - 0.25 * min(tags.count("$"), 2)
        - 0.1 * min(tags.count("P"), 2)
        - 0.015 * max(len(tokens) - COMFORTABLE, 0)
    )


def _disagrees(place: Place, frame: Frame) -> bool:
    """Its verb shows a number that its form does not, as in "media are"."""
    verb = place.sentence.tokens[place.tokens.stop :][:1]
    verbs = cues.SINGULAR_VERBS if frame is Frame.PLURAL else cues.PLURAL_VERBS
    return not verbs.isdisjoint(verb)


def _points_back(place: Place, term: Term) -> bool:
    """In "The treaty was rejected", the word only stands for something that was named earlier."""
    own, tokens = place.tokens, place.sentence.tokens
    lead = {token.lower() for token in tokens[max(own.start - 2, 0) : own.start]}
    if lead & {"this", "these", "those", "such"} or tokens[own.start - 1] == "that":
        return True
    concept = term.concept
    is_term = concept.definition or concept.weight >= SURE_TERM
    is_plain = len(own) == 1 and concept.name.islower() and not is_term
    return is_plain and "the" in lead and "of" not in tokens[own.stop :][:1]


def _blank(place: Place) -> Passage:
    """It takes in "a" or "an" before the term, and an abbreviation after it."""
    start, end = place.mention.start, place.mention.end
    if place.frame is Frame.COUNTED:
        start = place.sentence.starts[place.tokens.start - 1]
    short = _ABBREVIATION.match(place.section.text, end, place.sentence.end)
    return Passage(place.section.id, start, short.end() if short else end)


def _stem_start(place: Place, before: Sentence | None) -> int | None:
    """That of its sentence, or of the one before if it leans on that. None if neither will do."""
    section, sentence, blank = place.section, place.sentence, _blank(place)
    start = statement_start(section, sentence)
    if cues.CONNECTIVE.fullmatch(section.text, start, blank.start):
        start = blank.start
    if blank.start < start or not is_general(section, sentence, start):
        return None
    if not leans_back(section, sentence, start):
        return start
    if before and sets_the_scene(section, before, sentence):
        return statement_start(section, before)
    return None


def _is_unfair(term: Term, stem: str, *, defines: bool) -> bool:
    """It says too little, names the answer, or leaves out one item of a list that could go on."""
    if len(set(content_words(stem))) < FEWEST_CLUES + (not defines):
        return True
    if len(stem.split()) > LONGEST_STEM:
        return True
    names = (term.concept.name, *term.concept.aliases)
    if any(echoed(name, stem) == set(content_words(name)) for name in names):
        return True
    lead, _, rest = stem.partition(BLANK)
    is_listed = re.search(r"\b(?:and|or|as|like|including) (?:the )?$", lead) or re.match(
        r",? (?:and|or)[ /]|, (?:\S+ ){0,2}\S+, ", rest
    )
    if re.match(r"\W* or (?:\S+ )?\S+$", rest) or lead.endswith("also called "):  # its other name
        return True
    in_brackets = lead.count("(") > lead.count(")")
    return not defines and bool(is_listed or in_brackets)
