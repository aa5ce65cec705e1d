"""A file of questions: reading it, and telling which are new and where they belong."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from analysis.question import Question
from epub_tools.book import Section
from lti_app.bank.formats.moodle import read_moodle
from lti_app.bank.formats.parts import LARGEST_FILE_MB, MOST_QUESTIONS, SPLIT, Incoming, parse_xml
from lti_app.bank.formats.qti_reader import read_package, read_qti
from lti_app.bank.pictures import FOLDER
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.core.site import Site

_PICTURE = re.compile(rf"{FOLDER}([0-9a-f]+\.[a-z]+)")
_SECTION_NUMBER = re.compile(r"(?i)(?:section\s*|§\s*)?(\d+(?:\.\d+)+)(?![\d.]*\d)\b")
_COUNT = re.compile(r" \(\d+\)$")  # which an export adds to a section's title, to name a question


@dataclass(frozen=True)
class Delivery:
    file: str
    questions: list[Incoming]
    pictures: dict[str, bytes]  # by name


@dataclass
class Sorting:
    """What an import would do."""

    placed: list[Question] = field(default_factory=list)
    unplaced: dict[str, list[Question]] = field(default_factory=dict)  # by category
    known: int = 0
    refused: list[Incoming] = field(default_factory=list)
    losses: dict[str, list[Incoming]] = field(default_factory=dict)  # the new ones that have each


def read_questions(name: str, content: bytes) -> Delivery:
    if len(content) > LARGEST_FILE_MB * 2**20:
        raise Refusal(f"{name} is over the limit of {LARGEST_FILE_MB} MB. {SPLIT}")
    pictures: dict[str, bytes] = {}
    questions = list(islice(_read(name, content, pictures), MOST_QUESTIONS + 1))
    if len(questions) > MOST_QUESTIONS:
        raise Refusal(f"{name} has over {MOST_QUESTIONS:,} questions. {SPLIT}")
    if not questions:
        raise Refusal(
            f"{name} holds no questions that Foreread can find. Export them from Moodle as "
            "Moodle XML, and send that file unzipped, or from Canvas as a QTI zip."
        )
    return Delivery(name, questions, pictures)


def read_alone(_site: Site, name: str, content: bytes) -> Delivery:
    """For `run_alone`, which limits the time and the memory that a file can take."""
    return read_questions(name, content)


def _read(name: str, content: bytes, pictures: dict[str, bytes]) -> Iterator[Incoming]:
    if content.startswith(b"PK"):
        return read_package(content, pictures)
    root = parse_xml(content, name)
    return read_moodle(root, pictures) if root.tag == "quiz" else read_qti(root, pictures)


def pictures_in(question: Question) -> list[str]:
    parts = filter(None, (question.stem, *question.options, *question.prompts, question.solution))
    return [name for part in parts for name in _PICTURE.findall(part.html)]


def fingerprint(question: Question, *, by_pictures: bool = True) -> str:
    """Of what it asks, so that it outlasts a trip through an LMS."""
    stem, *others = (
        "".join(part.text.split()) + "".join(_PICTURE.findall(part.html if by_pictures else ""))
        for part in (question.stem, *question.options, *question.prompts)
    )
    return digest_of((stem, sorted(others)))


def sort_out(
    delivery: Delivery,
    sections: Sequence[Section],
    held: Iterable[Question],
    ids: Iterable[str] = (),
) -> Sorting:
    """`held` are the questions that the course has, and `ids` those of any others."""
    known = {mark for question in held for mark in (question.id, f"own-{fingerprint(question)}")}
    known.update(ids)
    homes, sorting = _homes(sections), Sorting()
    for incoming in delivery.questions:
        key = f"own-{fingerprint(incoming.question)}" if incoming.question else ""
        # The book's own pictures have other names once an LMS sends them back.
        words = incoming.question and f"own-{fingerprint(incoming.question, by_pictures=False)}"
        if not known.isdisjoint((key, words, incoming.origin[1])):
            sorting.known += 1
        elif incoming.question is None:
            sorting.refused.append(incoming)
        else:
            known.add(key)
            home = _home_of(incoming, homes)
            question = replace(incoming.question, id=key, section=home)
            category = " / ".join(incoming.categories)
            (sorting.placed if home else sorting.unplaced.setdefault(category, [])).append(question)
            for loss in incoming.losses:
                sorting.losses.setdefault(loss, []).append(incoming)
    return sorting


def _home_of(incoming: Incoming, homes: dict[str, str]) -> str:
    """Empty if staff must choose. Our own export of another book has that book's numbers."""
    section_digest, _ = incoming.origin
    names = (_COUNT.sub("", incoming.name), *reversed(incoming.categories))
    signs = (sign for name in names for sign in _signs(name)[: 1 if section_digest else None])
    return next((homes[sign] for sign in (section_digest, *signs) if sign in homes), "")


def _signs(name: str) -> list[str]:
    """A name as a title, and any section's number that opens it."""
    number = _SECTION_NUMBER.match(name)
    return [" ".join(name.casefold().split()), *([number[1]] if number else [])]


def _homes(sections: Sequence[Section]) -> dict[str, str]:
    """The ids of sections, by each sign that can mean only one of them."""
    homes = defaultdict(set)
    for section in sections:
        bare = section.title.removeprefix(section.number or "").lstrip(" .:")
        for sign in filter(None, (digest_of(section.id), *_signs(section.title), *_signs(bare))):
            homes[sign].add(section.id)
    return {sign: ids.pop() for sign, ids in homes.items() if len(ids) == 1}
