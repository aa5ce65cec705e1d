"""Notes through a new edition: `python -m benchmarks.anchoring [PART-OF-A-PATH...]`.

Each book is revised by script while the fate of every word is recorded, and that record is the
truth. The two editions then go through the same matching and alignment as an upload does.
"""

import random
import re
import sys
import time
from collections import Counter
from dataclasses import replace

from analysis.course.editions import match_sections
from analysis.findings import Passage
from epub_tools.book import Block, BlockKind, Book, Section
from epub_tools.read import read_book
from lti_app.notes.anchoring import Alignment
from scoring import CORPUS

SURVIVING, DOOMED = 500, 100  # notes whose passage has a word left, and notes whose has none
SENTENCE = re.compile(r".+?(?:[.!?]\s+(?=[A-Z])|\Z)", re.DOTALL)
WORD = re.compile(r"\S+")

Word = tuple[str, tuple[str, int] | None]  # its letters, and its old section and offset
Paragraph = list[list[Word]]  # of sentences


def paragraphs_of(section: Section) -> list[Paragraph]:
    return [
        [
            [(w[0], (section.id, w.start())) for w in WORD.finditer(section.text, *found.span())]
            for found in SENTENCE.finditer(section.text, block.start, block.end)
        ]
        for block in section.blocks
    ]


def reword(sentence: list[Word], vocabulary: list[str], chance: random.Random) -> list[Word]:
    """Change, add or drop a tenth to a third of the words, and sometimes swap the halves."""
    words = list(sentence)
    for _ in range(max(1, round(len(words) * chance.uniform(0.1, 1 / 3)))):
        at, fresh = chance.randrange(len(words)), (chance.choice(vocabulary), None)
        words[at : at + 1] = chance.choice([[fresh], [fresh, words[at]], []])
        words = words or [fresh]
    if chance.random() < 0.1 and len(words) > 8:
        words = words[len(words) // 2 : -1] + words[: len(words) // 2] + words[-1:]
    return words


def revise(book: Book, chance: random.Random) -> tuple[Book, dict]:
    """The new edition, and the passage that each surviving word has become."""
    texts = {section.id: paragraphs_of(section) for section in book.sections}
    vocabulary = [word for s in book.sections for word in re.findall(r"[a-z]{2,}", s.text[:3000])]
    parents = {section.parent for section in book.sections}
    leaves = [s for s in book.sections if s.id not in parents and len(s.blocks) > 5]
    dropped = chance.choice(leaves)
    order = [section for section in book.sections if section is not dropped]
    for section in chance.sample(order, len(order) // 10):
        order.remove(section)
        order.insert(chance.randrange(len(order)), section)
    for source in chance.sample(leaves, len(leaves) // 4):
        moved = texts[source.id].pop(chance.randrange(1, len(texts[source.id])))
        target = texts[chance.choice(leaves).id]
        target.insert(chance.randint(1, len(target)), moved)
    names = {section.id: f"file-{number}" for number, section in enumerate(order)}
    sections, fates = [], {}
    for section in order:
        name, pieces, blocks, at = names[section.id], [], [], 0
        for paragraph in texts[section.id]:
            start = at
            for sentence in filter(None, paragraph):
                if (luck := chance.random()) < 0.02:
                    continue
                words = reword(sentence, vocabulary, chance) if luck < 0.12 else sentence
                for word, origin in words:
                    fates[origin] = Passage(name, at, at + len(word))
                    pieces.append(word)
                    at += len(word) + 1
            if at > start:
                blocks.append(Block(BlockKind.PROSE, start, at - 1))
        moved = {"id": name, "href": f"{name}.xhtml", "parent": names.get(section.parent)}
        sections.append(replace(section, text=" ".join(pieces), blocks=tuple(blocks), **moved))
    return replace(book, sections=tuple(sections)), fates


def notes_on(book: Book, fates: dict, chance: random.Random) -> list[tuple[Passage, list[Passage]]]:
    """Phrases, sentences and runs of sentences in equal shares, each with what became of it."""
    paragraphs = [p for section in book.sections for p in paragraphs_of(section) if all(p) and p]
    # A note is as likely on one word as on another, so a table's cells are not favoured.
    weights = [sum(map(len, paragraph)) for paragraph in paragraphs]
    notes, wanted = [], {True: SURVIVING, False: DOOMED}
    for paragraph in chance.choices(paragraphs, weights, k=40_000):
        first, shape = chance.randrange(len(paragraph)), chance.randrange(3)
        words = [word for s in paragraph[first : first + (3 if shape == 2 else 1)] for word in s]
        if shape == 0:
            words = words[chance.randrange(len(words)) :][: chance.randint(1, 6)]
        truth = [fates[origin] for _, origin in words if origin in fates]
        if wanted[bool(truth)]:
            wanted[bool(truth)] -= 1
            (_, (section, start)), (last, (_, last_start)) = words[0], words[-1]
            notes.append((Passage(section, start, last_start + len(last)), truth))
    return notes


def verdict(found: Passage | None, truth: list[Passage], ids: dict[str, str]) -> str:
    if found is None:
        return "missed" if truth else "listed"
    inside = sum(
        max(0, min(found.end, word.end) - max(found.start, word.start))
        for word in truth
        if ids[word.section] == found.section
    )
    if not inside:
        return "wrong"
    return "found" if 2 * inside >= sum(word.end - word.start for word in truth) else "partly"


def measure(old: Book, seed: str) -> tuple[Counter[str], float]:
    chance = random.Random(seed)
    revised, fates = revise(old, chance)
    notes = notes_on(old, fates, chance)
    matches = match_sections(old, revised)
    ids = {section.id: matches.get(section.id, section.id) for section in revised.sections}
    new = replace(revised, sections=tuple(replace(s, id=ids[s.id]) for s in revised.sections))
    began = time.process_time()
    alignment = Alignment(old, new)
    verdicts = Counter(verdict(alignment.follow(note), truth, ids) for note, truth in notes)
    return verdicts, time.process_time() - began


def main() -> None:
    columns = ("found", "partly", "missed", "listed", "wrong")
    print(f"{'':48}", *(f"{column:>7}" for column in (*columns, "CPU s")))
    for path in sorted(CORPUS.glob("books/text*/*.epub")):
        if any(name in str(path) for name in sys.argv[1:] or [""]):
            verdicts, seconds = measure(read_book(path), path.stem)
            print(f"{path.stem:48}", *(f"{verdicts[c]:7}" for c in columns), f"{seconds:7.2f}")


if __name__ == "__main__":
    main()
