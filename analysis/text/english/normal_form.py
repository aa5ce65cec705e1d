"""One form for a name, whatever its case, number, hyphens or spelling."""

import re
import unicodedata
from functools import lru_cache

from analysis.text.tokens import tokenize

PLURAL_ENDING = "(?:e?s)?"  # to follow a name in a pattern that takes either number

_IRREGULAR_PAIRS = """
    axes:axis matrices:matrix vertices:vertex indices:index apices:apex cortices:cortex
    helices:helix appendices:appendix phenomena:phenomenon criteria:criterion
    mitochondria:mitochondrion ganglia:ganglion automata:automaton spectra:spectrum quanta:quantum
    maxima:maximum minima:minimum extrema:extremum momenta:momentum equilibria:equilibrium
    bacteria:bacterium strata:stratum atria:atrium epithelia:epithelium radii:radius loci:locus
    foci:focus fungi:fungus stimuli:stimulus nuclei:nucleus alveoli:alveolus bronchi:bronchus
    villi:villus moduli:modulus genera:genus corpora:corpus children:child men:man women:woman
    feet:foot teeth:tooth mice:mouse lives:life halves:half leaves:leaf shelves:shelf wives:wife
    selves:self gases:gas lenses:lens biases:bias aliases:alias crises:crisis caches:cache
    niches:niche cookies:cookie calories:calorie movies:movie zeroes:zero vetoes:veto echoes:echo
    heroes:hero volcanoes:volcano
"""
_IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_PAIRS.split())
_NOT_PLURAL = re.compile(
    r"(ss|us|is|(om|an|ys|et|ist|at|opt|ust|eth|lit|am|tron)ics)$"
    r"|^(series|species|news|gas|lens|bias|alias|atlas|pancreas|chaos|goods|mores|diabetes)$"
)
_PLURALS = [
    (re.compile(pattern), ending)
    for pattern, ending in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=the|aly|gno|oly)ses$", "sis"),
        (r"(?<=[cglnprt]us)es$|(?<=ss|ch|sh)es$|(?<=x)es$", ""),
        (r"(?<=..[lnrv])ae$", "a"),
        (r"(?<=...)s$", ""),
    ]
]
_SPELLINGS = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"s(?<=\w\w[^vc]is)(?=(e|ed|er|ing|ation)$)", "z"),
        (r"u(?<=\w\w[blmnipvd]ou)(?=r(al|ed|ing|ism|hood)?$)", ""),
        (r"(cent|met|lit|fib)re$", r"\1er"),
        (r"^haem", "hem"),
        (r"sulph", "sulf"),
    ]
]
_PREFIX = re.compile(r"^(non|anti|pre|post|re|co|sub|semi|multi|inter|micro|macro)[-‐‑]")
_ACCENTS = re.compile(r"[\u0300-\u036f\xad]")
_JOINERS = re.compile(r"[-‐‑–_]+")


@lru_cache(maxsize=200_000)
def stems(token: str) -> tuple[str, ...]:
    """A token's words in their plain form. An abbreviation keeps its capitals: AIDS is not aid.

    >>> stems("Half-lives"), stems("CPUs"), stems("'s")
    (('half', 'life'), ('CPU',), ())
    """
    if token.lower() in ("'s", "’s", "'", "’"):
        return ()
    if is_abbreviation(token):
        return (token.removesuffix("s"),)
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", token.lower()))
    words = _JOINERS.split(_PREFIX.sub(r"\1", plain))
    return tuple(_american(singular(word)) for word in words if word) or (token,)


def name_stems(name: str) -> tuple[str, ...]:
    return tuple(stem for token in tokenize(name)[0] for stem in stems(token))


@lru_cache(maxsize=20_000)
def concept_id(name: str) -> str:
    """
    >>> concept_id("Newton’s Second Laws"), concept_id("α-particle")
    ('newton-second-law', 'alpha-particle')
    """
    spelled = "".join(map(_in_ascii, " ".join(name_stems(name)).lower()))
    return "-".join(spelled.split())


def is_abbreviation(token: str) -> bool:
    return 2 <= len(token) <= 6 and token.isalnum() and sum(map(str.isupper, token)) >= 2


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("s", "ae")) and not _NOT_PLURAL.search(word):
        for pattern, ending in _PLURALS:
            if plural := pattern.search(word, len(word) - len("ies")):  # the longest ending
                return word[: plural.start()] + ending
    return word


def both_numbers(name: str) -> tuple[str, ...]:
    """Only a phrase is trusted to have a singular, since "mores" and "physics" have none."""
    bare = name.removesuffix("s") if " " in name else name
    return name, bare, f"{bare}s"


def _american(word: str) -> str:
    for pattern, american in _SPELLINGS:
        word = pattern.sub(american, word)
    return word


def _in_ascii(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    if character in "+#":  # C, C++ and C# are three things
        return " plus " if character == "+" else " sharp "
    if character.isalnum():
        return f" {unicodedata.name(character, 'x').replace('-', ' ').split()[-1].lower()} "
    return " "
