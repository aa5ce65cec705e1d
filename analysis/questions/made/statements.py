"""Which of a section's sentences make sense on a card of their own."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from analysis.text.english.question_cues import (
    ASIDE,
    LEANS_ON_THE_LAST,
    OF_THE_PAGE,
    PREMISE,
    PRONOUNS,
    RUN_IN_HEADING,
)
from analysis.text.english.quotability import tidy
from analysis.text.prose import Sentence
from analysis.text.tokens import SYMBOL
from epub_tools.book import Section

MOST_SYMBOLS = 4
_NOTE_MARK = re.compile(rf"{SYMBOL}+|\d+")
_RUN_TOGETHER = re.compile(r"[a-z]{3}\.(?:—|\s+[A-Z])")


def statement_start(section: Section, sentence: Sentence) -> int:
    """Where it starts, after any heading that is run into it."""
    heading = RUN_IN_HEADING.match(section.text, sentence.start, sentence.end)
    return heading.end() if heading else sentence.start


def statement_end(sentence: Sentence) -> int:
    """Where it ends, before the mark of any note or the colon that leads to a display."""
    is_cut = _has_note_mark(sentence) or _leads_on(sentence)
    return sentence.starts[-1] if is_cut else sentence.end


def statement_text(section: Section, sentence: Sentence, start: int) -> str:
    return tidy(ASIDE.sub("", section.text[start : statement_end(sentence)]))


def is_general(section: Section, sentence: Sentence, start: int) -> bool:
    """From `start` on, a whole sentence that speaks of the subject and not of the page."""
    text = statement_text(section, sentence, start)
    tags = sentence.tags[bisect_left(sentence.starts, start) :]
    return (
        (text.rstrip('”")').endswith(".") or _leads_on(sentence))
        and not sentence.tokens[0][0].islower()
        and ("V" in tags or "M" in tags)
        and tags[0] != "V"  # an instruction
        and tags.count("$") <= MOST_SYMBOLS
        and text.count("(") == text.count(")")
        and text.count("“") == text.count("”")
        and text.count('"') % 2 == 0
        and not OF_THE_PAGE.search(text)
        and not _RUN_TOGETHER.search(text)
        and not _has_lost_a_formula(section, sentence)
    )


def leans_back(section: Section, sentence: Sentence, start: int) -> bool:
    """Whether, from `start` on, it needs what was said before it."""
    if LEANS_ON_THE_LAST.search(statement_text(section, sentence, start)):
        return True
    first = bisect_left(sentence.starts, start)
    return any(
        token.lower() in PRONOUNS and not _has_antecedent(token.lower(), sentence.tags[first:index])
        for index, token in enumerate(sentence.tokens[first:], first)
    )


def sets_the_scene(section: Section, before: Sentence, sentence: Sentence) -> bool:
    """Whether the sentence before one that leans on it is all the context that both need."""
    start = statement_start(section, before)
    if sentence.tokens[0] == "Then" and (premise := PREMISE.match(section.text, start)):
        start = premise.end()
    return (
        statement_end(before) == before.end
        and is_general(section, before, start)
        and not leans_back(section, before, start)
    )


def sentence_before(sentences: Sequence[Sentence], index: int) -> Sentence | None:
    """In the same paragraph."""
    is_there = index and sentences[index - 1].block == sentences[index].block
    return sentences[index - 1] if is_there else None


def _has_antecedent(pronoun: str, tags_before: str) -> bool:
    """A noun that could be meant, in a clause of its own unless the pronoun is a possessive."""
    nouns = "S" if pronoun.startswith("the") else "N$" if pronoun.startswith("it") else "P"
    in_reach = pronoun in ("its", "their", "his", "her") or "V" in tags_before
    return in_reach and any(tag in tags_before for tag in nouns)


def _has_lost_a_formula(section: Section, sentence: Sentence) -> bool:
    """A formula that was a picture leaves only a space before the next mark."""
    return any(
        token in (",", ".") and section.text[start - 1].isspace() and tag_before not in "$."
        for token, start, tag_before in zip(
            sentence.tokens[1:], sentence.starts[1:], sentence.tags, strict=False
        )
    )


def _leads_on(sentence: Sentence) -> bool:
    """It ends with a colon, but is whole: unlike "The formula is:" or "It has two parts:"."""
    tokens, tags = sentence.tokens, sentence.tags
    return tokens[-1] == ":" and tags[-2:-1] in ("N", "S") and "#" not in tags


def _has_note_mark(sentence: Sentence) -> bool:
    tokens = sentence.tokens
    return len(tokens) > 2 and tokens[-2] in '.”"' and bool(_NOTE_MARK.fullmatch(tokens[-1]))
