"""What the formats share: safe XML, and a question on its way in or out."""

import base64
import binascii
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from lxml import etree

from analysis.question import Question, QuestionKind, QuestionSource, Words
from epub_tools.clean.typed_tex import NOT_XML
from epub_tools.markup.parser import Element, all_text, decode, is_remote
from lti_app.bank.pictures import FOLDER, picture_name
from lti_app.bank.soundness import LONGEST_PART, ensure_sound
from lti_app.bank.wording import as_text, cleaned, tree_of, words_from
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal

LARGEST_FILE_MB = 100  # unpacked too
MOST_QUESTIONS = 5000
MOST_TAGS = 2_000_000
SPLIT = "Export fewer questions at a time."
PARTIAL_CREDIT = "Answers that had part of the credit count as wrong."
OPTION_FEEDBACK = "The feedback on wrong answers is left out."

_LABEL = re.compile(r"foreread_([0-9a-f]{20})_([a-z0-9-]+)")


class Outgoing(NamedTuple):
    """A question for another program: each part's `html` is whole, and its options are in order."""

    question: Question
    name: str
    categories: tuple[str, ...]  # the book, its chapter, and the section

    @property
    def label(self) -> str:
        """By which we know the question and its section, should it come back."""
        return f"foreread_{digest_of(self.question.section)}_{self.question.id}"


@dataclass(frozen=True)
class Incoming:
    name: str
    categories: tuple[str, ...]  # the widest first
    label: str = ""
    question: Question | None = None
    refusal: str = ""  # why there is no question
    losses: tuple[str, ...] = ()

    @property
    def origin(self) -> tuple[str, str]:
        """For one that we exported: the digest of its section's id, and its own id."""
        found = _LABEL.fullmatch(self.label)
        return (found[1], found[2]) if found else ("", "")


@dataclass
class Reading:
    """The reading of one question, which gathers its pictures and what it loses."""

    pictures: dict[str, bytes] = field(default_factory=dict)
    losses: dict[str, None] = field(default_factory=dict)

    def lose(self, what: str) -> None:
        self.losses[what] = None

    def words(
        self, html: str, find_file: Callable[[str], bytes | None], *, inline: bool = False
    ) -> Words:
        def find_picture(address: str) -> str:
            content = _inline_data(address) or find_file(unquote(address.partition("?")[0]))
            if not content:
                place = "on another site" if is_remote(address) else "missing from the file"
                raise Refusal(f"It has a picture that is {place}.")
            self.pictures[name := picture_name(content)] = content
            return FOLDER + name

        holder = tree_of(html)
        if next(holder.iter("audio", "video", "iframe", "object", "embed"), None) is not None:
            raise Refusal("It has a recording or an embedded page.")
        if len(all_text(holder)) > LONGEST_PART:
            raise Refusal(f"A part of the question has over {LONGEST_PART:,} characters.")
        for picture in list(holder.iter("img")):  # Canvas keeps a formula as a picture of its TeX
            is_formula = "equation_image" in picture.get("class", "")
            if tex := picture.get("data-equation-content") or (is_formula and picture.get("title")):
                as_text(picture, rf"\({tex}\)")
        if holder.xpath(".//a[contains(@href, 'PLUGINFILE') or contains(@href, 'FILEBASE')]"):
            self.lose("An attached file is left out.")
        safe, unread = cleaned(holder, find_picture)
        if unread:
            self.lose("A formula could not be read, and is shown as its TeX.")
        return words_from(safe, inline=inline)

    def finish(
        self, incoming: Incoming, read: Callable[[], Question], pictures: dict[str, bytes]
    ) -> Incoming:
        try:
            question = ensure_sound(read())
        except Refusal as refusal:
            return replace(incoming, refusal=str(refusal))
        pictures.update(self.pictures)
        return replace(incoming, question=question, losses=tuple(self.losses))


def new_question(kind: QuestionKind, stem: Words, feedback: Sequence[Words]) -> Question:
    """It has no id or section yet."""
    said = {part.text: part.html for part in feedback if part.text or "<img" in part.html}
    solution = words_from("".join(said.values())) if said else None
    return Question("", QuestionSource.STAFF, kind, "", stem, solution=solution)


def shuffled(question: Question) -> Question:
    """Authors who let the LMS shuffle often put the right option first. We keep one order."""
    options = question.options
    order = sorted(range(len(options)), key=lambda n: digest_of((question.stem, options[n])))
    key = tuple(sorted(map(order.index, question.key)))
    return replace(question, options=tuple(options[place] for place in order), key=key)


def with_pairs(question: Question, pairs: Sequence[tuple[Words, Words]]) -> Question:
    """A match that has no prompt is a wrong option."""
    options = list(dict.fromkeys(match for _, match in pairs))
    asked = [(prompt, match) for prompt, match in pairs if prompt.text or "<img" in prompt.html]
    return replace(
        question,
        options=tuple(options),
        prompts=tuple(prompt for prompt, _ in asked),
        key=tuple(options.index(match) for _, match in asked),
    )


def as_matching(question: Question) -> list[tuple[Words | None, str]]:
    """Neither LMS has a question of order as standard, so each step is matched to its place."""
    options, key = question.options, question.key
    if question.kind is QuestionKind.ORDER:
        mixed = sorted(key, key=lambda step: digest_of(options[step].text))
        return [(options[step], f"Step {key.index(step) + 1}") for step in mixed]
    spare = [(None, option.text) for place, option in enumerate(options) if place not in key]
    matches = (options[place].text for place in key)
    return [*zip(question.prompts, matches, strict=True), *spare]


def number_in(text: str | None, name: str) -> float:
    """Both formats write a number with a point and no grouping, so 1,500 is refused."""
    try:
        return float(text or 0)
    except ValueError:
        raise Refusal(f"Its {name}, “{(text or '')[:40]}”, is not a plain number.") from None


def from_base64(text: str | None) -> bytes | None:
    try:
        return base64.b64decode(text or "")
    except (binascii.Error, ValueError):
        return None


def _inline_data(address: str) -> bytes | None:
    head, _, data = address.partition(",")
    if not head.startswith("data:"):
        return None
    return from_base64(data) if head.endswith("base64") else unquote_to_bytes(data)


def parse_xml(content: bytes, name: str) -> Element:
    """With bare tags. No entity is expanded, and nothing is fetched."""
    text = NOT_XML.sub("", decode(content)).lstrip()
    if "<!ENTITY" in text:
        raise Refusal(f"{name} declares XML entities, which no LMS writes. Export it again.")
    if text.count("<") > MOST_TAGS:
        raise Refusal(f"{name} has over {MOST_TAGS:,} tags. {SPLIT}")
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, encoding="utf-8",
        huge_tree=True,  # a picture is one long text
    )  # fmt: skip
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Refusal(
            f"{name} is not whole XML: {error.msg}. Export it again, as Moodle XML or as QTI."
        ) from None
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    return root


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    clean = {name: NOT_XML.sub("", value) for name, value in attributes.items()}
    child = etree.SubElement(parent, tag, clean)
    child.text = text and NOT_XML.sub("", text)
    return child


def serialised(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
