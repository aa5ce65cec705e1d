"""Two ways to tell that words are akin. `normal_form` is stricter: it is for one word's forms."""

from functools import lru_cache

import snowballstemmer

ROOT_LETTERS = 5


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """
    >>> stem("densities"), stem("density")
    ('densiti', 'densiti')
    """
    return str(snowballstemmer.stemmer("english").stemWord(word))  # threads cannot share a stemmer


def root(word: str) -> str:
    """Cruder than a stem, for where a missed likeness costs more than a false one.

    >>> root("reflects") == root("reflexive")
    True
    """
    return word[:ROOT_LETTERS]
