"""How much a phrase looks like a term, going by its words and their use in the whole book."""

import numpy as np

from analysis.concepts.candidates import NOUNS
from analysis.concepts.table import PhraseTable, Values, runs
from analysis.text.english import frequency
from analysis.text.english.word_lists import CLASSIFYING, LINKS, NAMED_IDEAS
from analysis.text.token_arrays import Flags, Floats, Ints, Text, changes
from epub_tools.book import BlockKind


def describe_form(text: Text, table: PhraseTable) -> dict[str, Values]:
    columns = _shape(text, table) | _habits(text, table) | _rarity(text, table)
    phrase_of_row = runs(table.phrase).of
    return {name: column[phrase_of_row] for name, column in columns.items()}


def longest_forms(table: PhraseTable) -> tuple[Ints, Ints]:
    """The span of one occurrence of each phrase: a longest, so not its abbreviation."""
    found, phrases = table.found, runs(table.found.phrase)
    length = found.end - found.start
    longest = found[length == phrases.max(length)[phrases.of]]
    longest = longest[changes(longest.phrase)]
    return longest.start, longest.end


def _shape(text: Text, table: PhraseTable) -> dict[str, Values]:
    start, end = longest_forms(table)
    everywhere, several = np.arange(len(text.word)), end - start > 1

    def holds(flags: Flags) -> Flags:
        running = np.append(0, np.cumsum(flags))
        return running[end] > running[start]

    def ends_in(*endings: str) -> Flags:
        return text.where(lambda word: word.removesuffix("s").endswith(endings))[end - 1]

    link = text.reads(everywhere, LINKS)
    compares = (
        text.tagged(start, "A") & text.where(lambda word: word.endswith(("er", "est")))[start]
    )
    return {
        "one word": ~several,
        "two words": end - start == 2,
        "words": end - start,
        "linked": holds(link),
        "linked by of": holds(text.reads(everywhere, "of")),
        "linked by and": holds(text.reads(everywhere, "and")),
        "holds the": holds(text.reads(everywhere, "the")),
        "possessive": holds(text.tagged(everywhere, "'")),
        "hyphen": holds(text.where(lambda word: "-" in word)),
        "digit": holds(text.where(lambda word: any(map(str.isdigit, word)))),
        "letter": holds(
            text.where(lambda word: len(word) < 3) & ~link & text.tagged(everywhere, NOUNS)
        ),
        "compares": compares & several,
        "a named idea": several
        & (text.reads(end - 1, NAMED_IDEAS) | text.reads(start, NAMED_IDEAS)),
        "named after someone": several
        & text.where(str.istitle)[start]
        & text.reads(end - 1, NAMED_IDEAS),
        "starts with a classifying adjective": several
        & text.tagged(start, "A")
        & text.where(lambda word: word.endswith(CLASSIFYING))[start],
        "-ism": ends_in("ism", "ogy", "cracy", "archy"),
        "-tion": ends_in("ion", "ity", "ance", "ence", "sis", "ment"),
    }


def _habits(text: Text, table: PhraseTable) -> dict[str, Values]:
    found, phrases = table.found, runs(table.found.phrase)
    start, last = found.start, found.end - 1
    tagged, several = ~text.tagged(start, "X"), last > start
    inside = text.within(start, BlockKind.PROSE) & ~text.tagged(start - 1, "^.")
    capital = text.where(str.istitle)

    def share(flags: Flags) -> Floats:
        return phrases.mean(flags, tagged)

    article = text.reads(start - 1, "the|a|an")
    return {
        "ends in a noun": share(text.tagged(last, NOUNS)),
        "ends in an adjective": share(text.tagged(last, "AE")),
        "ends in a name": share(text.tagged(last, "P")),
        "plural": share(text.tagged(last, "S")),
        "starts with an adjective": share(text.tagged(start, "A") & several),
        "starts with -ing": share(text.tagged(start, "VG") & several),
        "starts with a participle": share(text.tagged(start, "E") & several),
        "capitalised": phrases.mean(capital[start], inside),
        "capitalised head": phrases.mean(capital[last], inside),
        "like a person": share(
            capital[start] & capital[last] & table.prose & ~article & text.tagged(last, "P")
        ),
        "whole": share(table.whole),
        "followed by of": share(text.reads(found.end, "of")),
        "followed by a noun": share(text.tagged(found.end, NOUNS)),
        "followed by a verb": share(text.tagged(found.end, "VM")),
        "follows of": share(text.reads(start - 1, "of")),
        "follows the": share(text.reads(start - 1, "the")),
        "follows a": share(text.reads(start - 1, "a|an")),
        "follows a pointer": share(text.tagged(start - 1, "D'") & ~article),
        "follows a modifier": share(text.tagged(start - 1, NOUNS + "A")),
        "follows a number": share(text.tagged(start - 1, "#$")),
    }


def _rarity(text: Text, table: PhraseTable) -> dict[str, Values]:
    start, end = longest_forms(table)
    several = end - start > 1
    head, lead = text.word[end - 1], text.word[start]
    zipf = text.per_word(lambda word: min(map(frequency.general, word.lower().split("-"))))
    general = (zipf - 9).clip(min=-8)  # the logarithm of its share of all words
    stem = text.stem
    in_book = np.log10(np.bincount(stem[text.word]) / len(text.word))[stem]
    phrase = np.log10(np.bincount(runs(table.found.phrase).of) / len(text.word))

    def kin(words: Ints) -> Floats:
        """How many phrases have the same word in that place: "large" starts very many."""
        return np.log1p(np.bincount(stem[words], several)[stem[words]])

    def habit(flags: Flags) -> Floats:
        """For each entry of the vocabulary, the share of its stem's uses that are flagged."""
        uses = stem[text.word]
        return (np.bincount(uses, flags) / (np.bincount(uses, tagged) + 1))[stem]

    everywhere = np.arange(len(text.word))
    tagged = ~text.tagged(everywhere, "X")
    return {
        "head is often a verb": habit(text.tagged(everywhere, "VE"))[head],
        "first word often takes of": habit(tagged & text.reads(everywhere + 1, "of"))[lead]
        * several,
        "commonness of a word": (general[head] + 8) * ~several,
        "a very common word": (general[head] + 4.5).clip(min=0) * ~several,
        "commonness of the head": (general[head] + 8) * several,
        "commonness of the first word": (general[lead] + 8) * several,
        "a very common first word": (general[lead] + 4.2).clip(min=0) * several,
        "not in the dictionary": np.minimum(general[head], general[lead]) <= -8,
        "head is the book's": (in_book - general)[head],
        "first word is the book's": (in_book - general)[lead] * several,
        "share of the head's uses": (phrase - in_book[head]) * several,
        "share of the first word's uses": (phrase - in_book[lead]) * several,
        "phrases with this head": kin(head) * several,
        "phrases that end in this word": kin(head) * ~several,
        "phrases with this first word": kin(lead) * several,
        "phrases that start with this word": kin(lead) * ~several,
    }
