import base64
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image

from analysis.question import Question, QuestionSource, Words
from analysis.question import QuestionKind as Kind
from epub_tools.book import Book, Section
from lti_app.bank.drafts import Draft, draft_of, question_from
from lti_app.bank.exports import FORMATS, export_questions
from lti_app.bank.imports import pictures_in, read_questions, sort_out
from lti_app.core.errors import Refusal
from lti_app.course.question_markup import DrawnQuestion, draw
from lti_app.course.responses import is_right, right_options

Image.new("RGB", (3, 2), "teal").save(png := BytesIO(), "PNG")
PNG = png.getvalue()
SECTIONS = [
    Section("tides", "a", "3.1 Tides / Waves", number="3.1"),
    Section("winds", "b", "3.2 Winds", number="3.2"),
]
BOOK = Book(title="The Sea", sections=tuple(SECTIONS))
BLANK = DrawnQuestion(Question("own-1", QuestionSource.STAFF, Kind.OPEN, "", Words("")), "")
RICH = r"Is $x^2$ < \$5 & <b>? ![A gauge](files/g.png)"
DRAFTS = [
    Draft(Kind.CHOICE, "tides", RICH, ["$a_1$", "b"], right=[1], feedback="So."),
    Draft(Kind.CHOICES, "tides", "Which are wet?", ["Sea", "Sand", "Rain", "Fog"], right=[0, 2, 3]),
    Draft(Kind.TRUE_FALSE, "tides", "The Moon is flat.", ["True", "False"], right=[1]),
    Draft(Kind.NUMBER, "winds", "How fast?", number="-2.5", tolerance="0.1", unit="m/s"),
    Draft(Kind.SHORT, "winds", "What does `a*b` do?", accepted="a*b\nmultiplies"),
    Draft(Kind.MATCH, "winds", "Match.", ["cold", "hot", "dry"], ["Ice", "Steam", ""]),
    Draft(Kind.OPEN, "winds", "Why?\nSay.\n\nSee:\n\n```\nif x:\n    y\n```", feedback="Because."),
]  # fmt: skip


def written(draft, key="own-1"):
    return draw(replace(question_from(draft, BLANK), id=key), {})


def exported(form, drafts=DRAFTS):
    drawn = [written(draft, f"own-{number}") for number, draft in enumerate(drafts)]
    return export_questions(BOOK, drawn, {"files/g.png": PNG}.get, FORMATS[form])


def moodle(*questions):
    return read_questions("bank.xml", f"<quiz>{''.join(questions)}</quiz>".encode())


def item(kind, stem="Which?", rest="", files=""):
    text = f"<questiontext><text><![CDATA[{stem}]]></text>{files}</questiontext>"
    return f'<question type="{kind}"><name><text>Q</text></name>{text}{rest}</question>'


def answer(text, fraction=100):
    return f'<answer fraction="{fraction}"><text>{text}</text></answer>'


OPTIONS = answer("Yes") + answer("No", 0)


@pytest.mark.parametrize("draft", DRAFTS)
def test_the_editor_shows_what_was_typed(draft):
    assert draft_of(written(draft), []) == draft


@pytest.mark.parametrize("form", FORMATS)
def test_every_kind_comes_back_with_its_key_section_formulas_and_picture(form):
    delivery = read_questions("file", exported(form))
    back = sort_out(delivery, SECTIONS, []).placed
    for draft, question in zip(DRAFTS, back, strict=True):
        sent = written(draft).question
        assert right_options(question) == right_options(sent)
        for field in ("kind", "section", "number", "tolerance", "unit", "accepted"):
            assert getattr(question, field) == getattr(sent, field)
        assert question.stem.text == sent.stem.text
        assert (question.solution and question.solution.text) == (draft.feedback or None)
    assert draft_of(draw(back[0], {}), []).options == ["$a_1$", "b"]
    assert [delivery.pictures[name] for name in pictures_in(back[0])] == [PNG]
    assert sort_out(delivery, SECTIONS, back).known == len(DRAFTS)


@pytest.mark.parametrize("form", FORMATS)
def test_an_order_becomes_a_matching_of_steps_to_places(form):
    steps = Draft(Kind.ORDER, "tides", "Order.", ["Rise", "Turn", "Fall"])
    question = read_questions("file", exported(form, [steps])).questions[0].question
    pairs = zip((prompt.text for prompt in question.prompts), right_options(question), strict=True)
    assert dict(pairs) == {"Rise": "Step 1", "Turn": "Step 2", "Fall": "Step 3"}


def test_the_manifest_lists_every_file():
    package = ZipFile(BytesIO(exported("qti")))
    manifest = package.read("imsmanifest.xml").decode()
    listed = [name for name in package.namelist() if f'<file href="{name}"' in manifest]
    assert len(listed) == len(package.namelist()) - 1 == 3


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (item("calculated"), "no calculated questions"),
        (item("multichoice", rest=answer("A", 0) + answer("B", 50)), "No option is marked"),
        (item("multichoice", rest=answer("A") + answer("B")), "Several options"),
        (item("multichoice", '<img src="https://example.org/a.png">', OPTIONS), "another site"),
        (item("multichoice", '<img src="@@PLUGINFILE@@/a.png">', OPTIONS), "missing"),
        (item("shortanswer", rest=answer("tid*")), "wildcard"),
        (item("numerical", rest=answer("1,500")), "not a plain number"),
        (item("numerical", rest=answer("nan")), "not a number"),
        (item("essay"), "model answer"),
    ],
)
def test_what_cannot_be_imported_has_its_reason(question, reason):
    refused, sound = moodle(question, item("multichoice", rest=OPTIONS)).questions
    assert reason in refused.refusal and sound.question


def test_imported_markup_is_made_safe_and_outlasts_a_rewording():
    stem = """<p onclick="x()" id="book">Read<script>x()</script> <a href="javascript:x()">it</a></p>
        <table><tr><td>H<sub>2</sub>O</td></tr></table><img src="@@PLUGINFILE@@/a%20b.png" onerror="x()">"""  # noqa: E501
    file = f'<file name="a b.png" path="/">{base64.b64encode(PNG).decode()}</file>'
    drawn = draw(moodle(item("multichoice", stem, OPTIONS, file)).questions[0].question, {})
    assert "x()" not in drawn.stem and "id=" not in drawn.stem
    draft = draft_of(drawn, [])
    edited = question_from(replace(draft, stem=draft.stem.replace("Read", "Study")), drawn)
    assert "Study" in edited.stem.html and "<td>H<sub>2</sub>O</td>" in edited.stem.html
    assert pictures_in(edited) == pictures_in(drawn.question) != []
    with pytest.raises(Refusal, match="delete the whole mark"):
        question_from(replace(draft, stem=draft.stem.replace("table", "CO2")), drawn)


def test_a_corrected_key_drops_the_books_printed_answer():
    printed = draw(replace(written(DRAFTS[3]).question, solution=Words("-2.5 m/s")), {})
    draft = draft_of(printed, [])
    assert question_from(replace(draft, tolerance="1"), printed).solution.text == "-2.5 m/s"
    assert question_from(replace(draft, number="2.5"), printed).solution is None


def test_a_category_finds_its_section_by_title_or_number():
    def within(path):
        category = f"<category><text>$course$/top/{path}</text></category>"
        return (
            f'<question type="category">{category}</question>{item("multichoice", path, OPTIONS)}'
        )

    paths = ["Unit/winds", "Section 3.1 quiz", "3.2 Winds/Hard", "3.12", "Midterm"]
    sorting = sort_out(moodle(*map(within, paths)), SECTIONS, [])
    assert [question.section for question in sorting.placed] == ["winds", "tides", "winds"]
    assert list(sorting.unplaced) == ["3.12", "Midterm"]


def test_a_shuffled_question_does_not_always_start_with_its_answer():
    rest = f"<shuffleanswers>1</shuffleanswers>{OPTIONS}"
    found = moodle(*(item("multichoice", f"Q{number}", rest) for number in range(12))).questions
    assert {incoming.question.key for incoming in found} == {(0,), (1,)}
    assert all(is_right(incoming.question, ["Yes"]) for incoming in found)


def test_canvas_formulas_become_tex():
    drafts = [replace(DRAFTS[3], stem="FORMULA")]
    package = ZipFile(BytesIO(exported("qti", drafts)))
    picture = b'&lt;img class="equation_image" data-equation-content="\\sqrt{2}" src="/e/1"&gt;'
    quiz = package.read(package.namelist()[0]).replace(b"FORMULA", picture)
    assert "<msqrt>" in read_questions("quiz.xml", quiz).questions[0].question.stem.html


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "entities"),
        (b"<quiz><question>", "not whole XML"),
        (b"", "not whole XML"),
        (b"<html/>", "holds no questions"),
        (b"PK\3\4 and no more", "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read_questions("file", content)


def test_a_comma_in_a_key_is_not_guessed_at():
    assert (
        question_from(replace(DRAFTS[3], number="1.250", tolerance="2%"), BLANK).tolerance == 0.025
    )
    with pytest.raises(Refusal, match="could mean two"):
        question_from(replace(DRAFTS[3], number="1,250"), BLANK)
