from dataclasses import replace

from analysis.concepts.extraction import find_concepts
from analysis.text.prose import read_prose
from epub_tools.book import GlossaryEntry
from tests.analysis.written import book, index_of, section

FILLER = section("filler", *["The rain fell on the hills and ran down to the sea below."] * 300)


def marked(index, written, concept):
    mentions = index.mentions[written.id]
    return [written.text[use.start : use.end] for use in mentions if use.concept == concept]


def test_a_person_is_not_the_unit_that_is_named_after_her():
    story = section(
        "discovery",
        "In 1898, Marie Curie (1867–1934) began to study ores. Curie found radium in them.",
    )
    units = section("units", "A source of one curie is strong. Few sources reach a curie.")
    entry = GlossaryEntry("Curie", "the activity of one gram of radium", "units", 0)
    index = index_of(story, units, glossary=(entry,))
    assert index.concepts["curie"].name == "curie"
    assert marked(index, story, "curie") == []
    assert marked(index, units, "curie") == ["curie", "curie"]


def test_plain_words_are_a_term_only_where_their_company_recalls_it():
    bands = section(
        "bands",
        "Television channels broadcast in the *very high frequency* (VHF) band, by antenna.",
    )
    coils = section("coils", "At very high frequencies, the reactance of a capacitor is small.")
    masts = section(
        "masts",
        "A television antenna for very high frequencies picks up a dozen channels.",
        "Pilots speak on VHF too.",
    )
    index = index_of(bands, coils, masts, FILLER)
    assert marked(index, coils, "very-high-frequency") == []
    assert marked(index, masts, "very-high-frequency") == ["very high frequencies", "VHF"]


def test_a_word_that_is_short_for_a_section_s_own_term_is_not_sent_elsewhere():
    figures = section(
        "figures",
        "The uncertainty of a ruler limits the digits and the precision of a measurement.",
    )
    quanta = section(
        "quanta",
        "The *uncertainty principle* states that an electron has no exact position and momentum.",
        *["A photon disturbs the electron, so the uncertainty in its momentum grows."] * 6,
    )
    meters = section("meters", "A measurement with more digits has less uncertainty.")
    entry = GlossaryEntry("uncertainty", "how far a measurement may be off", "figures", 0)
    index = index_of(figures, quanta, meters, FILLER, glossary=(entry,))
    assert marked(index, quanta, "uncertainty") == []
    assert marked(index, meters, "uncertainty") == ["uncertainty"]


def test_each_paragraph_means_the_ventricle_of_its_own_organ():
    brain = section(
        "brain",
        "Fluid fills the open spaces of the brain, its *ventricles*. The third ventricle drains "
        "into the fourth ventricle. A plexus lines the third ventricle and the fourth ventricle.",
        parent="nerves",
    )
    heart = section(
        "heart",
        "Blood leaves each atrium of the heart for a *ventricle*. The left ventricle is thicker "
        "than the right ventricle. A valve guards the left ventricle and the right ventricle.",
        parent="vessels",
    )
    newborn = section(
        "newborn",
        "At birth, blood from the atrium of the heart passes a valve and fills the ventricle.",
        "The plexus of the brain already makes fluid for the ventricles.",
    )
    unclear = section("tests", "The doctor looks at the ventricle.")
    written = book(section("nerves"), brain, section("vessels"), heart, newborn, unclear, FILLER)
    index = find_concepts(written, read_prose(written))

    def homes(name):
        concepts = (index.concepts[use.concept] for use in index.mentions[name])
        return [concept.home for concept in concepts if concept.name == "ventricle"]

    assert homes("newborn") == ["heart", "brain"]
    assert homes("tests") == []


def test_a_book_with_no_words_has_nothing_to_decide():
    assert index_of(replace(section("plates"), text="", blocks=())).concepts == {}
