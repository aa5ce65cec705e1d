"""Reading QTI 1.2, as Canvas exports it: a zip of quizzes, or one of its files."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from html import escape, unescape
from io import BytesIO

from analysis.question import Question, QuestionKind, Words
from epub_tools.book import BookError
from epub_tools.container.archive import Archive, open_archive
from epub_tools.markup.parser import Element
from lti_app.bank.formats.parts import (
    LARGEST_FILE_MB,
    OPTION_FEEDBACK,
    PARTIAL_CREDIT,
    SPLIT,
    Incoming,
    Reading,
    new_question,
    number_in,
    parse_xml,
    shuffled,
    with_pairs,
)
from lti_app.bank.wording import words_from
from lti_app.core.errors import Refusal

FindFile = Callable[[str], bytes | None]

TYPES = {
    "multiple_choice_question": QuestionKind.CHOICE,
    "true_false_question": QuestionKind.TRUE_FALSE,
    "multiple_answers_question": QuestionKind.CHOICES,
    "numerical_question": QuestionKind.NUMBER,
    "short_answer_question": QuestionKind.SHORT,
    "matching_question": QuestionKind.MATCH,
    "essay_question": QuestionKind.OPEN,
}
UNIT_NOTE = "<p>Unit of the answer: {}</p>"  # since Canvas's numbers have no unit
_FEEDBACK = ("general_fb", "correct_fb", "solution")


def read_package(content: bytes, pictures: dict[str, bytes]) -> Iterator[Incoming]:
    """By what its files hold, since Canvas's manifest does not call a question bank QTI."""
    try:
        archive = open_archive(BytesIO(content))
        if sum(info.file_size for info in archive.members.values()) > LARGEST_FILE_MB * 2**20:
            raise Refusal(f"The zip unpacks to over {LARGEST_FILE_MB} MB. {SPLIT}")
        # A course's export has each quiz twice, and only this folder has all of its questions.
        for path in sorted(archive.members, key=lambda path: "non_cc_assessments/" not in path):
            if path.lower().endswith((".xml", ".qti")):
                yield from _read_member(archive, path, pictures)
    except BookError as error:
        raise Refusal(
            "The zip is damaged, locked or too large to read. Export it again, with fewer "
            "questions if it is large."
        ) from error


def _read_member(archive: Archive, path: str, pictures: dict[str, bytes]) -> Iterator[Incoming]:
    def find_file(address: str) -> bytes | None:
        wanted = re.sub(r"^\$[A-Z_-]+\$/", "", address)
        endings = (name for name in archive.members if name.endswith(f"/{wanted}"))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), wanted))
        found = next(filter(archive.find, (f"web_resources/{wanted}", beside, wanted)), None)
        return archive.read(found or next(endings, ""))

    if (content := archive.read(path)) is None:
        raise Refusal(f"{path} is damaged in the zip. Export it again.")
    opening = content[:4000].replace(b"\0", b"")
    if b"assessmentItem" in opening:
        yield Incoming(path, (), refusal="It is in QTI 2. Export it as QTI 1.2.")
    elif b"questestinterop" in opening:
        root = parse_xml(content, path)
        quiz = next((quiz.get("ident") for quiz in root.iter("assessment")), "")
        whole = f"non_cc_assessments/{quiz}.xml.qti"
        if path.endswith("assessment_qti.xml") and archive.find(whole):
            return
        folder = quiz if path == whole else posixpath.dirname(path)
        settings = archive.read(posixpath.join(folder or "", "assessment_meta.xml")) or b""
        yield from read_qti(root, pictures, find_file, b"<shuffle_answers>true" in settings)


def read_qti(
    root: Element,
    pictures: dict[str, bytes],
    find_file: FindFile = lambda _: None,
    shuffles: bool = False,
) -> Iterator[Incoming]:
    for item in root.iter("item"):
        titles = (
            holder.get("title") or _field(holder, "bank_title")
            for holder in reversed([*item.iterancestors("assessment", "objectbank", "section")])
        )
        incoming = Incoming(item.get("title", ""), (*filter(None, titles),), item.get("ident", ""))
        reading = Reading()
        read = partial(_question, item, reading, find_file, shuffles)
        yield reading.finish(incoming, read, pictures)
    for reference in root.iter("sourcebank_ref"):
        name = next(reference.iterancestors("section"), root).get("title", "")
        reason = "It only draws from a question bank. Export the whole course to get the banks."
        yield Incoming(name, (), refusal=reason)


def _field(holder: Element, label: str) -> str:
    for field in holder.xpath("(. | itemmetadata)/qtimetadata/qtimetadatafield"):
        if (field.findtext("fieldlabel") or "").strip() == label:
            return str(field.findtext("fieldentry") or "").strip()
    return ""


def _kind(item: Element) -> QuestionKind:
    """Without Canvas's name for it, by what it asks for."""
    if name := _field(item, "question_type"):
        if name not in TYPES:
            words = name.removesuffix("_question").replace("_", " ")[:40]
            raise Refusal(f"Foreread has no questions of the type “{words}”.")
        return TYPES[name]
    responses = item.xpath(
        "presentation//*[self::response_lid | self::response_str | self::response_num]"
    )
    if len(responses) != 1 or responses[0].get("rcardinality") == "Ordered":
        raise Refusal("Foreread has no questions of its type.")
    if responses[0].find("render_choice") is not None:
        is_several = responses[0].get("rcardinality") == "Multiple"
        return QuestionKind.CHOICES if is_several else QuestionKind.CHOICE
    if item.xpath(".//response_num | .//render_fib[@fibtype='Decimal' or @fibtype='Integer']"):
        return QuestionKind.NUMBER
    return QuestionKind.OPEN if item.find(".//varequal") is None else QuestionKind.SHORT


def _html(materials: list[Element]) -> str:
    parts = []
    for part in (part for material in materials for part in material):
        text = "".join(part.itertext()).strip()
        if part.tag == "matimage":
            address = part.get("uri") or f"data:;base64,{text}"
            parts.append(f'<img src="{escape(address)}">')
        elif part.tag in ("mataudio", "matvideo", "matapplet", "matapplication"):
            parts.append("<embed>")
        elif "html" in part.get("texttype", "").lower():
            parts.append(text)
        else:
            parts.append(escape(text).replace("\n", "<br>"))
    return " ".join(parts)


def _scoring(item: Element, kind: QuestionKind, reading: Reading) -> list[Element]:
    """The conditions that earn the credit."""
    scores = {
        rule: score
        for rule in item.iter("respcondition")
        for change in rule.iterfind("setvar")
        if change.get("action") != "Subtract" and (score := number_in(change.text, "score")) > 0
    }
    is_summed = kind in (QuestionKind.MATCH, QuestionKind.CHOICES)
    best = [rule for rule in scores if is_summed or scores[rule] == max(scores.values())]
    if len(best) < len(scores):
        reading.lose(PARTIAL_CREDIT)
    return best


def _question(item: Element, reading: Reading, find_file: FindFile, shuffles: bool) -> Question:
    def words(holder: Element, path: str = ".//material", *, inline: bool = False) -> Words:
        return reading.words(_html(holder.xpath(path)), find_file, inline=inline)

    kind = _kind(item)
    rules = _scoring(item, kind, reading)
    tests = [test for rule in rules for test in rule.xpath(".//varequal[not(ancestor::not)]")]
    right = [text for test in tests if (text := (test.text or "").strip())]
    wanted = {*_FEEDBACK, *(f"{ident}_fb" for ident in right)}
    wanted |= {link.get("linkrefid", "") for rule in rules for link in rule.iter("displayfeedback")}
    notes = item.findall("itemfeedback")
    if any(note.get("ident") not in wanted and "".join(note.itertext()).strip() for note in notes):
        reading.lose(OPTION_FEEDBACK)
    feedback = [words(note) for note in notes if note.get("ident") in wanted]
    outside = "ancestor::response_label or ancestor::response_lid"
    stem = words(item, f"presentation//material[not({outside})]")
    question = new_question(kind, stem, feedback)
    match kind:
        case QuestionKind.OPEN:
            return question
        case QuestionKind.SHORT:
            return replace(question, accepted=tuple(dict.fromkeys(right)))
        case QuestionKind.NUMBER:
            return _with_number(question, rules, right)
        case QuestionKind.MATCH:
            labels = {label.get("ident"): label for label in item.iter("response_label")}
            matches = {ident: words(label, inline=True) for ident, label in labels.items()}
            keys = {test.get("respident"): (test.text or "").strip() for test in tests}
            prompts = list(item.iter("response_lid"))
            if not all(keys.get(prompt.get("ident")) in matches for prompt in prompts):
                raise Refusal("One of its items has no right match.")
            pairs = [
                (words(prompt, "material", inline=True), matches[keys[prompt.get("ident")]])
                for prompt in prompts
            ]
            return with_pairs(question, [*pairs, *((Words(""), m) for m in matches.values())])
    offered = list(item.iter("response_label"))
    question = replace(
        question,
        options=tuple(words(label, inline=True) for label in offered),
        key=tuple(place for place, label in enumerate(offered) if label.get("ident") in right),
    )
    shuffles = shuffles or item.find(".//render_choice[@shuffle='Yes']") is not None
    return shuffled(question) if shuffles and kind is not QuestionKind.TRUE_FALSE else question


def _with_number(question: Question, rules: list[Element], exact: list[str]) -> Question:
    """Canvas writes a number with a margin, a precision and a range alike, as two bounds."""
    if len(rules) != 1:
        raise Refusal("It does not have just one right number.")
    tests = rules[0].iter("vargte", "vargt", "varlte", "varlt")
    bounds = [number_in(test.text, "bound") for test in tests]
    if len(bounds) == 2:
        number, tolerance = sum(bounds) / 2, abs(bounds[1] - bounds[0]) / 2
    elif len(exact) == 1 and not bounds:
        number, tolerance = number_in(exact[0], "answer"), 0.0
    else:
        raise Refusal("Its answer is neither one number nor a range.")
    if note := re.search(UNIT_NOTE.format("([^<]+)"), question.stem.html):
        stem = words_from(question.stem.html.replace(note[0], ""))
        question = replace(question, stem=stem, unit=unescape(note[1]))
    return replace(question, number=float(f"{number:.12g}"), tolerance=float(f"{tolerance:.9g}"))
