"""The worked example and the figure that best show the idea of a hard passage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from analysis.aids.trouble import SCREEN, Trouble, spelling, words_in
from analysis.findings import Passage
from analysis.text.english.aid_cues import EXAMPLE_LABEL, FIGURE_LABEL, PHOTOGRAPH, SOLUTION
from epub_tools.book import Block, BlockKind, Figure, Section

LEAST_EXAMPLE_FIT = 0.1
LEAST_FIGURE_FIT = 0.15
SURE_FIGURE_FIT = 0.25  # from which a caption need name no concept
LONGEST_TITLE = 16  # words
TASK_BLOCKS = 4  # the most between an example's title and its solution
OPENING_BLOCKS = 8  # an example's end is seldom marked, so it is judged by its opening


@dataclass(frozen=True)
class Example:
    title: Passage  # its label and name, or else its task
    opening: Passage


def best_example(trouble: Trouble) -> Example | None:
    """From the section, or from one of its chapter that is an example as a whole."""
    sections = {part.id: part for part in trouble.chapter}
    examples = [
        example
        for part in trouble.chapter
        for example in _examples(part)
        if part is trouble.section or example.title.start <= part.blocks[0].start
        if not trouble.is_near_passage(example.opening)
        if not trouble.is_near_badge(example.opening)
    ]
    fits = trouble.fit([words_in(sections[e.opening.section], e.opening) for e in examples])
    best = max(fits, default=0)
    return examples[fits.index(best)] if best >= LEAST_EXAMPLE_FIT else None


def _examples(section: Section) -> Iterator[Example]:
    blocks = section.blocks
    titled = [index for index in range(len(blocks) - 1) if _opens_example(section, index)]
    untitled = (
        task
        for task in _solved_tasks(section)
        if not any(task - TASK_BLOCKS <= index <= task for index in titled)
    )
    for index, until in pairwise([*sorted({*titled, *untitled}), len(blocks)]):
        first, *rest = blocks[index : min(until, index + OPENING_BLOCKS)]
        if rest:
            named = rest[0] if _is_unfinished(section, first, rest[0]) else first
            title = Passage(section.id, first.start, named.end)
            yield Example(title, Passage(section.id, first.start, rest[-1].end))


def _is_unfinished(section: Section, title: Block, following: Block) -> bool:
    words = words_in(section, title)
    leads_on = words.endswith(":") and following.kind is not BlockKind.HEADING
    return leads_on or bool(EXAMPLE_LABEL.fullmatch(words))


def _solved_tasks(section: Section) -> Iterator[int]:
    """The index of the sentence that sets each task which has a "Solution" in the text."""
    for index, block in enumerate(section.blocks):
        if SOLUTION.fullmatch(section.text, block.start, block.end):
            for earlier in reversed(range(max(index - TASK_BLOCKS, 0), index)):
                task = section.blocks[earlier]
                if task.worked and "A" <= section.text[task.start] <= "Z":
                    yield earlier
                    break


def _opens_example(section: Section, index: int) -> bool:
    """It says that it is one, or it heads a task that the book goes on to work through."""
    block, after = section.blocks[index], section.blocks[index + 1 : index + 3]
    if block.kind in (BlockKind.HEADING, BlockKind.PROSE) and _is_short(section, block):
        if EXAMPLE_LABEL.match(words_in(section, block)):
            return True
        is_labelled = EXAMPLE_LABEL.fullmatch(words_in(section, section.blocks[index - 1]))
        is_worked = after[0].worked and (after[-1].worked or after[-1].kind is BlockKind.FORMULA)
        is_named = block.kind is BlockKind.HEADING and len(words_in(section, block).split()) > 2
        return is_named and is_worked and not is_labelled
    return False


def _is_short(section: Section, block: Block) -> bool:
    return len(words_in(section, block).split()) <= LONGEST_TITLE


def best_figure(trouble: Trouble, sections: Sequence[Section]) -> tuple[Section, Figure] | None:
    """One that a hard passage cites, or else a diagram whose caption is about the same ideas."""
    text, names = trouble.text, [spelling(name) for name in trouble.concepts]
    figures = [
        (part, figure)
        for part in sections
        for figure in part.figures
        if figure.path and figure.caption and not _is_in_exercises(part, figure)
    ]

    def worth(part: Section, figure: Figure, fit: float) -> float:
        place = Passage(part.id, figure.offset, figure.offset)
        label = FIGURE_LABEL.match(figure.caption)
        cited = {found[1] for found in FIGURE_LABEL.finditer(text)} if trouble.passages else set()
        if label and label[1] in cited and part is trouble.section:
            return 0 if _fits_one_screen(trouble, figure) else 1 + fit
        names_concept = any(name in spelling(figure.caption) for name in names)
        is_apt = fit >= (LEAST_FIGURE_FIT if names_concept else SURE_FIGURE_FIT)
        is_in_view = trouble.is_near_passage(place) or trouble.is_near_badge(place)
        return fit if is_apt and not is_in_view and not PHOTOGRAPH.search(figure.caption) else 0

    fits = trouble.fit([figure.caption for _, figure in figures])
    worths = [worth(*found, fit) for found, fit in zip(figures, fits, strict=True)]
    return figures[worths.index(max(worths))] if any(worths) else None


def _fits_one_screen(trouble: Trouble, figure: Figure) -> bool:
    """A figure that a long passage traces has scrolled away by the passage's other end."""
    stretches = (
        trouble.section.text[min(figure.offset, passage.start) : max(figure.offset, passage.end)]
        for passage in trouble.passages
    )
    return any(len(stretch.split()) < SCREEN for stretch in stretches)


def _is_in_exercises(section: Section, figure: Figure) -> bool:
    told = (BlockKind.PROSE, BlockKind.EXERCISE)
    before = [b for b in section.blocks if b.end <= figure.offset and b.kind in told]
    return bool(before) and before[-1].kind is BlockKind.EXERCISE and not before[-1].worked
