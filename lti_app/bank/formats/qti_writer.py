"""Writing QTI 1.2 for Canvas: a zip with a quiz for each chapter."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from io import BytesIO
from itertools import groupby
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from analysis.question import Question, QuestionKind
from epub_tools.markup.parser import Element
from lti_app.bank.formats.parts import Outgoing, add, as_matching, serialised
from lti_app.bank.formats.qti_reader import TYPES, UNIT_NOTE
from lti_app.core.digests import digest_of

# Canvas's importer finds a picture by the end of its path, and drops only tokens without hyphens.
FILES = "pictures/"
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_RESPONSE = "response1"
_TYPE_NAMES = {kind: name for name, kind in TYPES.items()} | {
    QuestionKind.ORDER: "matching_question"
}


def write_qti(questions: Sequence[Outgoing], pictures: Mapping[str, bytes]) -> bytes:
    package_id = f"foreread_{digest_of([outgoing.label for outgoing in questions])}"
    manifest = etree.Element("manifest", xmlns=_PACKAGE, identifier=package_id)
    metadata = add(manifest, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(manifest, "organizations")
    resources, package = add(manifest, "resources"), BytesIO()
    with ZipFile(package, "w", ZIP_DEFLATED) as archive:
        chapters = groupby(questions, key=lambda outgoing: outgoing.categories[:2])
        for place, (titles, chapter) in enumerate(chapters):
            ident = f"foreread_{digest_of((titles, place))}"
            resource = add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
            add(resource, "file", href=(path := f"{ident}/{ident}.xml"))
            archive.writestr(path, serialised(_quiz(ident, titles[-1], chapter)))
        for name, content in pictures.items():
            ident, path = f"picture_{digest_of(name)}", FILES + name
            resource = add(resources, "resource", identifier=ident, type="webcontent", href=path)
            add(resource, "file", href=path)
            archive.writestr(path, content)
        archive.writestr("imsmanifest.xml", serialised(manifest))
    return package.getvalue()


def _quiz(ident: str, title: str, questions: Iterable[Outgoing]) -> Element:
    root = etree.Element("questestinterop", xmlns=_QTI)
    section = add(
        add(root, "assessment", ident=ident, title=title), "section", ident="root_section"
    )
    for outgoing in questions:
        _write_item(
            add(section, "item", ident=outgoing.label, title=outgoing.name), outgoing.question
        )
    return root


def _material(parent: Element, text: str, texttype: str = "text/html") -> None:
    add(add(parent, "material"), "mattext", text, texttype=texttype)


def _write_item(item: Element, question: Question) -> None:
    name = _TYPE_NAMES[question.kind]
    texts = [option.text.lower() for option in question.options]
    if question.kind is QuestionKind.TRUE_FALSE and texts != ["true", "false"]:
        name = _TYPE_NAMES[QuestionKind.CHOICE]  # Canvas would put its own words on the options
    fields = add(add(item, "itemmetadata"), "qtimetadata")
    for label, entry in {"question_type": name, "points_possible": "1"}.items():
        add(field := add(fields, "qtimetadatafield"), "fieldlabel", label)
        add(field, "fieldentry", entry)
    unit = UNIT_NOTE.format(escape(question.unit)) if question.unit else ""
    _material(shown := add(item, "presentation"), f"<div>{question.stem.html}{unit}</div>")
    marking = add(item, "resprocessing")
    limits = {"maxvalue": "100", "minvalue": "0", "varname": "SCORE", "vartype": "Decimal"}
    add(add(marking, "outcomes"), "decvar", **limits)
    if question.solution:
        rule = add(marking, "respcondition", **{"continue": "Yes"})
        add(add(rule, "conditionvar"), "other")
        add(rule, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
        note = add(item, "itemfeedback", ident="general_fb")
        _material(add(note, "flow_mat"), question.solution.html)
    if name == "matching_question":
        _write_matches(shown, marking, question)
    elif question.options:
        _write_options(shown, marking, question, is_plain=name == "true_false_question")
    else:
        _write_typed(shown, marking, question)


def _earning(marking: Element, share: float | None = None) -> Element:
    """A condition to fill in, which earns all of the credit or else adds a share."""
    rule = add(marking, "respcondition", **({} if share else {"continue": "No"}))
    condition = add(rule, "conditionvar")
    action, score = ("Add", f"{share:.2f}") if share else ("Set", "100")
    add(rule, "setvar", score, action=action, varname="SCORE")
    return condition


def _write_options(shown: Element, marking: Element, question: Question, *, is_plain: bool) -> None:
    is_several = question.kind is QuestionKind.CHOICES
    count = "Multiple" if is_several else "Single"
    choices = add(add(shown, "response_lid", ident=_RESPONSE, rcardinality=count), "render_choice")
    condition = add(_earning(marking), "and") if is_several else _earning(marking)
    for place, option in enumerate(question.options):
        label = add(choices, "response_label", ident=(ident := str(place + 1)))
        _material(label, *((option.text, "text/plain") if is_plain else (option.html,)))
        if place in question.key:
            add(condition, "varequal", ident, respident=_RESPONSE)
        elif is_several:
            add(add(condition, "not"), "varequal", ident, respident=_RESPONSE)


def _write_matches(shown: Element, marking: Element, question: Question) -> None:
    pairs = as_matching(question)
    matches = sorted({match for _, match in pairs})
    asked = [(prompt, match) for prompt, match in pairs if prompt]
    for place, (prompt, match) in enumerate(asked, 1):
        response = add(shown, "response_lid", ident=(ident := f"response_{place}"))
        _material(response, prompt.html)
        choices = add(response, "render_choice")
        for number, text in enumerate(matches, 101):
            _material(add(choices, "response_label", ident=str(number)), text, "text/plain")
        right = str(101 + matches.index(match))
        add(_earning(marking, 100 / len(asked)), "varequal", right, respident=ident)


def _write_typed(shown: Element, marking: Element, question: Question) -> None:
    response = add(shown, "response_str", ident=_RESPONSE, rcardinality="Single")
    blank = add(response, "render_fib")
    add(blank, "response_label", ident="answer1")
    if question.number is not None:
        blank.set("fibtype", "Decimal")
        either = add(_earning(marking), "or")
        add(either, "varequal", f"{question.number:.12g}", respident=_RESPONSE)
        between = add(either, "and")
        for test, margin in ("vargte", -question.tolerance), ("varlte", question.tolerance):
            add(between, test, f"{question.number + margin:.12g}", respident=_RESPONSE)
    elif question.accepted:
        condition = _earning(marking)
        for text in question.accepted:
            add(condition, "varequal", text, respident=_RESPONSE)
    else:
        rule = add(marking, "respcondition", **{"continue": "No"})
        add(add(rule, "conditionvar"), "other")
