"""Which of a section's sentences make sense on a card of their own."""

import re
from collections.abc import Sequence

from analysis.text.english.question_cues import LEANS_ON_THE_LAST, OF_THE_PAGE, PRONOUNS
from analysis.text.english.quotability import FIGURE_REFERENCE, tidy
from analysis.text.prose import Sentence
from analysis.text.tokens import SYMBOL
from epub_tools.book import Section

MOST_SYMBOLS = 3
_NOTE_MARK = re.compile(rf"{SYMBOL}+|\d+")
_LOST_FORMULA = re.compile(r" [,.;)] ?(?!\d)|\( |\.\s+[A-Z][a-z]+ [a-z]")


def statement_end(sentence: Sentence) -> int:
    """Where it ends, before the mark of any note."""
    return sentence.starts[-1] if _has_note_mark(sentence) else sentence.end


def statement_text(section: Section, sentence: Sentence, start: int) -> str:
    return tidy(FIGURE_REFERENCE.sub("", section.text[start : statement_end(sentence)]))


def is_general(section: Section, sentence: Sentence, start: int) -> bool:
    """From `start` on, a whole sentence that speaks of the subject and not of the page."""
    text = statement_text(section, sentence, start)
    return (
        text.rstrip('”")').endswith(".")
        and not sentence.tokens[0][0].islower()
        and ("V" in sentence.tags or "M" in sentence.tags)
        and sentence.tags.count("$") <= MOST_SYMBOLS
        and text.count("(") == text.count(")")
        and text.count("“") == text.count("”")
        and not OF_THE_PAGE.search(text)
        and not _LOST_FORMULA.search(text)
    )


def leans_back(section: Section, sentence: Sentence, start: int) -> bool:
    """Whether, from `start` on, it needs what was said before it."""
    if LEANS_ON_THE_LAST.search(statement_text(section, sentence, start)):
        return True
    return any(
        token.lower() in PRONOUNS and not _has_antecedent(token.lower(), sentence.tags[:index])
        for index, token in enumerate(sentence.tokens)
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


def _has_note_mark(sentence: Sentence) -> bool:
    tokens = sentence.tokens
    return len(tokens) > 2 and tokens[-2] in '.”"' and bool(_NOTE_MARK.fullmatch(tokens[-1]))
