"""The steps of a process, to be put in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from analysis.findings import Passage
from analysis.question import Question, QuestionKind, QuestionSource, Words
from analysis.questions.made.statements import MOST_SYMBOLS, statement_end
from analysis.questions.made.wording import question_id, shuffled, words_from
from analysis.text.english import question_cues as cues
from analysis.text.english.turns_of_phrase import LEANS_BACK, POINTS_AWAY
from analysis.text.prose import Sentence
from epub_tools.book import BlockKind, Section

STEPS = range(3, 7)
STEP_WORDS = range(2, 36)
LEAD_WORDS = range(5, 41)


def orderings(section: Section, sentences: Sequence[Sentence]) -> Iterator[Question]:
    """Only where what stands before a list shows that its items come in order."""
    blocks: dict[int, list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        blocks[sentence.block].append(sentence)
    for number, own in list(blocks.items()):
        lead, block = own[-1], section.blocks[number]
        if block.kind not in (BlockKind.PROSE, BlockKind.HEADING) and not block.worked:
            continue
        items = _items_after(section, number)
        if len(items) not in STEPS or not all(item in blocks for item in items):
            continue
        stem = words_from(section, lead.start, statement_end(lead))
        steps = [_step(section, blocks[item]) for item in items]
        # A heading that is a sentence, over a list of instructions, names a procedure.
        is_task = block.kind is BlockKind.HEADING and stem.text.endswith(".")
        instructs = 2 * sum(blocks[item][0].tags[0] == "V" for item in items) > len(items)
        if (_announces_steps(stem.text) or (is_task and instructs)) and _are_fair(steps):
            passage = Passage(section.id, block.start, section.blocks[items[-1]].end)
            yield _question(stem, steps, passage)


def _items_after(section: Section, lead: int) -> list[int]:
    """The blocks of the list that follows, or of the paragraphs labelled "Step 1" and so on."""
    blocks, depth = section.blocks, section.blocks[lead].depth
    if cues.STEP_LABEL.match(section.text, blocks[lead].start):
        return []
    later = range(lead + 1, len(blocks))
    listed = list(takewhile(lambda number: blocks[number].depth > depth, later))
    labelled = list(
        takewhile(lambda number: cues.STEP_LABEL.match(section.text, blocks[number].start), later)
    )
    if listed:
        return listed if all(blocks[number].depth == depth + 1 for number in listed) else []
    soon = blocks[lead + len(labelled) + 1 :][:3] if labelled else ()
    goes_on = any(cues.STEP_LABEL.match(section.text, block.start) for block in soon)
    return [] if goes_on else labelled


def _step(section: Section, sentences: Sequence[Sentence]) -> Words:
    """An item's first sentence, without its label. It has no words if it cannot be shown."""
    label = cues.STEP_LABEL.match(section.text, sentences[0].start)
    start = label.end() if label else sentences[0].start
    first = next((sentence for sentence in sentences if sentence.end > start), None)
    if not first or first.tags.count("$") > MOST_SYMBOLS:
        return Words("")
    return words_from(section, start, statement_end(first))


def _announces_steps(lead: str) -> bool:
    return bool(
        len(lead.split()) in LEAD_WORDS
        and cues.ANNOUNCES_STEPS.search(lead)
        and not (
            cues.IN_NO_ORDER.search(lead) or POINTS_AWAY.search(lead) or LEANS_BACK.match(lead)
        )
    )


def _are_fair(steps: Sequence[Words]) -> bool:
    """Two steps that open alike, such as "If…" or "Find…", could often change places."""
    texts = [step.text for step in steps]
    return (
        all(len(text.split()) in STEP_WORDS and not text.endswith(":") for text in texts)
        and len({text.split()[0].lower() for text in texts}) == len(texts)
        and len({text[0].isupper() for text in texts}) == 1
        and len({text.endswith(".") for text in texts}) == 1
        and not any(cues.TELLS_ITS_PLACE.search(text) or POINTS_AWAY.search(text) for text in texts)
    )


def _question(stem: Words, steps: list[Words], passage: Passage) -> Question:
    identity = question_id(passage.section, (stem.text, *(step.text for step in steps)))
    options = shuffled(steps, identity)
    if list(options) == steps:
        options = (*options[1:], options[0])
    return Question(
        identity,
        QuestionSource.MADE,
        QuestionKind.ORDER,
        passage.section,
        stem,
        options,
        key=tuple(map(options.index, steps)),
        passage=passage,
    )
