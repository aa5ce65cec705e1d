"""How hard teachers would find a text's sentences and wording.

The unit is that of the CLEAR corpus: 0 is its average excerpt, and 1 a standard deviation harder.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import msgspec

from analysis.models import MODELS
from analysis.text.english import frequency
from analysis.text.english.word_lists import TELLING_ENDINGS

LANGUAGE_MODEL = MODELS / "language.json"
EXCERPT = 170  # words, as in CLEAR: the share of new words falls as a text grows
GRAMMAR = 6.0  # the Zipf frequency above which a word has a weight of its own: "you", "which"

Sentences = Sequence[Sequence[str]]  # sentences of words, none empty


@dataclass(frozen=True, slots=True)
class LanguageModel:
    intercept: float
    sentence_length: float  # the weight of its logarithm
    every_use: dict[str, float]  # by feature of a word
    first_use: dict[str, float]  # added once in an excerpt: a word repeated is a word learnt


@dataclass(frozen=True, slots=True)
class Judgement:
    """Two parts, whose sum is the difficulty."""

    sentences: float
    wording: float


@cache
def load_model() -> LanguageModel:
    return msgspec.json.decode(LANGUAGE_MODEL.read_bytes(), type=LanguageModel)


def word_features(written: str) -> dict[str, float]:
    parts = frequency.words_in(written.lower())
    if not parts or written[0].isdigit():
        return {"word": 1, "number": 1}
    word = min(parts, key=frequency.general)
    general, academic = frequency.general(word), frequency.academic(word)
    # A rare name troubles a reader less than a rare word does.
    kind = "word" if written[0].islower() else "name"
    features = {
        "word": 1,
        "general": general,
        "academic": academic,
        "family": frequency.family(word),
        "letters": len(word),
        "syllables": frequency.syllables(word),
        "compound": len(parts) > 1,
        "contraction": "'" in word,
        f"bookish {kind}": max(0, academic - general + 2),
    }
    for level in range(max(3, math.ceil(general)), 7):
        features[f"{kind} below {level}"] = level - general
    if general > GRAMMAR:
        features[f"“{word}”"] = 1
    for name, endings in TELLING_ENDINGS.items():
        if word.endswith(endings):
            features[name] = 1
    return features


def log_sentence_length(text: Sentences) -> float:
    """The mean over words, so that a list of short items does not hide long sentences."""
    return sum(len(words) * math.log(len(words)) for words in text) / sum(map(len, text))


def excerpts(text: Sentences) -> Iterator[list[str]]:
    """The words in equal runs of about the length that the teachers judged."""
    words = list(chain.from_iterable(text))
    count = max(1, round(len(words) / EXCERPT))
    for index in range(count):
        yield words[index * len(words) // count : (index + 1) * len(words) // count]


def count_uses(text: Sentences) -> tuple[Counter[str], Counter[str]]:
    """For each word, how often it is used, and in how many excerpts."""
    firsts = chain.from_iterable(map(dict.fromkeys, excerpts(text)))
    return Counter(chain.from_iterable(text)), Counter(firsts)


def make_judge(model: LanguageModel) -> Callable[[Sentences], Judgement]:
    """A judge that weighs each word only once, however many texts it is given."""

    @cache
    def weigh(word: str) -> tuple[float, float]:
        every = first = 0.0
        for name, value in word_features(word).items():
            every += model.every_use.get(name, 0.0) * value
            first += model.first_use.get(name, 0.0) * value
        return every, first

    def judge(text: Sentences) -> Judgement:
        uses, firsts = count_uses(text)
        total = 0.0
        for word, count in uses.items():
            every, first = weigh(word)
            total += every * count + first * firsts[word]
        return Judgement(
            sentences=model.sentence_length * log_sentence_length(text),
            wording=model.intercept + total / uses.total(),
        )

    return judge
