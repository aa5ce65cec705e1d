from dataclasses import replace

from analysis.concepts.extraction import index_names
from analysis.prerequisites.graph import build_graph
from analysis.prerequisites.significance import weigh_uses
from analysis.text.prose import read_prose
from epub_tools.book import Link, SectionKind
from tests.analysis.written import book, section

HOME = section(
    "energy",
    "The quantity called work is the torque times the displacement. Its unit is the joule.",
    "A torque is a twist. The displacement is a change of place. The joule is a unit.",
    parent="mechanics",
)
FILLER = section("filler", *["The rain fell on the hills and ran down to the sea below."] * 150)
NAMES = {"work": [], "torque": [], "displacement": [], "joule": []}
TWISTS = "The torque on the axle grows, and the torque on the wheel falls."


def use_of(name, using, title="A Test", others=()):
    written = replace(book(using, HOME, FILLER, *others), title=title)
    prose = read_prose(written)
    index = index_names(written, prose, NAMES)
    concepts = {key: replace(concept, home=HOME.id) for key, concept in index.concepts.items()}
    index = replace(index, concepts=concepts)
    uses = weigh_uses(written, prose, index, build_graph(prose, index))[using.id]
    return next((use for use in uses if use.concept == name), None)


def significance(*arguments):
    return use_of(*arguments).significance


def test_a_use_is_glossed_where_the_section_says_what_it_means():
    glossing = "It turns by torque, which is the twist that a force gives."
    assert use_of("torque", section("axles", glossing)).glossed
    assert not use_of("torque", section("axles", TWISTS)).glossed


def test_an_everyday_word_counts_only_in_technical_company():
    assert use_of("work", section("lives", "The work of Curie is famous.")) is None
    technical = "The work is one joule if the torque acts. More displacement does more work."
    assert significance("work", section("engines", technical)) > 0.4


def test_a_technical_word_counts_alone_and_more_when_repeated():
    once = significance("torque", section("axles", "The torque on the axle grows."))
    assert 0.2 < once < significance("torque", section("axles", TWISTS))


def test_a_preface_and_an_announcement_lean_on_nothing():
    assert not significance("torque", section("preface", TWISTS, kind=SectionKind.FRONT_MATTER))
    for opening in ("We will discuss", "In this chapter, we look at", "We then consider"):
        assert not significance("torque", section("axles", f"{opening} the torque on it."))


def test_a_chapters_opening_only_previews_its_concepts():
    lesson = significance("torque", section("axles", TWISTS, parent="mechanics"))
    assert significance("torque", section("introduction", TWISTS, parent="mechanics")) < lesson / 3


def test_a_word_in_a_cited_title_is_no_use():
    written = section("axles", "This is shown in Torque and Twist for an axle.")
    start = written.text.index("Torque")
    assert significance("torque", written) > 0
    assert not significance("torque", replace(written, links=(Link(start, start + 16, "energy"),)))


def test_the_subject_of_a_whole_textbook_is_no_prerequisite():
    pages = [section(f"page {number}") for number in range(30)]
    assert not significance("torque", section("axles", TWISTS), "All About Torque", pages)
    assert significance("torque", section("axles", TWISTS), "All About Torque") > 0
