"""The one or two passages of a section that are hardest, and what makes each so."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from analysis.findings import Cause, Concept, Hurdle, Passage, SectionFindings
from analysis.hardness.confusables import Pair
from analysis.hardness.naming import is_idea, named_in
from analysis.hardness.paragraphs import Paragraph
from analysis.text.english import exposition
from epub_tools.book import BlockKind

MOST_HURDLES = 2
PASSAGE_WORDS = 90  # a passage takes in paragraphs until it has this many
FEWEST_STEPS = 3
LONGEST_LINK = 60  # words between two steps of a derivation
MOST_EARLIER = 12  # of the earlier ideas that a section leans on
MOST_NAMED = 4
LONGEST_LABEL = 15  # words
LEAST_SIGNIFICANCE = 0.3
CALCULATED = 0.3  # the share of digits from which formulas are arithmetic rather than algebra
DISPLAYED = 3  # the formulas among words that one displayed formula is worth
ONE_STEP = 3  # signs of equality that one displayed step may hold
OTHER_CAUSES = 0.3  # what the lesser causes add to a passage's hardness

# A cause's strength is in these units, and it is named only from a strength of 1.
ENOUGH = {
    Cause.NEW_IDEAS: 2,  # ideas
    Cause.EARLIER_IDEAS: 3,  # ideas
    Cause.DERIVATION: 2,  # steps
    Cause.CALCULATION: 3,  # steps
    Cause.NOTATION: 12,  # formulas in a hundred words
    Cause.REASONING: 2.5,  # inferences
    Cause.GRAPH: 3,  # features of a graph
    Cause.CODE: 6,  # lines that branch, loop or nest
}
STRONGEST = 3.0  # so that no one cause always wins
# That a passage is in symbols or uses old terms says least, so any other cause is named first.
LAST_RESORTS = (Cause.NOTATION, Cause.EARLIER_IDEAS)
WEAK = 0.6

_SENTENCE_END = re.compile(r"[.?!][”\")]*$")
_LIST_MARK = re.compile(r"[ⓐ-ⓩ]|\(?[a-h]\)")
_VARIABLE = re.compile(r"(?<![^\W\d])[^\W\d_]{1,2}(?![^\W\d])")  # not a word
_MEASUREMENT = re.compile(r"\d\.\d")
_RELATION = re.compile(r"[=≈≤≥]")
_NESTED_LINE = re.compile(r"\n[ \t]{2,}[^\s})\]]")
_STATEMENT = re.compile(
    r"^[ \t]*(?:(?:if|for|while|def|class)\b.*(?:[:{)]|then|do)[ \t]*$|return\b|\([a-z]\S* .*\()"
    r"|\bfunction\b.*\) ?\{|\) => ",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class _Candidate:
    hurdle: Hurdle
    hardness: float


@dataclass(frozen=True, slots=True)
class _Ideas:
    """Those that a section's passages may be said to hold."""

    new: list[Concept]
    earlier: list[Concept]
    pairs: Sequence[Pair]
    has_code: bool  # if so, what stands among the words is code rather than mathematics


def find_hurdles(
    section: SectionFindings,
    concepts: Mapping[str, Concept],
    earlier: Collection[str],
    runs: list[list[Paragraph]],
    pairs: Sequence[Pair],
) -> tuple[Hurdle, ...]:
    """They do not overlap and their causes differ. A plain section has none."""
    uses = [use for use in section.uses if is_idea(concepts[use.concept])]
    leant_on = [u for u in uses if u.concept in earlier and u.significance >= LEAST_SIGNIFICANCE]
    leant_on.sort(key=lambda use: -use.significance)
    ideas = _Ideas(
        [concepts[use.concept] for use in uses if concepts[use.concept].home == section.id],
        [concepts[use.concept] for use in leant_on[:MOST_EARLIER]],
        pairs,
        any(paragraph.kind is BlockKind.CODE for run in runs for paragraph in run),
    )
    candidates: list[_Candidate] = []
    for run in chain.from_iterable(map(_between_labels, runs)):
        candidates += _derivations(section.id, run)
        for passage in _passages(run):
            candidates += _weigh(section.id, passage, ideas)
    chosen: list[Hurdle] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.hardness):
        if len(chosen) < MOST_HURDLES and all(_differ(candidate.hurdle, old) for old in chosen):
            chosen.append(candidate.hurdle)
    return tuple(chosen)


def _differ(first: Hurdle, second: Hurdle) -> bool:
    apart = first.passage.end <= second.passage.start or second.passage.end <= first.passage.start
    return apart and first.cause is not second.cause


def _between_labels(run: list[Paragraph]) -> list[list[Paragraph]]:
    """A line such as "Example 3" or a learning objective is no part of any passage."""
    stretches: list[list[Paragraph]] = [[]]
    for paragraph, following in zip_longest(run, run[1:]):
        is_label = (
            0 < len(paragraph.words) <= LONGEST_LABEL
            and not paragraph.symbols
            and not _SENTENCE_END.search(paragraph.text)
            and (following is None or _opens_a_sentence(following))
        )
        # The parts of a problem stand alone: (b) does not follow from (a).
        part = paragraph.kind is BlockKind.PROSE and _LIST_MARK.match(paragraph.text)
        if is_label or part:
            stretches.append([])
        if not is_label and not (part and part[0] == paragraph.text):
            stretches[-1].append(paragraph)
    return [stretch for stretch in stretches if stretch]


def _opens_a_sentence(paragraph: Paragraph) -> bool:
    return bool(paragraph.words) and paragraph.words[0][0].isupper()


def _passages(run: list[Paragraph]) -> Iterator[list[Paragraph]]:
    """Each opens with prose, and keeps the formulas and listings that its prose leads up to."""
    passage: list[Paragraph] = []
    words = 0
    for paragraph in run:
        is_full = words >= PASSAGE_WORDS or (passage and passage[-1].kind is BlockKind.CODE)
        stands_alone = words and len(paragraph.words) >= PASSAGE_WORDS
        if (is_full or stands_alone) and _opens_a_sentence(paragraph):
            yield passage
            passage, words = [], 0
        passage.append(paragraph)
        words += len(paragraph.words)
    yield passage


def _weigh(section: str, paragraphs: list[Paragraph], ideas: _Ideas) -> Iterator[_Candidate]:
    """The passage under each cause that it has enough of."""
    passage = Passage(section, paragraphs[0].start, paragraphs[-1].end)
    text = " ".join(paragraph.text for paragraph in paragraphs if paragraph.words)
    words = sum(len(paragraph.words) for paragraph in paragraphs)
    for title in chain.from_iterable(paragraph.titles for paragraph in paragraphs):
        text = text.replace(title, "")  # to cite a section is not to use the ideas in its title
    named = named_in(text, [*ideas.new, *ideas.earlier])
    named.sort(key=lambda concept: text.find(concept.name.lower()))
    new = [
        concept.id
        for concept in named
        if concept.home == section and passage.start <= concept.introduced_at < passage.end
    ]
    earlier = [concept.id for concept in named if concept.home != section]
    formulas = sum(map(_notation, paragraphs))
    amounts = {
        Cause.NEW_IDEAS: len(new),
        Cause.EARLIER_IDEAS: len(earlier),
        Cause.NOTATION: 0 if ideas.has_code else 100 * formulas / max(words, PASSAGE_WORDS),
        Cause.REASONING: len(exposition.INFERS.findall(f". {text}")),
        Cause.GRAPH: _graph_features(text),
        Cause.CODE: sum(_nested_lines(p.text) for p in paragraphs if p.kind is BlockKind.CODE),
    }
    strengths = {cause: min(amount / ENOUGH[cause], STRONGEST) for cause, amount in amounts.items()}
    terms = {Cause.NEW_IDEAS: tuple(new), Cause.EARLIER_IDEAS: tuple(earlier[:MOST_NAMED])}
    present = {concept.id for concept in named}
    if pair := next(filter(present.issuperset, ideas.pairs), None):
        strengths[Cause.CONFUSABLE] = 2 if exposition.TELLS_APART.search(text) else 1
        terms[Cause.CONFUSABLE] = pair
    for cause, strength in strengths.items():
        if strength >= 1:
            others = OTHER_CAUSES * (sum(strengths.values()) - strength)
            hurdle = Hurdle(passage, cause, terms.get(cause, ()))
            yield _Candidate(hurdle, (strength + others) * (WEAK if cause in LAST_RESORTS else 1))


def _notation(paragraph: Paragraph) -> int:
    """Its formulas, less bare arithmetic, which needs no deciphering."""
    if paragraph.kind is BlockKind.FORMULA:
        return DISPLAYED * bool(_VARIABLE.search(paragraph.text))
    return sum(bool(_VARIABLE.search(symbol)) for symbol in paragraph.symbols)


def _graph_features(text: str) -> int:
    if "curve" not in text and "graph" not in text and "axis" not in text:
        return 0  # most passages, at a tenth of the cost
    mentions = len(exposition.NAMES_A_GRAPH.findall(text))
    return min(2 * mentions, len(exposition.TRACES_A_GRAPH.findall(text)))


def _nested_lines(listing: str) -> int:
    """None in a program's output or a file of data, however it is indented."""
    return len(_NESTED_LINE.findall(listing)) if _STATEMENT.search(listing) else 0


def _derivations(section: str, run: list[Paragraph]) -> Iterator[_Candidate]:
    """Chains of displayed equations, where the words between say how each leads to the next."""
    chains: list[list[int]] = []
    for index, paragraph in enumerate(run):
        if paragraph.kind is BlockKind.FORMULA and _RELATION.search(paragraph.text):
            if chains and _leads_on(run[chains[-1][-1] + 1 : index]):
                chains[-1].append(index)
            else:
                chains.append([index])
    for places in chains:
        steps = [run[index].text for index in places]
        characters = "".join(steps)
        digits = sum(map(str.isdigit, characters)) / len(characters)
        is_arithmetic = digits >= CALCULATED or _MEASUREMENT.search(steps[-1])
        cause = Cause.CALCULATION if is_arithmetic else Cause.DERIVATION
        first = places[0] - bool(places[0] and run[places[0] - 1].words)
        # Unless some words work on them, they may be a mere list of formulas.
        links = [paragraph.text for paragraph in run[places[0] : places[-1]] if paragraph.words]
        if len(steps) >= FEWEST_STEPS and any(map(exposition.WORKS_ON_A_FORMULA.search, links)):
            # One display may hold many steps, and another only say what a symbol stands for.
            countable = all(len(_RELATION.findall(step)) <= ONE_STEP for step in steps) and not any(
                map(exposition.SETS_BESIDE.fullmatch, links)
            )
            passage = Passage(section, run[first].start, run[places[-1]].end)
            strength = min(len(steps) / ENOUGH[cause], STRONGEST)
            yield _Candidate(Hurdle(passage, cause, count=len(steps) * countable), 1 + strength)


def _leads_on(between: list[Paragraph]) -> bool:
    if any(paragraph.kind is not BlockKind.PROSE for paragraph in between):
        return False
    text = " ".join(paragraph.text for paragraph in between)
    words = len(text.split())
    return words <= 2 or (
        words <= LONGEST_LINK and bool(exposition.WORKS_ON_A_FORMULA.search(text))
    )
