"""Parts of speech, one letter a token, so that a phrase pattern is a regular expression.

N noun        S plural noun   P proper noun   A adjective   R adverb
V verb        G -ing form     E participle    M modal       O pronoun
D determiner  I preposition   C conjunction   W wh-word     ' possessive
# number      . punctuation   $ formula or code             X other, or not tagged
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from analysis.findings import AnalysisError
from analysis.models import MODELS

if TYPE_CHECKING:
    from spacy.language import Language

TAGGER_MODEL = MODELS / "tagger"
NOT_SHIPPED = ("vocab", "tokenizer")

# Our tagger learns only the first Penn Treebank tag of each group.
PENN_TAGS = {
    "N": ("NN",),
    "S": ("NNS",),
    "P": ("NNP", "NNPS"),
    "A": ("JJ", "JJR", "JJS", "AFX"),
    "R": ("RB", "RBR", "RBS", "RP"),
    "V": ("VB", "VBZ", "VBP", "VBD"),
    "G": ("VBG",),
    "E": ("VBN",),
    "M": ("MD",),
    "O": ("PRP", "EX"),
    "D": ("DT", "PDT", "PRP$"),
    "I": ("IN", "TO"),
    "C": ("CC",),
    "W": ("WDT", "WP", "WP$", "WRB"),
    "'": ("POS",),
    "#": ("CD",),
    ".": (".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"),
    "X": ("XX",),
}
LETTERS = {tag: letter for letter, tags in PENN_TAGS.items() for tag in tags}


Tagger = Callable[[Sequence[str]], str]  # from a run of tokens to their letters


def load_tagger(name: str | None = None) -> Tagger:
    """Our own tagger, or the installed spaCy pipeline of that name."""
    return whole_pipeline(_installed(name)) if name else word_by_word(shipped_pipeline())


@cache
def shipped_pipeline() -> "Language":
    import spacy

    return spacy.load(TAGGER_MODEL, exclude=NOT_SHIPPED)


@cache
def _installed(name: str) -> "Language":
    import spacy

    remedy = "Install an English spaCy pipeline of that name, or unset FOREREAD_TAGGER."
    try:
        pipeline = spacy.load(name, exclude=("parser", "ner", "lemmatizer"))
    except (OSError, ImportError, AttributeError) as error:
        raise AnalysisError(f"The tagger {name!r} cannot be loaded. {remedy}") from error
    if "NN" not in pipeline.pipe_labels.get("tagger", ()):
        raise AnalysisError(f"{name!r} does not give Penn Treebank tags. {remedy}")
    return pipeline


def whole_pipeline(pipeline: "Language") -> Tagger:
    from spacy.tokens import Doc

    letters = {pipeline.vocab.strings.add(name): letter for name, letter in LETTERS.items()}

    def tag(tokens: Sequence[str]) -> str:
        document = pipeline(Doc(pipeline.vocab, words=list(tokens)))
        return "".join(letters.get(code, "X") for code in document.to_array("TAG").tolist())

    return tag


def word_by_word(pipeline: "Language") -> Tagger:
    """The same letters as `whole_pipeline` gives for our own network, in half the time.

    Its first layer sees one word at a time, so each distinct word need pass through only once.
    That takes spaCy's internals, and saves 1.1 of the 6.1 s of CPU in which OpenStax's
    Microeconomics is read and analysed.
    """
    import numpy as np
    from spacy.tokens import Doc
    from thinc.api import NumpyOps
    from threadpoolctl import threadpool_limits

    component: Any = pipeline.get_pipe("tagger")
    network = component.model
    for layer in network.walk():
        layer.ops = NumpyOps(use_blis=False)  # NumPy's own BLAS is quicker on matrices so small
    embed, encode = map(network.get_ref("tok2vec").get_ref, ("embed", "encode"))
    letters = np.array([ord(LETTERS[label]) for label in component.labels], np.uint8)
    vectors: dict[str, bytes] = {}

    def tag(tokens: Sequence[str]) -> str:
        if new := sorted(set(tokens).difference(vectors)):
            [rows] = embed.predict([Doc(pipeline.vocab, words=new)])
            vectors.update(zip(new, map(np.ndarray.tobytes, rows), strict=True))
        embedded = np.frombuffer(b"".join(map(vectors.__getitem__, tokens)), np.float32)
        [in_context] = encode.predict([embedded.reshape(len(tokens), -1)])
        scores = network.get_ref("softmax").predict(in_context)
        return str(letters[scores.argmax(axis=1)].tobytes().decode())

    on_one_thread: Tagger = threadpool_limits.wrap(limits=1)(tag)
    return on_one_thread
