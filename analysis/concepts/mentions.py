"""From occurrences of phrases, which overlap, to mentions of concepts, which do not."""

from collections.abc import Sequence

import numpy as np

from analysis.concepts.index import Mention
from analysis.concepts.meanings import UNSURE
from analysis.concepts.phrases import Occurrences
from analysis.concepts.stories import names_someone
from analysis.text.token_arrays import Ints, Text
from epub_tools.book import BlockKind


def as_terms(text: Text, found: Occurrences) -> Occurrences:
    """Less a noun's uses as a verb, and a common noun's as a name or a part of one."""
    lone, capital = found.end - found.start == 1, text.where(str.istitle)
    prose = text.within(found.start, BlockKind.PROSE)
    verb = text.tagged(found.start, "V") & lone
    mostly_verb = np.bincount(found.phrase, verb) > 0.5 * np.bincount(found.phrase)
    in_a_name = lone & prose & capital[found.start] & ~text.tagged(found.start - 1, "^")
    in_a_name &= capital[found.start - 1] & text.tagged(found.start - 1, "P")
    common = np.bincount(found.phrase, prose & text.where(str.islower)[found.start]) > 0
    name = common[found.phrase] & (in_a_name | names_someone(text, found))
    return found[(~verb | mostly_verb[found.phrase]) & ~name]


def list_mentions(
    text: Text, found: Occurrences, meant: Ints, ids: Sequence[str], sections: int
) -> list[list[Mention]]:
    """The mentions in each section. `meant` is each occurrence's place among the `ids`."""
    order = np.lexsort((-found.end, found.start))
    order = order[meant[order] != UNSURE]
    found = found[order]
    sentence = text.sentence[found.start]
    first, section = text.first[sentence], text.section[sentence]
    number = sentence - np.searchsorted(text.section, section)
    columns = (meant[order], found.start, found.end, sentence, first, section, number)

    mentions: list[list[Mention]] = [[] for _ in range(sections)]
    taken = 0
    for sense, start, end, index, offset, place, nth in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if start >= taken:
            taken, own = end, text.sentences[index]
            until = own.starts[end - offset - 1] + len(own.tokens[end - offset - 1])
            mentions[place].append(Mention(ids[sense], nth, own.starts[start - offset], until))
    return mentions
