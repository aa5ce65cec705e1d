"""Which sections of a book answer a query, the best first."""

import math
import os
import re
import unicodedata
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from analysis.findings import Concept
from analysis.text.english.stemming import stem
from lti_app.core.errors import Refusal
from lti_app.course.guides import Guide, once_per_guide
from lti_app.search.index import UNSPACED, WORD, Index, IndexedSection, fold

MOST_WORDS = 40
LONGEST_QUERY = 500

_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_FILLERS = ("a", "an", "and", "are", "does", "how", "in", "is", "of", "the", "to", "what", "why")
_GAP = r"[\s‐–-]+"
_ANY_PUNCTUATION = r"[^\w\x00]+"  # within one block
_AROUND_WORDS = ".:?!¿¡'()[]{}"
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d)|[;—…、。]")  # but 1,000 is one number


def _terms(index: Index, query: str) -> list[tuple[str, bool]]:
    """Each word or quoted phrase, and whether it must be matched as it is."""
    if len(WORD.findall(query)) > MOST_WORDS or len(query) > LONGEST_QUERY:
        raise Refusal(
            f"A search takes up to {MOST_WORDS} words and {LONGEST_QUERY} characters. "
            "Choose the most telling words."
        )
    terms: list[tuple[str, bool]] = []
    for phrase, typed in _TERM.findall(fold(unicodedata.normalize("NFC", query))):
        if phrase.strip():
            terms.append((phrase.strip(), True))
        for part in filter(None, _SEPARATOR.split(typed)):
            terms += [(word, False) for word in _words_meant(index, part)]
    terms = list(dict.fromkeys(terms))
    return [term for term in terms if term[1] or term[0] not in _FILLERS] or terms


def _words_meant(index: Index, typed: str) -> list[str]:
    """Signs are part of a term, such as "c++" or "m/s", only if the book writes it so."""
    term = typed.strip(_AROUND_WORDS)
    words = _words(term)
    return [term] if term and words != [term] and _is_written(index, term) else words


def _words(text: str) -> list[str]:
    return "".join(" " if unicodedata.category(sign)[0] in "PS" else sign for sign in text).split()


def _is_written(index: Index, term: str) -> bool:
    pattern = re.compile(_pattern(index, term, exact=True))
    return any(pattern.search(page.text) for page in index.pages)


def patterns_for(index: Index, query: str) -> list[re.Pattern[str]]:
    """For each term, what finds a word in any of its forms, or a phrase however it is spaced."""

    def pattern(term: str, exact: bool) -> str:
        if exact and (words := _words(term)) and not _is_written(index, term):
            return _pattern(index, " ".join(words), exact, gap=_ANY_PUNCTUATION)
        return _pattern(index, term, exact)

    return [re.compile(pattern(term, exact)) for term, exact in _terms(index, query)]


def _pattern(index: Index, term: str, exact: bool, gap: str = _GAP) -> str:
    if index.is_english and not exact and re.fullmatch("[a-z]{3,}", term):
        forms = _forms(index, term)
        head = os.path.commonprefix(forms)
        rest = f"(?:{'|'.join(form.removeprefix(head) for form in forms)})(?![a-z])"
    else:
        head, *others = re.split(r"(?<=\w)-(?=\w)|\s+", term)
        rest = "".join(gap + re.escape(part) for part in others)
        rest += r"(?!\w)" if _has_edge(term[-1]) else ""
    head = re.escape(head)
    # A pattern that opens with plain letters is searched far faster than one with \b.
    return head + (rf"(?<![^\W\d_]{head})" if _has_edge(term[0]) else "") + rest


def _has_edge(letter: str) -> bool:
    return letter.isalnum() and not UNSPACED.match(letter)


def _forms(index: Index, word: str) -> list[str]:
    wanted = stem(word)
    # A stem's last letter may not be in all its words: "densiti" of density, "use" of using.
    opening = os.path.commonprefix([word, re.sub("(?<=.)[ei]$", "", wanted)])
    alike = re.findall(f"{opening}(?<![a-z]{opening})[a-z]*", index.vocabulary)
    return sorted({word, *(other for other in alike if stem(other) == wanted)})


def search(
    index: Index, patterns: list[re.Pattern[str]], *, home: str = ""
) -> list[IndexedSection]:
    """The sections that have every term, by BM25. `home` is the one that teaches the query."""
    usual = sum(len(page.text) for page in index.pages) / len(index.pages) or 1
    scores = {page: 0.0 for page in index.pages if patterns}
    for pattern in patterns:
        counts = {page: len(pattern.findall(page.text)) for page in scores}
        if not any(counts.values()):
            return []
        having = sum(
            bool(counts[page] if page in counts else pattern.search(page.text))
            for page in index.pages
        )
        rarity = math.log(1 + len(index.pages) / (1 + having))
        scores = {
            page: scores[page] + rarity * _prominence(pattern, page, times, usual)
            for page, times in counts.items()
            if times
        }
    phrases = [
        re.compile(f"{left.pattern}{_GAP}(?:(?:{'|'.join(_FILLERS)}) )*{right.pattern}")
        for left, right in pairwise(patterns)
    ]

    def rank(page: IndexedSection) -> tuple[bool, float]:
        together = sum(bool(phrase.search(page.text)) for phrase in phrases) / (len(phrases) or 1)
        return page.section_id == home, scores[page] * (1 + together) * (1 if page.is_body else 0.5)

    return sorted(scores, key=rank, reverse=True)


def _prominence(
    pattern: re.Pattern[str], page: IndexedSection, times: int, usual_length: float
) -> float:
    damping = 0.6 + 0.6 * len(page.text) / usual_length
    return times / (times + damping) + bool(pattern.search(page.title)) / 2


def concept_named(guide: Guide, query: str) -> Concept | None:
    return _concepts_by_name(guide).get(_name(unicodedata.normalize("NFC", query)))


@once_per_guide
def _concepts_by_name(guide: Guide) -> dict[str, Concept]:
    return {
        _name(name): concept
        for concept in sorted(guide.findings.concepts.values(), key=lambda c: c.weight)
        for name in (*concept.aliases, concept.name)
    }


def _name(text: str) -> str:
    return " ".join(
        [word.removesuffix("s") for word in WORD.findall(fold(text)) if word not in _FILLERS]
    )


def respelled(index: Index, query: str) -> str:
    """The query with each word that the book lacks changed for its nearest, or "" if none is."""
    vocabulary = index.vocabulary.split()

    def nearest(found: re.Match[str]) -> str:
        slips = min(2, len(found[0]) // 4)
        best = process.extractOne(found[0], vocabulary, scorer=OSA.distance, score_cutoff=slips)
        return best[0] if best else found[0]

    mended = WORD.sub(nearest, fold(query))
    return mended if mended != fold(query) and search(index, patterns_for(index, mended)) else ""
