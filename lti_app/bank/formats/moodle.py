"""Moodle XML, the format of Moodle's question bank."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from html import escape

from lxml import etree
from markdown_it import MarkdownIt

from analysis.question import Question, QuestionKind, Words
from epub_tools.markup.parser import Element
from lti_app.bank.formats.parts import (
    OPTION_FEEDBACK,
    PARTIAL_CREDIT,
    Incoming,
    Outgoing,
    Reading,
    add,
    as_matching,
    from_base64,
    new_question,
    number_in,
    serialised,
    shuffled,
    with_pairs,
)
from lti_app.bank.wording import words_from
from lti_app.core.errors import Refusal

FILES = "@@PLUGINFILE@@/"
_KINDS = {
    "multichoice": QuestionKind.CHOICE,
    "truefalse": QuestionKind.TRUE_FALSE,
    "numerical": QuestionKind.NUMBER,
    "shortanswer": QuestionKind.SHORT,
    "matching": QuestionKind.MATCH,
    "match": QuestionKind.MATCH,
    "ordering": QuestionKind.ORDER,
    "essay": QuestionKind.OPEN,
}
_OTHER_KINDS = {
    "calculated.*": "calculated questions",
    "cloze|multianswer": "embedded answers (Cloze)",
    "dd.*": "drag and drop",
    "description": "descriptions, which ask nothing",
    "gapselect": "missing words to select",
    "random.*": "random questions",
}
_FORMULA = re.compile(r"(\\\(.+?\\\)|\\\[.+?\\\]|\$\$.+?\$\$)", re.S)


def read_moodle(quiz: Element, pictures: dict[str, bytes]) -> Iterator[Incoming]:
    categories: tuple[str, ...] = ()
    for item in quiz.iterfind("question"):
        if item.get("type") == "category":
            path = re.split("(?<!/)/(?!/)", _text(item, "category/text"))
            names = (name.replace("//", "/").strip() for name in path)
            categories = tuple(name for name in names if not re.fullmatch(r"\$\w+\$|top|", name))
            continue
        reading = Reading()
        incoming = Incoming(_text(item, "name/text"), categories, _text(item, "idnumber"))
        yield reading.finish(incoming, partial(_question, item, reading), pictures)


def _text(parent: Element, path: str) -> str:
    return " ".join((parent.findtext(path) or "").split())


def _html(part: Element) -> str:
    if (holder := part.find("text")) is None:
        return ""
    # People who write these files by hand forget to escape their markup.
    inner = (etree.tostring(child, method="html", encoding="unicode") for child in holder)
    text = ((holder.text or "") + "".join(inner)).strip()
    match part.get("format"):
        case "plain_text":
            return escape(text).replace("\n", "<br>")
        case "moodle_auto_format":
            return re.sub(r"(?<!>)\n", "<br>", text)
        case "markdown":
            formulas = iter(_FORMULA.findall(text))
            html = MarkdownIt().enable("table").render(_FORMULA.sub("\ue000", text))
            return re.sub("\ue000", lambda _: escape(next(formulas, "")), html)
    return text


def _question(item: Element, reading: Reading) -> Question:
    def words(part: Element | None, *, inline: bool = False) -> Words:
        if part is None:
            return Words("")
        files = {
            FILES + (file.get("path", "/") + file.get("name", "")).lstrip("/"): file.text
            for file in part.iterfind("file")
        }
        return reading.words(_html(part), lambda path: from_base64(files.get(path)), inline=inline)

    kind = _kind(item)
    if _text(item, "image_base64"):  # as Moodle 1.9 wrote a picture
        raise Refusal("Its picture is in an old form. Import it into Moodle, and export it again.")
    answers = item.findall("answer")
    shares = [_share(answer) for answer in answers]
    least = 0.001 if kind is QuestionKind.CHOICES else 99.999
    key = tuple(place for place, share in enumerate(shares) if share >= least)
    right = [answers[place] for place in key]
    if kind is not QuestionKind.ORDER and any(0 < share < least for share in shares):
        reading.lose(PARTIAL_CREDIT)
    feedback = [words(item.find(name)) for name in ("generalfeedback", "graderinfo")]
    feedback += [words(answer.find("feedback")) for answer in right]
    if any(_text(answer, "feedback/text") for answer in answers if answer not in right):
        reading.lose(OPTION_FEEDBACK)
    if item.find("hint") is not None:
        reading.lose("The hints are left out.")
    if kind is not QuestionKind.OPEN:
        del feedback[1]
    question = new_question(kind, words(item.find("questiontext")), feedback)
    match kind:
        case QuestionKind.TRUE_FALSE:
            options = tuple(_plain(_text(answer, "text").capitalize()) for answer in answers)
            return replace(question, options=options, key=key)
        case QuestionKind.CHOICE | QuestionKind.CHOICES | QuestionKind.ORDER:
            options = tuple(words(answer, inline=True) for answer in answers)
            if kind is QuestionKind.ORDER:
                return replace(question, options=options, key=tuple(range(len(options))))
            question = replace(question, options=options, key=key)
            return shuffled(question) if _is_on(item, "shuffleanswers") else question
        case QuestionKind.NUMBER:
            return _with_number(question, item, right)
        case QuestionKind.SHORT:
            return _with_accepted(question, item, right)
        case QuestionKind.MATCH:
            pairs = [
                (words(pair, inline=True), _plain(_text(pair, "answer/text")))
                for pair in item.iterfind("subquestion")
            ]
            return with_pairs(question, pairs)
    return question


def _plain(text: str) -> Words:
    return words_from(escape(text), inline=True)


def _is_on(item: Element, setting: str, default: str = "0") -> bool:
    return (_text(item, setting) or default).lower() not in ("false", "0")


def _kind(item: Element) -> QuestionKind:
    name = item.get("type", "")
    if name == "multichoice" and not _is_on(item, "single", "true"):
        return QuestionKind.CHOICES
    if name in _KINDS:
        return _KINDS[name]
    known = (words for pattern, words in _OTHER_KINDS.items() if re.fullmatch(pattern, name))
    raise Refusal(f"Foreread has no {next(known, f'questions of the type “{name[:40]}”')}.")


def _share(answer: Element) -> float:
    """In percent. An old file has a fraction of one, in an element."""
    if old := _text(answer, "fraction"):
        return 100 * number_in(old, "grade")
    return number_in(answer.get("fraction"), "grade")


def _with_number(question: Question, item: Element, right: list[Element]) -> Question:
    if len(right) != 1 or not _text(right[0], "text"):
        raise Refusal("It does not have just one right number.")
    return replace(
        question,
        number=number_in(_text(right[0], "text"), "answer"),
        tolerance=abs(number_in(_text(right[0], "tolerance"), "tolerance")),
        unit=_text(item, "units/unit/unit_name"),
    )


def _with_accepted(question: Question, item: Element, right: list[Element]) -> Question:
    accepted = [text for answer in right if (text := _text(answer, "text"))]
    if _is_on(item, "usecase"):
        raise Refusal("Its answer depends on capital letters, which Foreread overlooks.")
    if any(re.search(r"(?<!\\)\*", text) for text in accepted):
        raise Refusal("Its answer has a wildcard (*).")
    return replace(question, accepted=tuple(text.replace(r"\*", "*") for text in accepted))


def write_moodle(questions: Iterable[Outgoing], pictures: Mapping[str, bytes]) -> bytes:
    quiz, categories = etree.Element("quiz"), None
    for outgoing in questions:
        if categories != outgoing.categories:
            categories = outgoing.categories
            # Moodle doubles a slash, and cannot tell one at a name's edge from the path's own.
            names = (name[:250].strip("/").replace("/", "//") for name in categories)
            category = add(add(quiz, "question", type="category"), "category")
            add(category, "text", "/".join(["$course$/top", *names]))
        _write_question(quiz, outgoing, pictures)
    return serialised(quiz)


def _write_question(quiz: Element, outgoing: Outgoing, pictures: Mapping[str, bytes]) -> None:
    def rich(tag: str, words: Words | None, **attributes: str) -> Element:
        part, html = add(item, tag, format="html", **attributes), words.html if words else ""
        add(part, "text", html)
        for name in dict.fromkeys(re.findall(f'src="{FILES}([^"]+)"', html)):
            content = base64.b64encode(pictures[name]).decode()
            add(part, "file", content, name=name, path="/", encoding="base64")
        return part

    def plain(text: str, fraction: int = 100) -> Element:
        add(answer := add(item, "answer", fraction=str(fraction)), "text", text)
        return answer

    question, item = outgoing.question, add(quiz, "question")
    add(add(item, "name"), "text", outgoing.name)
    rich("questiontext", question.stem)
    rich("generalfeedback", question.solution)
    add(item, "idnumber", outgoing.label[:100])
    names = [option.text.lower() for option in question.options]
    if question.kind is QuestionKind.TRUE_FALSE and sorted(names) == ["false", "true"]:
        item.set("type", "truefalse")
        for name in ("true", "false"):
            plain(name, 100 * (names.index(name) in question.key))
    elif question.kind in (QuestionKind.MATCH, QuestionKind.ORDER):
        item.set("type", "matching")
        for prompt, match in as_matching(question):
            add(add(rich("subquestion", prompt), "answer"), "text", match)
    elif question.options:
        item.set("type", "multichoice")
        is_single = question.kind is not QuestionKind.CHOICES
        add(item, "single", str(is_single).lower())
        add(item, "shuffleanswers", "false")
        # Moodle takes only shares from a list. It has each of 1/1 to 1/10, and all their negatives.
        share, penalty = 100 / len(question.key), 0 if is_single else -100 / len(question.key)
        for place, option in enumerate(question.options):
            rich("answer", option, fraction=f"{share if place in question.key else penalty:.7g}")
    elif question.kind is QuestionKind.NUMBER:
        item.set("type", "numerical")
        add(plain(f"{question.number:.12g}"), "tolerance", f"{question.tolerance:.12g}")
        if question.unit:
            unit = add(add(item, "units"), "unit")
            add(unit, "multiplier", "1")
            add(unit, "unit_name", question.unit)
    elif question.kind is QuestionKind.SHORT:
        item.set("type", "shortanswer")
        add(item, "usecase", "0")
        for text in question.accepted:
            plain(text.replace("*", r"\*"))
    else:
        item.set("type", "essay")
        rich("graderinfo", question.solution)
