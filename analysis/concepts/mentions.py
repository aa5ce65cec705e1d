"""From occurrences of phrases, which overlap, to mentions of concepts, which do not."""

from collections.abc import Callable

import numpy as np

from analysis.concepts.index import Mention
from analysis.concepts.phrases import Occurrences
from analysis.text.token_arrays import Text


def list_mentions(
    text: Text, found: Occurrences, concept_at: Callable[[int, int], str], sections: int
) -> list[list[Mention]]:
    """The mentions in each section. `concept_at(phrase, section)` tells which concept is meant."""
    verb = text.tagged(found.start, "V") & (found.end - found.start == 1)
    mostly_verb = np.bincount(found.phrase, verb) > 0.5 * np.bincount(found.phrase)
    found = found[~verb | mostly_verb[found.phrase]]
    found = found[np.lexsort((-found.end, found.start))]
    sentence = text.sentence[found.start]
    first, section = text.first[sentence], text.section[sentence]
    number = sentence - np.searchsorted(text.section, section)
    columns = (found.phrase, found.start, found.end, sentence, first, section, number)

    mentions: list[list[Mention]] = [[] for _ in range(sections)]
    taken = 0
    for phrase, start, end, index, offset, place, nth in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if start >= taken:
            taken, sentence_number = end, text.sentences[index]
            until = sentence_number.starts[end - offset - 1] + len(
                sentence_number.tokens[end - offset - 1]
            )
            concept = concept_at(phrase, place)
            mentions[place].append(
                Mention(concept, nth, sentence_number.starts[start - offset], until)
            )
    return mentions
