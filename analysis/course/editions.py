"""Which section of a new edition stands for which of the old."""

import re
from collections import Counter, defaultdict

from epub_tools.book import Book, Section

SHINGLE = 3  # words
BOILERPLATE_SPREAD = 5  # a phrase in more sections than this is the book's boilerplate
TITLE_WEIGHT = 0.3
LEAST_LIKENESS = 0.25  # so the same title is enough, and so is a quarter of the text
LEAST_SHARED = 0.2  # of the old book's phrases; with fewer it is another book
CHANCE_LIKENESS = 0.05  # what any two texts may have in common


def could_be_editions(old: Book, new: Book) -> bool:
    """By their text alone, since any two lectures may have the same headings."""
    earlier, later = (set().union(*map(_phrases, book.sections)) for book in (old, new))
    return len(earlier & later) > LEAST_SHARED * len(earlier)


def match_sections(old: Book, new: Book) -> dict[str, str]:
    """The old section's id, by the new one's. Titles, numbers, files and order may all differ."""
    likeness = _text_likeness(old, new)
    titled: dict[str, list[Section]] = defaultdict(list)
    for section in old.sections:
        titled[_bare_title(section)].append(section)
    for section in new.sections:
        for namesake in titled[_bare_title(section)]:
            shared = likeness[section.id, namesake.id] > CHANCE_LIKENESS
            if shared or not _told_apart_by_number(section, namesake):
                likeness[section.id, namesake.id] += TITLE_WEIGHT
    # Chapters have little text of their own, and many sections are called "Summary", so
    # sections and their parents vouch for each other.
    new_parents, old_parents = ({s.id: s.parent for s in book.sections} for book in (new, old))
    children = Counter(new_parents.values())
    for (later, earlier), score in list(likeness.items()):
        if (parent := new_parents[later]) and (old_parent := old_parents[earlier]):
            likeness[parent, old_parent] += score / children[parent] / 2
    ranked = sorted(
        (-score - likeness.get((new_parents[a] or "", old_parents[b] or ""), 0) / 100, a, b)
        for (a, b), score in likeness.items()
        if score >= LEAST_LIKENESS
    )
    matches: dict[str, str] = {}
    taken = set()
    for _, later, earlier in ranked:
        if later not in matches and earlier not in taken:
            matches[later] = earlier
            taken.add(earlier)
    return matches


def _text_likeness(old: Book, new: Book) -> dict[tuple[str, str], float]:
    """The Dice coefficient of each pair's phrases, for the pairs that share any."""
    holders: dict[int, list[str]] = defaultdict(list)
    sizes = {}
    for section in old.sections:
        phrases = _phrases(section)
        sizes[section.id] = len(phrases)
        for phrase in phrases:
            holders[phrase].append(section.id)
    likeness: dict[tuple[str, str], float] = defaultdict(float)
    for section in new.sections:
        phrases = _phrases(section)
        found = (holders.get(phrase, ()) for phrase in phrases)
        shared = Counter(key for keys in found if len(keys) <= BOILERPLATE_SPREAD for key in keys)
        for key, count in shared.items():
            likeness[section.id, key] = 2 * count / (len(phrases) + sizes[key])
    return likeness


def _phrases(section: Section) -> set[int]:
    words = re.findall(r"\w+", section.text.casefold())
    return set(map(hash, zip(*(words[start:] for start in range(SHINGLE)), strict=False)))


def _told_apart_by_number(section: Section, namesake: Section) -> bool:
    """As "Lecture 2" is from "Lecture 1". "3.2 Osmosis" may well become "4.1 Osmosis"."""
    named_by_number = bool(section.number) and section.title.endswith(section.number)
    return named_by_number and section.number != namesake.number


def _bare_title(section: Section) -> str:
    unnumbered = section.title.replace(section.number, "", 1) if section.number else section.title
    return " ".join(re.findall(r"\w+", unnumbered.casefold()))
