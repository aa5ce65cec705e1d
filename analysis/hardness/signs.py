"""What is counted in a section to tell how hard its ideas are."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, filterfalse

import numpy as np

from analysis.findings import SURE_TERM, Findings
from analysis.hardness.paragraphs import Paragraph, read_runs
from analysis.models.logistic import Features
from analysis.text.english import exposition
from analysis.text.prose import Prose
from epub_tools.book import BlockKind, Book, SectionKind

FEWEST_WORDS = 25  # less is a title page, or a line that leads into a chapter
PADDING = 100  # words added to each section, so that one cue in a short one is no high rate
LONG_WORD = 9  # letters

Runs = Mapping[str, list[list[Paragraph]]]  # by section


def scorable_runs(book: Book, prose: Prose) -> Runs:
    """For each section of the body that has something to understand."""
    runs = {
        section.id: read_runs(section, prose[section.id])
        for section in book.sections
        if section.kind is SectionKind.BODY
    }
    return {
        section: found
        for section, found in runs.items()
        if sum(len(paragraph.words) for paragraph in chain(*found)) >= FEWEST_WORDS
    }


def measure_signs(book: Book, findings: Findings, runs: Runs) -> Features:
    """A row for each section of `runs`."""
    places, depths = _places(book, runs), _depths(findings)
    order = {section: position for position, section in enumerate(findings.sections)}
    users = Counter(use.concept for found in findings.sections.values() for use in found.uses)
    rows = []
    for name, found in runs.items():
        section, counts = findings.sections[name], _count_text(list(chain(*found)))
        length, taught = counts.pop("words"), 0
        counts["earlier mentions"] = counts["earlier specialities"] = counts["previews"] = 0
        for use in section.uses:
            concept = findings.concepts[use.concept]
            taught += concept.home == name and concept.weight >= SURE_TERM
            if order[concept.home] < order[name]:
                rarity = math.log(len(order) / users[use.concept])
                counts["earlier mentions"] += concept.weight * use.count
                counts["earlier specialities"] += concept.weight * math.log1p(use.count) * rarity
            elif concept.home != name:
                counts["previews"] += concept.weight
        rows.append(
            {sign: math.sqrt(count / (length + PADDING)) for sign, count in counts.items()}
            | {
                "length": math.log(length),
                "new concepts": math.log1p(taught),
                "requirements": math.log1p(sum(needed.weight for needed in section.requires)),
                "depth": math.log1p(depths[name]),
                "place in chapter": places[name],
                "light title": bool(exposition.LIGHT_TITLE.search(section.title)),
            }
        )
    return {sign: np.array([row[sign] for row in rows], float) for sign in rows[0]}


def _count_text(paragraphs: Sequence[Paragraph]) -> dict[str, float]:
    words = list(chain.from_iterable(paragraph.words for paragraph in paragraphs))
    counts = dict.fromkeys((*exposition.FAMILIES, "abstraction", "long words", "variables"), 0.0)
    for signs, count in Counter(map(_signs_of, words)).items():
        for sign in signs:
            counts[sign] += count
    formulas = [paragraph.text for paragraph in paragraphs if paragraph.kind is BlockKind.FORMULA]
    code = [paragraph.text for paragraph in paragraphs if paragraph.kind is BlockKind.CODE]
    symbols = sum(len(paragraph.symbols) for paragraph in paragraphs)
    return counts | {
        "words": len(words) + symbols,
        # An argument dwells on a few things, where a survey names many.
        "variety": len(set(map(str.lower, filterfalse(str.isdigit, set(words))))),
        "symbols": symbols,
        "formulas": sum(map(len, formulas)),
        "code": sum(map(len, code)),
        "nested code": sum(listing.count("\n    ") for listing in code),
    }


@lru_cache(maxsize=2**16)
def _signs_of(word: str) -> tuple[str, ...]:
    if family := exposition.FAMILY_OF.get(word.lower()):
        return (family,)
    shown = {
        "abstraction": exposition.ABSTRACT_NOUN.fullmatch(word),
        "statistic": exposition.YEAR.fullmatch(word),
        "long words": len(word) >= LONG_WORD,
        "variables": len(word) == 1 and word.isalpha() and word not in "aAI",
    }
    return tuple(sign for sign, holds in shown.items() if holds)


def _places(book: Book, runs: Runs) -> dict[str, float]:
    """From 0 for the first among its siblings to 1 for the last. A chapter's own text is first."""
    parents = {section.parent for section in book.sections}
    families = defaultdict(list)
    for section in book.sections:
        if section.id in runs:
            families[section.id if section.id in parents else section.parent].append(section.id)
    return {
        section: position / max(1, len(family) - 1)
        for family in families.values()
        for position, section in enumerate(family)
    }


def _depths(findings: Findings) -> dict[str, float]:
    """How long a chain of sections each rests on, with doubtful links counting for less."""
    depths: dict[str, float] = {}
    for section in findings.sections.values():
        chains = (need.weight * (1 + depths.get(need.section, 0)) for need in section.requires)
        depths[section.id] = max(chains, default=0)
    return depths
