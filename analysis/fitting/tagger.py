"""Train the tagger on a Universal Dependencies treebank."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed

from analysis.findings import AnalysisError
from analysis.text.tagger import LETTERS, NOT_SHIPPED, PENN_TAGS, word_by_word
from analysis.text.tokens import tokenize

CONFIG = Path(__file__).with_suffix(".cfg")
SENTENCES_PER_STEP = 32
LEARNING_RATE = 0.006
# Textbooks are full of words that the treebank lacks. Hiding the rare ones at times teaches the
# tagger to go by ending and context.
RARE, HIDDEN_SHARE = 4, 0.5

Tagged = list[tuple[str, str]]  # a sentence as (token, letter)


def read_treebank(conllu: str) -> list[Tagged]:
    """The sentences of a CoNLL-U file, cut into tokens as we cut books."""
    sentences = []
    for entry in conllu.split("\n\n"):
        rows = [line.split("\t") for line in entry.splitlines()]
        words = [row for row in rows if len(row) == 10 and row[0].isdigit()]
        texts = [row[0].removeprefix("# text = ") for row in rows if row[0].startswith("# text = ")]
        if words and texts:
            sentences.append(_retokenized(texts[0], words))
    if not sentences:
        raise AnalysisError("The treebank has no sentences. Give a file in CoNLL-U format.")
    return sentences


def train_tagger(sentences: Sequence[Tagged], progress: Callable[[float], None]) -> Language:
    pipeline = util.load_model_from_config(util.load_config(CONFIG), auto_fill=True)
    training = pipeline.config["training"]
    fix_random_seed(training["seed"])
    chance = random.Random(training["seed"])
    counts = Counter(token.lower() for sentence in sentences for token, _ in sentence)

    def example(batch: Sequence[Tagged]) -> Example:
        tokens, letters = zip(*(pair for sentence in batch for pair in sentence), strict=True)
        document = Doc(pipeline.vocab, words=list(tokens))
        for index, token in enumerate(tokens):
            if counts[token.lower()] < RARE and chance.random() < HIDDEN_SHARE:
                document[index].norm_ = str(chance.getrandbits(20))
        tags = [PENN_TAGS[letter][0] for letter in letters]
        return Example(document, Doc(pipeline.vocab, words=list(tokens), tags=tags))

    optimizer = pipeline.initialize(lambda: [example(sentences[:2000])])
    epochs = training["max_epochs"]
    for epoch in range(epochs):
        optimizer.learn_rate = LEARNING_RATE * (1 - epoch / epochs)
        shuffled = chance.sample(sentences, len(sentences))
        for first in range(0, len(shuffled), SENTENCES_PER_STEP):
            batch = shuffled[first : first + SENTENCES_PER_STEP]
            pipeline.update([example(batch)], sgd=optimizer, drop=training["dropout"])
        progress((epoch + 1) / epochs)
    return pipeline


def save_tagger(pipeline: Language, folder: Path) -> None:
    pipeline.meta |= {"name": "tagger", "license": "CC BY-SA 4.0", "spacy_version": ">=3.8,<3.9"}
    pipeline.to_disk(folder, exclude=NOT_SHIPPED)


def accuracy(pipeline: Language, sentences: Sequence[Tagged]) -> dict[str, float]:
    """The share of tokens with the right letter, and rightly called adjective, noun or neither."""
    tag = word_by_word(pipeline)
    guessed = "".join(tag([token for token, _ in sentence]) for sentence in sentences)
    wanted = "".join(letter for sentence in sentences for _, letter in sentence)
    pairs = list(zip(guessed, wanted, strict=True))
    coarse = {"A": "A", "N": "N", "S": "N", "P": "N"}
    return {
        "all tags": sum(a == b for a, b in pairs) / len(pairs),
        "adjective, noun or other": sum(coarse.get(a) == coarse.get(b) for a, b in pairs)
        / len(pairs),
    }


def _retokenized(text: str, words: list[list[str]]) -> Tagged:
    owners: dict[int, list[str]] = {}
    position = 0
    for word in words:
        position = max(text.find(word[1], position), position)
        owners.update(dict.fromkeys(range(position, position + len(word[1])), word))
        position += len(word[1])
    tagged = []
    for token, start in zip(*tokenize(text), strict=True):
        parts = {owners[i][0]: owners[i] for i in range(start, start + len(token)) if i in owners}
        heads = [word for word in parts.values() if word[6] not in parts]
        letter = LETTERS.get(heads[0][4], "X") if heads else "X"
        if "-" in token and len(parts) > 1 and heads and heads[0][7] == "amod":
            letter = "A"  # "well-known", which the treebank has as three words
        tagged.append((token, letter if token[0].isalnum() or letter == "'" else "."))
    return tagged
