"""Fit the language part of the enrichment score to teachers' judgements."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from analysis.enrichment.readability import (
    LanguageModel,
    Sentences,
    count_uses,
    log_sentence_length,
    word_features,
)
from analysis.text.tokens import sentence_bounds, tokenize

LANGUAGE_PENALTY = 100.0

TextFeatures = dict[str, float]

_word_features = cache(word_features)


def split_text(text: str) -> Sentences:
    """Plain text, a paragraph to a line, divided as the prose of a book is."""
    sentences = [
        [token for token in tokens[first:last] if token[0].isalnum()]
        for tokens, starts in map(tokenize, text.splitlines())
        for first, last in sentence_bounds(tokens, starts)
    ]
    return [words for words in sentences if words]


def text_features(text: Sentences) -> TextFeatures:
    features: TextFeatures = defaultdict(float, {"sentence length": log_sentence_length(text)})
    uses, firsts = count_uses(text)
    words = uses.total()
    for word, count in uses.items():
        for name, value in _word_features(word).items():
            features[f"every {name}"] += value * count / words
            features[f"first {name}"] += value * firsts[word] / words
    return features


def fit_language(examples: Sequence[TextFeatures], difficulty: Sequence[float]) -> LanguageModel:
    vectorizer = DictVectorizer(sparse=False)
    rows = vectorizer.fit_transform(examples)
    spread = rows.std(axis=0).clip(min=1e-3)  # so that a scarce feature gets no huge weight
    standard = (np.array(difficulty) - np.mean(difficulty)) / np.std(difficulty)
    fitted = Ridge(LANGUAGE_PENALTY).fit(rows / spread, standard)
    names = vectorizer.get_feature_names_out()
    weights = dict(zip(names, (fitted.coef_ / spread).round(4).tolist(), strict=True))

    def group(prefix: str) -> TextFeatures:
        return {n.removeprefix(prefix): w for n, w in weights.items() if n.startswith(prefix)}

    return LanguageModel(
        intercept=round(float(fitted.intercept_), 4),
        sentence_length=weights["sentence length"],
        every_use=group("every "),
        first_use=group("first "),
    )
