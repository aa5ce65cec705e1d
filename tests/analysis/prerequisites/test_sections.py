from dataclasses import replace

from analysis.fitting.prerequisites import describe_sections
from analysis.models.logistic import shipped
from analysis.pipeline import analyze
from analysis.prerequisites.citations import cited_pairs
from analysis.prerequisites.sections import REQUIREMENT_MODEL, likeliest
from analysis.text.prose import read_prose
from epub_tools.book import BlockKind, Link, SectionKind
from tests.analysis.written import book, section
from tests.sample_book import analysed_sample


def requirements_of(number):
    sample, findings = analysed_sample()
    numbers = {found.id: found.number for found in sample.sections}
    [name] = [name for name in numbers if numbers[name] == number]
    return {numbers[need.section]: need for need in findings.sections[name].requires}


def test_a_section_needs_the_homes_of_the_concepts_that_it_leans_on():
    clouds = requirements_of("2.3")
    assert {"1.2", "2.1", "2.2"} <= set(clouds)
    assert clouds["2.2"].concepts[0] == "dew-point"
    assert next(iter(requirements_of("3.2"))) == "3.1"
    assert not requirements_of("1.1")


def test_requirements_are_few_earlier_ranked_and_true_to_their_reasons():
    _, findings = analysed_sample()
    order = list(findings.sections)
    for found in findings.sections.values():
        weights = [need.weight for need in found.requires]
        assert len(weights) <= 5 and weights == sorted(weights, reverse=True)
        for need in found.requires:
            assert order.index(need.section) < order.index(found.id)
            assert all(findings.concepts[name].home == need.section for name in need.concepts)
            assert set(need.concepts) <= {use.concept for use in found.uses}


def linked(citing, words, target):
    start = citing.text.index(words)
    return replace(citing, links=(Link(start, start + len(words), target),))


def cited(last, *pairs):
    written = book(
        section("ions", number="1"),
        section("introduction", parent="ions"),
        section("salts", parent="ions", number="1.1"),
        section("acids", parent="ions", number="1.2"),
        last,
    )
    found = cited_pairs(written, read_prose(written), [(last.id, other) for other in pairs])
    return {other for _, other in found}


def test_a_link_in_running_text_is_a_citation_and_one_in_a_menu_is_not():
    running = section("cells", "We made this kind of liquid in Salts by stirring.")
    assert cited(linked(running, "Salts", "salts"), "acids", "salts") == {"salts"}
    assert not cited(linked(section("cells", "Back: Salts"), "Salts", "salts"), "acids", "salts")


def test_a_section_is_cited_by_its_number_without_a_link():
    def cited_as(words):
        last = section("cells", f"We made this kind of liquid in {words} by stirring.")
        return cited(last, "acids", "salts")

    assert cited_as("Section 1.1") == cited_as("§1.1") == cited_as("§ 1.1") == {"salts"}
    assert not cited_as("intersection 1.1")
    assert not cited_as("subchapter 1.1")


def test_citing_a_chapter_or_its_opening_cites_its_likeliest_section():
    last = section("cells", "We made this kind of liquid in the Ions chapter.")
    for target in ("ions", "introduction"):
        assert cited(linked(last, "Ions", target), "acids", "introduction", "salts") == {"acids"}


def test_the_authors_citation_strengthens_a_requirement():
    first = section("liquids", "An *electrolyte* is a liquid that conducts a current.")
    last = section("cells", "As we saw above, the electrolyte conducts. Stir the electrolyte.")
    [plain] = analyze(book(first, last)).sections["cells"].requires
    [need] = analyze(book(first, linked(last, "above", "liquids"))).sections["cells"].requires
    assert (plain.cited, need.cited, need.concepts) == (False, True, ("electrolyte",))
    assert need.weight > plain.weight


def test_front_matter_is_never_required():
    text = "An *electrolyte* is a liquid that conducts a current. The electrolyte is stirred."
    written = book(section("preface", text, kind=SectionKind.FRONT_MATTER), section("cells", text))
    assert not analyze(written).sections["cells"].requires


def test_an_opening_that_only_resembles_its_chapter_is_not_required():
    text = "The river carries mud to the sea, and the tide spreads the mud along the shore."
    others = [section(f"page {number}", "Rain falls on hills.") for number in range(5)]

    def required(title):
        first = replace(section("first", text, parent="mud"), title=title)
        written = book(*others, section("mud"), first, section("last", text, parent="mud"))
        return [need.section for need in analyze(written).sections["last"].requires]

    assert required("River Mud") == ["first"]
    assert required("Introduction to River Mud") == []


def chances(*sections):
    """How much the last section needs each, in a book whose other sections are unlike them."""
    others = [section(f"page {number}", "Rain falls on hills.") for number in range(5)]
    found = likeliest(describe_sections(book(*others, *sections)), shipped(REQUIREMENT_MODEL))
    return {need.section: need.weight for need in found.get(sections[-1].id, ())}


def weight_of_first(first, last):
    return chances(first, last).get(first.id, 0)


def test_a_term_in_passing_counts_far_less_than_one_that_the_section_dwells_on():
    first = section("liquids", "An *electrolyte* is a liquid that conducts a current.")
    subject = "An *anode* is a plate that loses charge. " + "The anode wears away. " * 12
    passing, dwelling = (
        weight_of_first(first, section("cells", subject, "We stir the electrolyte. " * count))
        for count in (1, 12)
    )
    assert dwelling > passing + 0.2


def test_an_everyday_word_counts_less_than_a_technical_one():
    def weight(term):
        first = section("liquids", f"The *{term}* is a liquid that conducts a current.")
        return weight_of_first(first, section("cells", f"We stir the {term}. " * 12))

    assert 0 < weight("body") < weight("electrolyte")


def test_a_section_needs_more_the_one_whose_title_names_what_it_uses():
    text = "The river carries mud to the sea, and the tide spreads the mud along the shore."
    named, unnamed = (
        weight_of_first(section(title, text), section("last", text))
        for title in ("river mud", "first steps")
    )
    assert named > unnamed


def test_a_section_needs_the_one_whose_code_it_carries_on():
    def weight(code):
        first = section("first", "Here is a way to do it.", (BlockKind.CODE, "def shuffle(deck)"))
        return weight_of_first(first, section("last", "Try it this way.", (BlockKind.CODE, code)))

    assert weight("shuffle(deck)") > weight("count(words)") + 0.25


def test_exercises_need_their_own_chapter_though_they_have_no_prose():
    def weight(chapter):
        first = section("first", "The river carries mud to the sea.", parent="mud")
        question = BlockKind.EXERCISE, "Why does the river carry mud?"
        last = section("last", question, parent=chapter, kind=SectionKind.EXERCISES)
        return weight_of_first(first, last)

    assert weight("mud") > weight("tides") + 0.5


def test_a_section_needs_where_code_is_first_taught_more_than_where_it_is_used_again():
    listing = BlockKind.CODE, "for card in deck: shuffle(card)\n" * 4
    names = ["taught", "used", "last"]
    weights = chances(*(section(name, "Here is a way to do it.", listing) for name in names))
    assert weights["taught"] > weights["used"] + 0.1


def test_in_mathematics_a_need_shows_in_the_shape_of_formulas_whatever_their_letters():
    def lesson(name, formula):
        return section(name, "Simplify each expression.", *[(BlockKind.FORMULA, formula)] * 6)

    others = [section(f"page {number}", "Rain falls on hills.") for number in range(20)]
    uses = [lesson(f"use {number}", "7(q+1)=7q+7") for number in range(4)]
    distributing, ordering = lesson("distributing", "3(x+4)=3x+12"), lesson("ordering", "2<5<8")
    for first, second in [(distributing, ordering), (ordering, distributing)]:
        written = book(first, second, *others, *uses, lesson("last", "5(b+2)=5b+10"))
        described = describe_sections(written)
        shapes = dict(
            zip(described.pairs, described.features["first shapes, in mathematics"], strict=True)
        )
        assert shapes["last", "distributing"] > 2 * shapes["last", "use 3"]
        assert shapes["last", "distributing"] > 2 * shapes["last", "ordering"]


def test_no_unlikely_requirement_is_shown():
    _, findings = analysed_sample()
    sections = findings.sections.values()
    shown = [need.weight for part in sections for need in part.requires]
    unshown = [need.weight for part in sections for need in part.long_shots]
    assert max(unshown) < 0.4 <= min(shown)
