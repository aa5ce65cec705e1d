import pytest

from epub_tools.book import GlossaryEntry
from tests.analysis.written import index_of, section


def names(index, key):
    concept = index.concepts[key]
    return {concept.name, *concept.aliases}


def concept_named(index, name):
    (key,) = (key for key in index.concepts if name in names(index, key))
    return key


def listed(text, **definitions):
    entries = [
        GlossaryEntry(term.replace("_", " "), words, "terms", 0)
        for term, words in definitions.items()
    ]
    return index_of(section("terms", text), glossary=tuple(entries))


def test_an_abbreviation_in_small_letters_is_its_long_form():
    source = section(
        "sources",
        "A battery has an *electromotive force* (emf). The emf is the voltage of a source that "
        "gives no current.",
    )
    index = index_of(source, section("coils", "A moving magnet induces an emf."))
    assert "emf" not in index.concepts
    assert names(index, "electromotive-force") == {"electromotive force", "emf"}
    assert "electromotive-force" in [mention.concept for mention in index.mentions["coils"]]


@pytest.mark.parametrize(
    "sentence",
    [
        "The *eyepiece*, also called the *ocular*, is the lens that is nearest to the eye.",
        "The *eyepiece* (also known as the ocular) is the lens that is nearest to the eye.",
        "The lens that is nearest to the eye is called the *eyepiece*, or *ocular*.",
        "The *eyepiece* is also called the ocular.",
    ],
)
def test_a_second_name_in_the_prose_is_an_alias(sentence):
    index = index_of(section("lenses", sentence))
    assert concept_named(index, "ocular") == concept_named(index, "eyepiece")


@pytest.mark.parametrize(
    "text",
    [
        "Dust may lie on the mirror, the *eyepiece*, or the *ocular*.",
        "Turn either the *eyepiece*, or the *ocular*.",
        "Look at the rim of the *eyepiece*, also called the *ocular*.",
        "Turn the *eyepiece*, or the *ocular*. The eyepiece and the ocular both move.",
    ],
    ids=["a list", "a choice", "a part of it", "told apart"],
)
def test_two_things_stay_two(text):
    index = index_of(section("lenses", text))
    assert concept_named(index, "ocular") != concept_named(index, "eyepiece")


@pytest.mark.parametrize("pointer", ["see myopia", "See Myopia.", "another term for myopia"])
def test_a_glossary_s_pointer_joins_the_entry_that_it_names(pointer):
    meaning = "a defect in which far objects look blurred"
    text = "Nearsightedness is common. Nearsightedness runs in families. Lenses correct myopia."
    index = listed(text, nearsightedness=pointer, myopia=meaning)
    assert concept_named(index, "nearsightedness") == "myopia"
    assert index.concepts["myopia"].definition == meaning


def test_a_pointer_to_nothing_is_no_definition():
    index = listed("Glasses correct myopia.", myopia="see the appendix")
    assert index.concepts["myopia"].definition == ""


def test_an_entry_that_only_names_another_joins_it():
    index = listed(
        "The activity of a source falls with time. We count the rate of decay with a tube.",
        activity="the rate of decay for radioactive nuclides",
        rate_of_decay="the number of radioactive events per unit time",
    )
    assert concept_named(index, "rate of decay") == concept_named(index, "activity")


def test_members_of_one_kind_are_not_joined_by_a_shared_definition():
    words = "one of the kinds of rays that a nucleus gives off"
    index = listed(
        "Paper stops an alpha ray. Tin stops a beta ray.", alpha_ray=words, beta_ray=words
    )
    assert {"alpha-ray", "beta-ray"} <= index.concepts.keys()
