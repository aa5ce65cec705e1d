"""Reads the right answer from a printed solution. Where it could mean two things, there is none."""

import re
import unicodedata
from collections.abc import Sequence

_ALPHABETS = {"bg": "абвгде", "ru": "абвгде", "uk": "абвгде", "el": "αβγδε"}
_LATIN = "abcdefgh"
_VERDICTS = (
    ("True", "False"),
    ("Verdadero", "Falso"),
    ("Verdadeiro", "Falso"),
    ("Vero", "Falso"),
    ("Vrai", "Faux"),
    ("Wahr", "Falsch"),
    ("Richtig", "Falsch"),
    ("Waar", "Onwaar"),
    ("Prawda", "Fałsz"),
    ("Верно", "Неверно"),
)
_VERDICTS_OF_LANGUAGE = {"pt": _VERDICTS[2], "it": _VERDICTS[3]}
_VERDICT = re.compile(
    rf"(?:^|[\n.,;:)] ?)({'|'.join(map('|'.join, _VERDICTS))})(?: ?[.,;:!—–(]|$)",
    re.I | re.M,
)
_ASKS_VERDICT = re.compile(r"\btrue (?:or |/ ?)false|\bT ?/ ?F\b", re.I)
_ANNOUNCED = re.compile(
    r"(?:the )?(?:correct |right |best )?(?:answer|option|choice)(?: is)?:? ", re.I
)
_LETTER = r"[(\[]?([^\W\d_])[)\]]?"
_LETTERS = re.compile(rf"{_LETTER}(?:(?:,? (?:and|&|et|und) |, ?){_LETTER})*\.?")
_LETTER_AND_WORDS = re.compile(r"[(\[]?([^\W\d_])(?:[)\]][.:,]?|[.:,;]| [—–-]) ?(.+)")
_PART = re.compile(r"(?:^|\s|(?=\())\(?[b-hB-H][.)](?:\s|$)|^(?:\d+\.|•) |^\W?\w\W?$|[ⓐ-ⓩ]", re.M)
_FEWEST_WORDS_OF_A_REASON = 5  # "C. Wright Mills" and "E. coli" are no keys


def chosen(stem: str, options: Sequence[str], solution: str, language: str) -> tuple[int, ...]:
    """The options that the solution names, by their letters or their words.

    >>> chosen("Which?", ["ice", "dew", "fog"], "(c)", "en")
    (2,)
    >>> chosen("Define:", ["ice", "dew"], "a. frozen water b. drops on grass", "en")
    ()
    """
    first, _, rest = solution.strip().partition("\n")
    if _PART.search(rest):
        return ()
    first = " ".join(first.split())
    first = first[announced.end() :] if (announced := _ANNOUNCED.match(first)) else first
    folded = [_folded(option) for option in options]
    by_words = tuple(place for place, option in enumerate(folded) if option == _folded(first))
    alphabet = _ALPHABETS.get(language, _LATIN)[: len(options)]
    if _is_bare(first):
        letters = re.findall(r"\b\w\b", first.lower())
        if not set(letters) <= set(alphabet):
            return by_words if len(by_words) == 1 and not rest else ()
        key = tuple(map(alphabet.index, letters))
        is_subset = list(key) == sorted(set(key)) and len(key) < len(options)
        # Where the options are themselves letters, "B" may be the second or the one that says so.
        is_ambiguous = by_words not in ((), key) and not first.startswith("(")
        may_be_first_part = key == (0,) and rest and not _offers_choice(stem, options)
        return key if is_subset and not is_ambiguous and not may_be_first_part else ()
    if len(by_words) == 1 and not rest:
        may_be_place = first.strip("().") in map(str, range(1, len(options) + 1))
        return () if may_be_place and int(first.strip("().")) != by_words[0] + 1 else by_words
    said = _LETTER_AND_WORDS.fullmatch(first)
    if said is None or said[1].lower() not in alphabet or _PART.search(said[2]):
        return ()
    place, words = alphabet.index(said[1].lower()), said[2]
    named = [n for n, option in enumerate(folded) if option and _opens_with(words, option)]
    if named:
        longest = max(named, key=lambda n: len(folded[n]))
        return (place,) if longest == place and _is_whole(words, folded[place], stem) else ()
    is_set_off = words[0].isupper() or first.removesuffix(words).endswith("), ")
    is_reason = len(words.split()) >= _FEWEST_WORDS_OF_A_REASON and is_set_off
    is_initial = any(_opens_with(first, option) for option in folded if option)
    return (place,) if is_reason and not is_initial and _offers_choice(stem, options) else ()


def verdict(stem: str, solution: str, language: str) -> tuple[tuple[str, str], int] | None:
    """The words for true and false, and which of them the solution gives.

    >>> verdict("Fog is a cloud.", "True. It lies on the ground.", "en")
    (('True', 'False'), 0)
    """
    solution = solution.strip()
    if solution.rstrip(".") in ("T", "F") and _ASKS_VERDICT.search(stem):
        return _VERDICTS[0], "TF".index(solution[0])
    found = list(_VERDICT.finditer(solution))
    if len(found) != 1 or found[0].start(1) > 0 or _PART.search(solution):
        return None
    word = found[0][1].capitalize()
    pairs = (_VERDICTS_OF_LANGUAGE.get(language, _VERDICTS[0]), *_VERDICTS)
    pair = next((pair for pair in pairs if word in pair), None)
    return pair and (pair, pair.index(word))


def are_verdicts(options: Sequence[str]) -> bool:
    return {_folded(option).capitalize() for option in options} in map(set, _VERDICTS)


def has_parts(stem: str) -> bool:
    return re.search(r"\(a\).*\(b\)|ⓐ", stem, re.S) is not None


def _is_bare(line: str) -> bool:
    return _LETTERS.fullmatch(line.strip()) is not None


def _folded(words: str) -> str:
    return " ".join(unicodedata.normalize("NFC", words).casefold().split()).rstrip(".")


def _opens_with(words: str, option: str) -> bool:
    return re.match(rf"{re.escape(option)}(?!\w|[.,]\d)", _folded(words)) is not None


def _is_whole(words: str, option: str, stem: str) -> bool:
    """The answer to a part may repeat it first, as in "a. mean: 4.2"."""
    return _folded(words) == option or stem.rstrip().endswith("?") or "___" in stem


def _offers_choice(stem: str, options: Sequence[str]) -> bool:
    asks = stem.rstrip().endswith("?") or "___" in stem
    return asks and len(options) > 2 and not any("?" in option for option in options)
