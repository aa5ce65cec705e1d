"""The paper's term checker, for any text: which of its terms will a readership find hard?"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.terms import HARD, HardTerm, Readership
from analysis.terms.rating import rate_terms
from analysis.text.english import frequency
from analysis.text.english.normal_form import is_abbreviation, stems
from analysis.text.prose import Prose, Sentence

_PHRASE = re.compile(r"(?:P'|[APNS])+[NS]")  # over tags: "Ohm's law", "latent heat"
LONGEST_PHRASE = 4  # tokens

TermKey = tuple[str, ...]  # a term's stems, the same for singular and plural


@dataclass(frozen=True, slots=True)
class _Occurrence:
    section: str
    written: str
    places: range  # counted in tokens from the start of the text


def hard_terms(prose: Prose, readership: Readership) -> list[HardTerm]:
    """The hard and much used first. A word counts apart only where it is outside a hard phrase."""
    phrases: dict[TermKey, list[_Occurrence]] = defaultdict(list)
    words: dict[TermKey, list[_Occurrence]] = defaultdict(list)
    offset = 0
    for section, sentences in prose.items():
        for sentence in sentences:
            for first, last in _candidates(sentence):
                tokens = sentence.tokens[first:last]
                key = tuple(stem for token in tokens for stem in stems(token))
                written = re.sub(r" (?=['’])", "", " ".join(tokens))
                occurrence = _Occurrence(section, written, range(offset + first, offset + last))
                (phrases if len(tokens) > 1 else words)[key].append(occurrence)
            offset += len(sentence.tokens)

    hard_phrases = _hard(list(filter(_is_set_phrase, phrases.values())), readership)
    taken = {place for _, uses in hard_phrases for use in uses for place in use.places}
    alone = ([use for use in uses if use.places[0] not in taken] for uses in words.values())
    found = [term for term, _ in hard_phrases + _hard(list(filter(None, alone)), readership)]
    return sorted(found, key=lambda hard: ((HARD - hard.difficulty) * hard.count**0.5, hard.term))


def _candidates(sentence: Sentence) -> Iterator[tuple[int, int]]:
    for phrase in _PHRASE.finditer(sentence.tags):
        if len(phrase[0]) <= LONGEST_PHRASE:
            yield phrase.span()
    for index, (token, tag) in enumerate(zip(sentence.tokens, sentence.tags, strict=True)):
        # A name is unfamiliar without being hard. The tagger takes many rare words for names,
        # so it is believed only of a word whose capital the start of a sentence does not explain.
        name = token[0].isupper() and not is_abbreviation(token)
        if name and ((tag == "P" and index > 0) or frequency.capitalised(token.lower()) > 0.9):
            continue
        if len(token) > 2 and token[0].isalpha() and not re.search(r"[\d_.]", token):
            yield index, index + 1


def _is_set_phrase(uses: list[_Occurrence]) -> bool:
    """One that this text repeats or others use, rather than any adjective beside any noun."""
    return len(uses) > 1 or frequency.academic(uses[0].written.lower()) > 0


def _name(uses: list[_Occurrence]) -> str:
    """The commonest form, without a capital that it owes to a sentence or a heading."""
    forms = Counter(use.written for use in uses)
    name = min(forms, key=lambda form: (not form[0].islower(), -forms[form]))
    return " ".join(word.lower() if _is_common_noun(word) else word for word in name.split())


def _is_common_noun(word: str) -> bool:
    bare = re.sub("['’]s$", "", word)
    return bare.istitle() and frequency.capitalised(bare.lower()) < 0.5


def _hard(
    candidates: list[list[_Occurrence]], readership: Readership
) -> list[tuple[HardTerm, list[_Occurrence]]]:
    names = [_name(uses) for uses in candidates]
    ratings = rate_terms(names, [readership])[readership.name]
    return [
        (HardTerm(name, rating, len(uses), uses[0].section), uses)
        for name, rating, uses in zip(names, ratings, candidates, strict=True)
        if rating > HARD
    ]
