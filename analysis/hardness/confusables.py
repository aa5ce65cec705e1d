"""Pairs of terms that a student may take for one another."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain, combinations
from os.path import commonprefix

from analysis.findings import Concept, SectionFindings
from analysis.hardness.naming import is_idea, named_in
from analysis.hardness.paragraphs import Paragraph
from analysis.text.english.exposition import TELLS_APART
from epub_tools.book import BlockKind

Pair = tuple[str, str]

MOST_PAIRS = 2
FEWEST_MENTIONS = 2
SHARED_LETTERS = 0.55  # of the longer word: "endothermic" and "exothermic"
CONTRASTED = 3  # a sentence that tells two apart counts as this many that merely name both
LEAST_EVIDENCE = 2


def find_confusables(
    section: SectionFindings,
    concepts: Mapping[str, Concept],
    earlier: Collection[str],
    runs: list[list[Paragraph]],
) -> tuple[Pair, ...]:
    """Their names are alike, one at least is new, and the section's paragraphs name both."""
    used = (concepts[use.concept] for use in section.uses if use.count >= FEWEST_MENTIONS)
    ideas = [
        concept
        for concept in used
        if is_idea(concept) and (concept.home == section.id or concept.id in earlier)
    ]
    alike = [
        (first, second)
        for first, second in combinations(ideas, 2)
        if section.id in (first.home, second.home)
        and first.definition != second.definition
        and _look_alike(first.name.lower().split(), second.name.lower().split())
        and not (_is_kind_of(first, second) or _is_kind_of(second, first))
    ]
    if not alike:
        return ()
    paired = {concept.id: concept for concept in chain(*alike)}
    evidence: Counter[Pair] = Counter()
    for paragraph in chain(*runs):
        if paragraph.kind is not BlockKind.PROSE:
            continue
        named = {concept.id for concept in named_in(paragraph.text, paired.values())}
        if len(named) > 1:
            weight = CONTRASTED if TELLS_APART.search(paragraph.text) else 1
            for first, second in alike:
                if first.id in named and second.id in named:
                    evidence[first.id, second.id] += weight
    pairs: list[Pair] = []
    for pair, weight in evidence.most_common():
        if weight >= LEAST_EVIDENCE and set(pair).isdisjoint(chain(*pairs)):
            pairs.append(pair)
    return tuple(pairs[:MOST_PAIRS])


def _is_kind_of(concept: Concept, other: Concept) -> bool:
    """As in "A Carnot engine is a heat engine that…"."""
    kind = rf"(?:^|\b(?:is|are) )(?:an? |the )?(?:\w+ of )?{re.escape(other.name.lower())}"
    return bool(re.search(kind, concept.definition.lower()))


def _look_alike(first: list[str], second: list[str]) -> bool:
    """Two kinds of one thing, as "fixed cost" and "sunk cost", or two words spelt much alike."""
    if len(first) != len(second):
        return False
    differing = [words for words in zip(first, second, strict=True) if words[0] != words[1]]
    if len(differing) != 1:
        return False
    if len(first) > 1 and first[-1] == second[-1]:
        return True
    word, other = differing[0]
    ending = len(commonprefix([word[::-1], other[::-1]]))
    shorter, longer = sorted((len(word), len(other)))
    # With no ending in common, they are forms of one word: "oxidation" and "oxidant".
    return 2 < ending < shorter and (
        ending + len(commonprefix([word, other])) >= SHARED_LETTERS * longer
    )
