import pytest

from analysis.concepts.extraction import find_concepts, index_names
from analysis.concepts.index import TaggedText
from analysis.concepts.sources import with_sources
from analysis.findings import Findings, SectionFindings
from analysis.pipeline import analyze
from analysis.question import QuestionKind, QuestionSource
from analysis.questions.collection import book_questions
from analysis.questions.made.selection import made_questions
from analysis.questions.made.wording import BLANK
from analysis.text.prose import read_prose
from epub_tools.book import BlockKind, GlossaryEntry
from epub_tools.read import read_book
from epub_tools.write.spelling import speller
from tests.analysis.written import book, section

PHYSICS = {
    "resistance": "*Resistance* is the property of a wire that hinders the flow of charge.",
    "capacitance": "*Capacitance* is the ability of two plates to hold separated electrons.",
    "inductance": "*Inductance* is the tendency of a coil to oppose magnetic change.",
    "polarization": "*Polarization* is the shift of molecules that leaves opposite ends unlike.",
}
ACTIVITY = "*Activity* is the number of nuclei that break apart in each second."


def made(*paragraphs, terms=(), others=PHYSICS):
    """The questions for a section that follows one which teaches the `others`."""
    written = book(section("first", *others.values()), section("second", *paragraphs))
    prose = read_prose(written)
    return made_from(
        written, prose, index_names(written, prose, dict.fromkeys([*others, *terms], ()))
    )


def made_from(written, prose, index):
    sections = {
        each.id: SectionFindings(each.id, each.title, 0, 0, index.key_concepts[each.id])
        for each in written.sections
    }
    findings = Findings(sections, with_sources(written, index.concepts))
    return made_questions(written, findings, TaggedText(prose, index.mentions), {"second": 9})


def answer(question):
    return question.options[question.key[0]].text


def options_for(term, questions):
    [question] = [each for each in questions if each.concepts == (term,)]
    return {option.text for option in question.options}


def test_a_definition_is_asked_with_its_term_left_out_and_no_capital_to_tell_it():
    [question] = made(ACTIVITY, terms=["activity"])
    assert question.stem.text == f"{BLANK} is the number of nuclei that break apart in each second."
    assert answer(question) == "activity"
    assert len(question.options) == 4
    assert all(option.text.islower() for option in question.options)
    assert (question.passage.section, question.concepts) == ("second", ("activity",))


@pytest.mark.parametrize(
    "tie",
    [
        "A doctor will measure the intensity, also called activity, with great care.",
        "A doctor will measure the intensity (activity) with great care.",
        "Doctors know that intensity is a kind of activity.",
    ],
)
def test_another_name_or_a_narrower_term_is_no_wrong_option(tie):
    terms = ["activity", "intensity"]
    intensity = "*Intensity* is the strength of a source as a counter hears it."
    assert "intensity" in options_for("activity", made(ACTIVITY, intensity, terms=terms))
    assert "intensity" not in options_for("activity", made(ACTIVITY, intensity, tie, terms=terms))


def test_an_abbreviation_is_no_wrong_option_for_its_own_term():
    others = {
        "electromotive force": "The *electromotive force* is the push that a battery gives.",
        "gravity": "We say that the *gravity* is the pull of a planet.",
        "flux": "The *flux* is the amount of a field that crosses a loop.",
        "load": "The *load* is the device that takes power from a circuit.",
        "node": "The *node* is the place where three wires meet.",
    }
    emf = "The *emf* is the voltage of a source when no current flows."
    shown = options_for("emf", made(emf, terms=["emf"], others=others))
    assert "electromotive force" not in shown


def test_every_option_brings_its_own_article_and_has_the_answer_s_number():
    others = {
        "resistor": "A *resistor* is a device that hinders the flow of charge.",
        "inductor": "An *inductor* is a coil that opposes magnetic change.",
        "battery": "A *battery* is a stack of cells that supplies energy.",
        "electrodes": "*Electrodes* are the plates at which ions gather.",
        **PHYSICS,
    }
    text = "An *ammeter* is an instrument that measures the current in a circuit."
    [question] = made(text, terms=["ammeter"], others=others)
    assert question.stem.text.startswith(f"{BLANK} is an instrument")
    shown = {option.text for option in question.options}
    assert shown == {"an ammeter", "a resistor", "an inductor", "a battery"}


@pytest.mark.parametrize(
    ("sentence", "term"),
    [
        ("*Bondholding* is the ownership of bonds that a large company has issued.", "bondholding"),
        ("The remaining 22 chromosome pairs in human cells show *heredity*.", "heredity"),
        ("*Activity* is the height of the steep red curve drawn in Figure 3.", "activity"),
        ("They will measure *activity* with small counters near radioactive samples.", "activity"),
        ("A doctor will measure heat, light and *activity* near radioactive samples.", "activity"),
    ],
)
def test_a_stem_that_tells_its_answer_or_cannot_stand_alone_is_not_asked(sentence, term):
    assert made(sentence, terms=[term]) == []


def test_a_key_sentence_is_asked_without_its_aside():
    text = (
        "A doctor will measure *activity* with small counters near radioactive samples (Figure 3)."
    )
    [question] = made(text, terms=["activity"])
    expected = f"A doctor will measure {BLANK} with small counters near radioactive samples."
    assert (question.stem.text, len(question.stem.ranges)) == (expected, 2)


def test_a_sentence_that_leans_back_brings_the_one_before():
    before = "Unstable nuclei will always decay at a steady average pace."
    [question] = made(f"{before} This pace is called *activity*.", terms=["activity"])
    assert question.stem.text == f"{before} This pace is called {BLANK}."


def test_an_answer_that_is_much_the_longest_option_is_not_asked():
    text = "*Electroencephalography* is the recording of faint waves from a living brain."
    assert made(text, terms=["electroencephalography"]) == []


def test_a_glossary_s_entry_is_asked_without_its_headword():
    meaning = "the number of nuclei that break apart in each second"
    entry = (BlockKind.GLOSSARY, f"activity: {meaning}")
    second = section("second", "The next part of the story is *activity*.", entry)
    listed = GlossaryEntry("activity", meaning, "second", second.text.index("activity:"))
    written = book(section("first", *PHYSICS.values()), second, glossary=(listed,))
    prose = read_prose(written)
    [question] = made_from(written, prose, find_concepts(written, prose))
    assert (question.stem.text, answer(question)) == (f"{BLANK}: {meaning}", "activity")


def test_confusable_terms_are_matched_with_their_meanings_and_not_asked_again():
    meanings = {
        "fixed cost": "an expense that stays level whatever a firm makes",
        "sunk cost": "a past payment that nobody can recover",
        "marginal cost": "the outlay for producing one extra unit",
    }
    paragraphs = [f"A *{term}* is {meaning}." for term, meaning in meanings.items()]
    [question] = made(*paragraphs, terms=meanings)
    pairs = zip(question.key, question.prompts, strict=True)
    assert {question.options[place].text: prompt.text for place, prompt in pairs} == meanings


@pytest.mark.parametrize(
    ("lead", "is_asked"),
    [("Bread is made in three steps:", True), ("A baker has three daily duties:", False)],
)
def test_a_list_is_put_in_order_only_if_it_is_of_steps(lead, is_asked):
    steps = ["Mix the flour with water.", "Knead the dough well.", "Bake the risen loaf."]
    questions = made(lead, *(f"Step {number}. {step}" for number, step in enumerate(steps, 1)))
    assert len(questions) == is_asked
    for question in questions:
        assert [question.options[place].text for place in question.key] == steps
        assert [option.text for option in question.options] != steps


def test_a_section_with_no_terms_is_asked_about_the_names_that_it_keeps_to():
    questions = made(
        "Parliament passed the Stamp Act to raise revenue from legal papers and newspapers.",
        "Merchants met the Stamp Act with a boycott of imported cloth.",
        "Frontier farmers hated the Quebec Act, and lawyers attacked the Quebec Act in print.",
        "Smugglers evaded the Sugar Act, and ministers soon softened the Sugar Act.",
    )
    assert "Stamp Act" in map(answer, questions)


def test_an_id_outlasts_new_offsets_and_is_the_same_whatever_the_answer():
    [question] = made(ACTIVITY, terms=["activity"])
    [moved] = made("A new opening paragraph.", ACTIVITY, terms=["activity"])
    [renamed] = made(ACTIVITY.replace("Activity", "Intensity"), terms=["intensity"])
    assert question.id == moved.id == renamed.id
    assert question.options == moved.options


def test_the_sample_has_fair_questions_in_every_numbered_section(sample_epub):
    sample, tagged = read_book(sample_epub), []
    findings = analyze(sample, keep=tagged.append)
    questions = book_questions(sample, findings, speller(sample), *tagged)
    for each in sample.sections:
        if "." in each.number:
            assert sum(question.section == each.id for question in questions) >= 2, each.title
    assert len({question.id for question in questions}) == len(questions)
    choices = [
        question
        for question in questions
        if (question.source, question.kind) == (QuestionSource.MADE, QuestionKind.CHOICE)
    ]
    assert {question.key for question in choices} == {(0,), (1,), (2,), (3,)}
    for question in choices:
        assert BLANK in question.stem.text
        assert answer(question) not in question.stem.text.lower()
        assert question.passage.section == question.section
        assert set(question.concepts) <= findings.concepts.keys()
