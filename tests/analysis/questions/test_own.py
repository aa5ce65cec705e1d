import pytest

from analysis.question import QuestionKind
from analysis.questions.own.exercises import own_questions
from analysis.questions.own.keys import chosen, verdict
from analysis.questions.own.quantities import quantity
from epub_tools.write.excerpts import excerpt
from epub_tools.write.spelling import speller
from tests.epub_tools.small_books import edited, files, picture, read, spelled

TIDES = (
    "<p>The tide rises because the Moon pulls on the sea, and it falls again as the Earth turns "
    "away beneath the bulge of water.</p>"
)
WAVES = (
    "<p>A wave breaks when it reaches shallow water, since friction with the sea bed slows its "
    "foot while the crest runs on.</p>"
)
BODIES = "<ol type='a'><li>Mars</li><li>the Moon</li><li>Venus</li></ol>"
DEPTHS = "<ol type='a'><li>deep water</li><li>cold water</li><li>shallow water</li></ol>"
PULLS, BREAKS = "What pulls on the sea to raise the tide?", "Where does a wave break?"


def questions_of(book):
    return own_questions(book, None, speller(book))


def one_page(body, **options):
    book = read(files(f"<h1>Tides</h1>{TIDES}{body}", **options))
    return book.sections[0], questions_of(book)


def answers(questions):
    return [[question.options[place].text for place in question.key] for question in questions]


def with_answers_chapter(key, first="", second=""):
    """Both chapters number their questions from 1."""
    quiz = "<h2>Review Questions</h2><ol><li id='q'>{}{}{}</li><li>Why?</li></ol>"
    bodies = {
        "a.xhtml": f"<h1>1 Tides</h1>{TIDES}{quiz.format(PULLS, first, BODIES)}",
        "b.xhtml": f"<h1>2 Waves</h1>{WAVES}{quiz.format(BREAKS, second, DEPTHS)}",
        "c.xhtml": f"<h1>Answer Key</h1>{key}",
    }
    contents = [("1 Tides", "a.xhtml"), ("2 Waves", "b.xhtml"), ("Answer Key", "c.xhtml")]
    return read(files(bodies, contents))


@pytest.mark.parametrize(
    "body",
    [
        f"<div class='exercise'><p>{PULLS}</p>{BODIES}<div class='answer'>B</div></div>",
        f"<div class='exercise'><p>{PULLS}</p>{BODIES}</div><div class='solution'>(b)</div>",
        f"<h2>Quiz</h2><ol><li>{PULLS}{BODIES}<p>Answer: b</p></li></ol>",
        f"<h2>Quiz</h2><p>1. {PULLS}<br/>a) Mars<br/>b) the Moon<br/>c) Venus</p><p>Ans. B</p>",
        f"<h2>Quiz</h2><p>1. {PULLS} (a) Mars (b) the Moon (c) Venus</p><p>Answer: the Moon</p>",
        f"<p><b>Question 4.</b> {PULLS}</p>{BODIES}<p><b>Answer:</b> B. the Moon</p>{WAVES}",
        f"<p>{PULLS}</p>{BODIES}<details><summary>Show answer</summary>b</details>{WAVES}",
        f"<h3>Exercise 2</h3><p>{PULLS}</p>{BODIES}<h4>Solution</h4><p>The answer is B.</p>",
        f"<h2>Quiz</h2><ol><li>{PULLS}{BODIES}</li></ol><h2>Answers</h2><ol><li>b</li></ol>",
        f"<h2>Ejercicios</h2><p>1. {PULLS}</p><p>A. Mars</p><p>B. the Moon</p><p>C. Venus</p>"
        "<p>Respuesta: B</p>",
    ],
)
def test_a_choice_is_read_however_it_is_printed(body):
    section, (question,) = one_page(body)
    assert (question.kind, question.stem.text) == (QuestionKind.CHOICE, PULLS)
    assert [option.text for option in question.options] == ["Mars", "the Moon", "Venus"]
    assert question.key == (1,)
    assert spelled(section, [question.passage]) == [TIDES[3:-4]]
    (solution,) = section.solutions
    assert solution.start <= question.solution.ranges[0].start
    assert "wave" not in spelled(section, [question.printed])[0]


@pytest.mark.parametrize(
    "key",
    [
        "<h2>Chapter 1</h2><p>1. B</p><h2>Chapter 2</h2><p>1. C</p>",
        "<p><b>Chapter 2</b></p><p>1. c 2. a</p><p><b>Chapter 1</b></p><p>1. b 2. a</p>",
        "<h2>Tides</h2><h3>Review Questions</h3><ol><li>B</li><li>So.</li></ol>"
        "<h2>Waves</h2><h3>Review Questions</h3><ol><li>C</li><li>So.</li></ol>",
        "<p><a href='b.xhtml#q'>1</a>. C</p><p><a href='a.xhtml#q'>1</a>. B</p>",
    ],
)
def test_keys_are_found_in_an_answers_chapter(key):
    book = with_answers_chapter(key)
    assert answers(questions_of(book)) == [["the Moon"], [], ["shallow water"], []]
    assert {"B", "C"} <= {
        text.upper() for text in spelled(book.sections[2], book.sections[2].solutions)
    }


def test_a_key_is_found_by_a_link_from_its_question():
    book = with_answers_chapter(
        "<p id='x'>1. C</p><p id='y'>1. B</p>",
        "<a href='c.xhtml#y'>Answer</a>",
        "<a href='c.xhtml#x'>Answer</a>",
    )
    assert answers(questions_of(book)) == [["the Moon"], [], ["shallow water"], []]


@pytest.mark.parametrize(
    "key",
    [
        "<p>1. B</p>",  # of which chapter?
        "<h2>Chapter 7</h2><p>1. B</p>",
        "<h2>Chapter 1</h2><p>1. B</p><p>1. C</p>",
        "<h2>Chapter 1</h2><p>1. B</p><p>9. C</p>",
        "<h2>Chapter 1</h2><ol><li>B</li></ol>",  # a selection, which its list numbers anew
        "<h2>Chapter 1</h2><h3>Extra Problems</h3><p>1. B</p>",
    ],
)
def test_a_doubtful_number_gives_no_key(key):
    questions = questions_of(with_answers_chapter(key))
    assert [question.solution for question in questions] == [None] * 4


@pytest.mark.parametrize(
    ("options", "solution", "key"),
    [
        (["Marx", "C. Wright Mills", "Weber"], "C. Wright Mills", (1,)),
        (["yeast", "mould", "virus", "alga", "moss"], "E. coli", ()),
        (["B", "C", "A"], "A", ()),
        (["B", "C", "A"], "(a)", (0,)),
        (["4", "1", "2"], "2", ()),
        (["ice", "dew", "fog"], "D", ()),
        (["ice", "dew", "fog"], "b. fog", ()),
        (["ice", "dew", "fog"], "c, a, b", ()),
        (["ice", "dew", "fog"], "A and C", (0, 2)),
        (["ice", "dew", "fog"], "(a)\n[picture]\n(b) drops", ()),
        (["ice", "dew", "fog"], "A cold night brings it.", ()),
        (["ice", "dew", "fog"], "(b). It forms on cold grass at night.", (1,)),
    ],
)
def test_a_key_is_never_guessed(options, solution, key):
    assert chosen("Which is it?", options, solution, "en") == key


@pytest.mark.parametrize(
    ("solution", "language", "expected"),
    [
        ("False. It is true only at sea.", "en", (("True", "False"), 1)),
        ("Falso", "pt", (("Verdadeiro", "Falso"), 1)),
        ("True; false; true", "en", None),
        ("True north lies elsewhere.", "en", None),
    ],
)
def test_true_or_false(solution, language, expected):
    assert verdict("Is it so?", solution, language) == expected


@pytest.mark.parametrize(
    ("solution", "language", "expected"),
    [
        ("4.42×10⁻⁵ m", "en", (4.42e-5, 1e-7, "m")),
        ("384,000 km", "en", (384000, 1000, "km")),
        ("0.9772", "en", (0.9772, 0.00005, "")),
        ("x = −19", "en", (-19, 0, "")),
        ("$1,200.50", "en", (1200.5, 0.005, "$")),
        ("1,5 kg", "de", (1.5, 0.05, "kg")),
        ("1.200 kg", "de", None),
        ("1,2", "en", None),
        ("3x²", "en", None),
        ("2π", "en", None),
        ("5 km north", "en", None),
        ("498.5 or 501.5 Hz", "en", None),
        ("3/4", "en", None),
        ("9×10⁹⁹⁹", "en", None),
    ],
)
def test_one_number_has_a_tolerance_and_a_unit(solution, language, expected):
    found = quantity("Work it out.", solution, language)
    assert (found and (found.value, found.tolerance, found.unit)) == expected


def test_instructions_parts_and_figures_stay_with_their_questions():
    section, questions = one_page(
        "<figure id='f'><img src='p.png' alt=''/><figcaption>The bay</figcaption></figure>"
        "<h2>Exercises</h2><p>Use this for the next two exercises. The tide rose 2 m.</p>"
        "<p>1. How many millimetres?</p><p>Answer: 2 × 10<sup>3</sup> mm</p>"
        "<p>2. Find (a) its half and (b) its double.</p><p>Answer: (a) 1 m (b) 4 m</p>"
        "<p>3. Name the bay in <a href='#f'>the map</a>.</p>",
        manifest="<item id='p' href='p.png' media-type='image/png'/>",
        extra={"EPUB/p.png": picture()},
    )
    number, parts, mapped = questions
    assert (number.number, number.unit) == (2000, "mm")
    assert "rose 2 m" in number.stem.text
    assert parts.kind is QuestionKind.OPEN
    assert parts.stem.text.endswith("rose 2 m.\nFind (a) its half and (b) its double.")
    assert "rose" not in mapped.stem.text
    figure = mapped.stem.ranges[0]
    assert "<img" in excerpt(section, figure.start, figure.end)


@pytest.mark.parametrize(
    "body",
    [
        "<div class='example'><div class='exercise'><p>How far?</p>"
        "<div class='solution'>2 m</div></div></div>",
        "<p><b>Example 1.</b> How far does it rise?</p><p>Solution: 2 m</p>",
        "<div class='exercise'><p><a href='gone.xhtml'>link</a></p></div>",
        "<h2>Solutions</h2><p>1. Salt dissolves.</p><p>2. Sand does not.</p>",
        "<p>There are two kinds:</p><ol type='a'><li>spring</li><li>neap</li></ol>",
    ],
)
def test_what_is_read_with_the_text_is_left_alone(body):
    section, questions = one_page(body)
    assert (questions, section.solutions) == ([], ())


def test_a_chapters_questions_go_to_the_sections_that_they_test_and_keep_their_ids():
    members = files(
        {
            "a.xhtml": f"<h1>1 The Sea</h1><h2 id='t'>1.1 Tides</h2>{TIDES}"
            f"<h2 id='w'>1.2 Waves</h2>{WAVES}<h2 id='e'>Exercises</h2>"
            f"<p>1. {BREAKS}</p><p>2. {PULLS}</p>"
        },
        [
            (
                "1 The Sea",
                "a.xhtml",
                [
                    ("1.1 Tides", "a.xhtml#t"),
                    ("1.2 Waves", "a.xhtml#w"),
                    ("Exercises", "a.xhtml#e"),
                ],
            )
        ],
    )
    book = read(members)
    titles = {section.id: section.title for section in book.sections}
    questions = questions_of(book)
    assert [titles[question.section] for question in questions] == ["1.2 Waves", "1.1 Tides"]
    revised = edited(members, "EPUB/a.xhtml", "<p>2. ", "<p>2. Why is it salty?</p><p>3.\n ")
    first, added, last = (question.id for question in questions_of(read(revised)))
    assert [first, last] == [question.id for question in questions]
    assert added not in (first, last)
