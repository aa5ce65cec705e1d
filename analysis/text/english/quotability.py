"""Whether a sentence that is worded as a definition still makes sense when quoted alone."""

import re

from analysis.text.prose import Sentence
from analysis.text.tokens import SYMBOL
from epub_tools.book import Section

LONGEST_STATEMENT = 65  # words
ENOUGH_WORDS = 5  # on the side of the term where the meaning stands
MEANING = 14  # the words after a term that must make sense by themselves
OPENING = 7  # the words that say what a sentence is about

_FLAGS = re.IGNORECASE | re.VERBOSE
_PRAISE = r"""important|very|good|better|best|great|major|key|main|most|more|less|least|useful
    |common|popular|powerful|essential|crucial|critical|vital|significant|big|little|widely
    |commonly|frequently|highly|reasonable|integral|dominant|fundamental|helpful|interesting
    |excellent|convenient|valuable|difficult|effective|central|clever|natural|new|simple
    |characteristic|well-known|primary|(?!inter)\w{3,}est"""
_ORDER = "first|second|third|fourth|next|last|same|only|another|similar|default|overall"
# "X is an important part of ..." rates X and does not define it.
_RATES = re.compile(
    rf"""\W*(?:\w+\W+){{0,2}}?(?:is|are)[ ](?:\w+[ ]){{0,2}}
    (?:{_PRAISE}|{_ORDER}|not|also|still|examples?|bit|lot|fact|subject|topic|reason|exception
      |basis|reflection|one[ ]of|a[ ]result|(?:term|concept)[ ]that[ ]is)\b""",
    _FLAGS,
)
# Nor does "A popular way to sort is called X" tell X from the other ways.
_ONE_OF_SEVERAL = re.compile(
    rf"(?:another|one|some|note|(?:an?|the)[ ](?:others?|{_PRAISE}|{_ORDER}))\b", _FLAGS
)
_NOT_GENERAL = re.compile(
    r"""\b(?:(?:this|next|previous|later|following|last)[ ](?:\w+[ ])?
             (?:chapter|section|module|book|appendix|column|row)s?
          | (?:we|you)(?:[ ]will|[ ]shall|['’]ll)[ ](?!define|call|say|refer)\w+
          | (?:this|our|the[ ](?:previous|first|second))[ ](?:example|case)
          | (?:saw|seen|shown|described)[ ]above|so[ ]far|the[ ]following|as[ ]follows)\b
      | ^(?:for[ ]example|for[ ]instance|exercise|solution|suppose|in[ ]this|perhaps)\b""",
    _FLAGS,
)
# "This problem" or "such a table" means nothing away from its paragraph.
_POINTER = re.compile(r"(?i)\b(?:this|these|such an?|the (?:resulting|analogous|latter|former))\b")
_PRONOUN = re.compile(r"(?i)\b(?:such(?! as| that)|it|they|them|he|she)\b")
_CONCLUDES = re.compile(r"(?i)(?:therefore|thus|hence|so|for this reason)\b")
_GOES_ON = re.compile(
    r"""^(?:such|then|so|but|and|once|indeed|instead|of[ ]course)\b
      | ^(?:\S+[ ]){0,4}(?:its?|they|their|them|he|she|also|thus|therefore|however)\b""",
    _FLAGS,
)
_LEANS = re.compile(r"(?i)\b(?:those|such(?! as| that)|that(?: is)? called)\b")
_CARRIES_ON = re.compile(r"(?:It|They|This|These|Such|That is|In other words)\b")
_ANECDOTE = re.compile(r"[$£€]\d|\d%|\d{3}|\b(?:[Ww]e|[Yy]ou|I)\b")
_NAMING_WORDS = re.compile(
    r"(?i)\b(?:is|are|be|called|termed|known|referred|to|as|an?|the|often|\w+ly)\b"
)
# What narrows "a gas" down to one that deserves a name.
_RESTRICTS = re.compile(
    r"(?i)\b(?:that|which|who|whose|where|when|if|of|with|without|between|for|from|by|at"
    r"|\w+ing|(?!call|term|referr)\w+ed)\b|[,—] ?an? "
)
_REASON = re.compile(r",? ?(?:because|if|when|since)\b")
_FIGURE = r"(?:\[link\]|(?:Figure|Fig\.|Table)\s+\d+(?:[.-]\d+)*)(?:[a-z]|\([a-z]\))?"
_SHOWN = rf"(?:as\s+)?(?:shown|illustrated|seen|depicted)\s+in\s+{_FIGURE}"
# An aside that a sentence is whole without.
FIGURE_REFERENCE = re.compile(
    rf"\s+\((?:see\s+|(?:as\s+)?shown\s+in\s+)?{_FIGURE}\)"
    rf"|,\s+{_SHOWN}(?:,(?=\s+(?:is|are)\b)|(?=[.,;]))"
)
# With one of these left in it, a sentence needs the page that it stands on.
_POINTS_AT_THE_PAGE = re.compile(
    r"""\[link\] | \b(?:figures?|fig\.|tables?|equations?|examples?|listing|exercise)[ ]\(?\d
      | \b(?:shown|listed|given|described|discussed|defined|see)[ ](?:above|below|earlier)
      | \bhere\b | \b(?:above|below)[.,] | \bthe[ ](?:above|figure|diagram)\b""",
    _FLAGS,
)
# Over tags: a sentence's opening phrase, and a comma followed by a subject and its verb.
_FRONTED = re.compile(r"R?[IWGE][^.]*")
_CLAUSE = re.compile(r"\.D[^W.VM]*(?<!I)[VM]")
# A formula that holds the full stop makes two sentences pass for one.
_HIDDEN_STOP = re.compile(r"\.\s+[A-Z]")


def general_statement(section: Section, sentence: Sentence) -> str:
    """A general statement without a note's mark or "(Figure 2)"; "" for any other sentence."""
    tokens = list(zip(sentence.tokens, sentence.starts, strict=True))
    complete = "." in sentence.tokens[-3:] and not sentence.tokens[0][0].islower()
    if not complete or len(sentence.words) > LONGEST_STATEMENT:
        return ""
    if tokens[-1][0][0] == SYMBOL or tokens[-1][0].isdigit():
        tokens.pop()
    ends = (at + len(token) for token, at in tokens if token[0] == SYMBOL)
    if any(_HIDDEN_STOP.match(section.text, end - 1, sentence.end) for end in ends):
        return ""
    statement = tidy(section.text[sentence.start : tokens[-1][1] + len(tokens[-1][0])])
    statement = FIGURE_REFERENCE.sub("", statement)
    return (
        "" if _NOT_GENERAL.search(statement) or _POINTS_AT_THE_PAGE.search(statement) else statement
    )


def ends_an_opening_phrase(tags: str, end: int) -> bool:
    """In "In a calorimeter, the water warms" a clause follows the comma, and not a gloss."""
    fronted = _FRONTED.fullmatch(tags, endpos=end) and tags.startswith(".D", end)
    return bool(fronted or _CLAUSE.match(tags, end))


def states_a_meaning(lead: str, rest: str) -> bool:
    """Whether the words after the term give a meaning. `lead` is the words before it."""
    words = rest.split()
    near = " ".join(lead.split()[-OPENING:] + words[:MEANING])
    return len(words) > ENOUGH_WORDS + 1 and not _RATES.match(rest) and not _POINTER.search(near)


def names_a_meaning(lead: str, rest: str) -> bool:
    """Whether the words before "is called" and the term, or a reason after, give a meaning."""
    opening = " ".join(lead.split()[:OPENING])
    if _ONE_OF_SEVERAL.match(lead) or _CONCLUDES.match(lead) or _POINTER.search(opening):
        return False
    if _REASON.match(rest) and len(rest.split()) > ENOUGH_WORDS:
        return not _points_back(lead)
    enough = _words_told(lead) >= (2 * ENOUGH_WORDS if _points_back(lead) else ENOUGH_WORDS - 1)
    return enough and bool(_RESTRICTS.search(lead))


def names_what_went_before(lead: str, before: str) -> bool:
    """Whether "This process is called" and the like take a meaning from the statement before."""
    leans = _POINTER.search(lead) or (lead.startswith("The ") and _words_told(lead) == 1)
    if not leans or _ONE_OF_SEVERAL.match(lead) or "like this" in lead:
        return False
    faults = (_GOES_ON, _POINTER, _ANECDOTE)
    return len(before.split()) >= 2 * ENOUGH_WORDS and not any(
        fault.search(before) for fault in faults
    )


def leans_back(lead: str) -> bool:
    """Whether the words before a term need the sentence before them."""
    return bool(_POINTER.search(lead) or _GOES_ON.search(lead) or _LEANS.search(lead))


def carries_on(sentence: str) -> bool:
    """Whether a sentence carries on about what the one before it named."""
    return bool(_CARRIES_ON.match(sentence))


def tidy(words: str) -> str:
    return " ".join(words.replace("\xad", "").split())


def _points_back(lead: str) -> bool:
    words = lead.split()
    ends = " ".join(words[:5] + words[-4:])
    return bool(_POINTER.search(ends) or _PRONOUN.search(ends))


def _words_told(lead: str) -> int:
    return len(_NAMING_WORDS.sub("", lead).split())
