import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.findings import (
    AnalysisError,
    Concept,
    Findings,
    KeyConcept,
    Passage,
    SectionFindings,
    Use,
)
from analysis.fitting.order import fit_model, held_out_scores
from analysis.order.arrangement import arrange
from analysis.order.collection import collect
from analysis.order.depth import depths, shipped_model
from analysis.order.duplicates import near_duplicates
from analysis.order.gap_fillers import mend, mend_with_sections
from analysis.order.review import check, free_ranges
from analysis.order.signals import Signals, signals_of
from analysis.order.suggestions import suggest
from analysis.order.syllabus import Reading, Syllabus, lay_out, own_order, tidied
from analysis.order.vocabulary import vocabulary_of
from analysis.order.weeks import split_evenly
from analysis.pipeline import analyze
from epub_tools.book import Block, BlockKind, Book, Section
from epub_tools.read import read_book
from tests import needs
from tests.lessons import LESSONS


def section(key, text, parent=None):
    return Section(
        key, key, key, text, parent=parent, blocks=(Block(BlockKind.PROSE, 0, len(text)),)
    )


def source(name, *rows):
    """A row is (id, minutes, concepts taught, concepts used). "2-1" lies under "2"."""
    sections, found, concepts = [], {}, {}
    for key, minutes, taught, used in rows:
        text = " ".join([*taught, *used] * 3 + [f"{name}{key}x{n}" for n in range(160)])
        sections.append(section(key, text, parent=key.rpartition("-")[0] or None))
        for term in taught:
            concepts[term] = Concept(term, term, key, Passage(key, 0, 1), "Defined.", weight=1)
        uses = tuple(Use(term, 3, 0, 1, significance=1) for term in (*taught, *used))
        found[key] = SectionFindings(
            key, key, 160, minutes, tuple(KeyConcept(term, 1) for term in taught), uses
        )
    found = {
        key: replace(
            book_findings, uses=tuple(use for use in book_findings.uses if use.concept in concepts)
        )
        for key, book_findings in found.items()
    }
    return Book(name, tuple(sections)), Findings(found, concepts)


def collected(*sources, rulings=None):
    books = {book.title: book for book, _ in sources}
    return collect(books, {book.title: findings for book, findings in sources}, rulings)


def suggested(syllabus, *sources):
    return ids(suggest(collected(*sources), {book.title: book for book, _ in sources}, syllabus))


PHYSICS = source(
    "physics",
    ("1", 5, ["base unit"], ["net force"]),
    ("2", 1, [], []),
    ("2-1", 10, ["unit vector"], ["base unit"]),
    ("2-2", 20, ["dot product"], ["unit vector"]),
    ("2-3", 40, ["cross product"], ["unit vector"]),
    ("3", 10, ["net force"], ["dot product"]),
    ("4", 10, ["light ray"], []),
)
BOOK = collected(PHYSICS)


def order(*keys):
    return tuple(Reading(key if ":" in key else f"physics:{key}") for key in keys)


def ids(readings):
    return [reading.key.removeprefix("physics:") for reading in readings]


def test_the_books_own_order_opens_no_gap_but_has_its_own_burden():
    found = check(BOOK, own_order(BOOK).readings)
    assert found.gaps == ()
    assert found.burden == found.own_burden == 1
    assert [BOOK.concepts[gap.concept] for gap in found.foreseen] == ["net force"]


@pytest.mark.parametrize(("keys", "taught_in"), [("134", None), ("1324", 2)])
def test_a_gap_says_whether_its_concept_comes_late_or_never(keys, taught_in):
    found = check(BOOK, order(*keys))
    [gap] = found.gaps
    assert (BOOK.concepts[gap.concept], gap.taught_in, gap.used_in) == (
        "dot product",
        taught_in,
        (1,),
    )
    assert (found.burden, found.own_burden) == (2, 1)


def test_what_the_class_already_knows_is_no_gap():
    assert check(BOOK, order(*"13"), known=[BOOK.number["physics:2-2"]]).gaps == ()


def test_the_mend_adds_the_needed_sections_and_what_they_need():
    mended = mend(BOOK, order(*"134"))
    assert ids(mended.readings) == ["1", "2-1", "2-2", "3", "4"]
    assert mended.minutes == 30


def with_explanations(length):
    book, findings = source(
        "b", ("1", 10, ["lever"], []), ("2", 10, ["pulley"], ["lever"]), ("3", 10, [], ["pulley"])
    )
    concepts = {
        key: replace(concept, passage=Passage(concept.home, 0, length))
        for key, concept in findings.concepts.items()
    }
    return collected((book, replace(findings, concepts=concepts)))


def test_the_mend_adds_a_passage_where_that_will_do_and_drops_it_once_its_section_is_back():
    collection = with_explanations(1200)
    mended = mend(collection, [Reading("b:3")])
    assert (mended.readings, mended.minutes) == ((Reading("b:3", passages=("b:pulley",)),), 1)
    after = check(collection, mended.readings)
    assert (after.gaps, after.layout.minutes) == ((), [11])
    restored = tidied(Syllabus((Reading("b:2"), *mended.readings)), collection)
    assert restored.readings == (Reading("b:2"), Reading("b:3"))


def test_the_mend_adds_a_whole_section_where_most_of_it_is_needed():
    mended = mend(with_explanations(10_000), [Reading("b:3")])
    assert (ids(mended.readings), mended.passages) == (["b:1", "b:2", "b:3"], ())


def test_the_mend_moves_late_sections_up_and_adds_nothing():
    mended = mend(BOOK, order(*"1324"))
    assert ids(mended.readings) == ["1", "2-1", "2-2", "3", "2", "4"]
    assert (mended.minutes, len(mended.moved)) == (0, 2)
    assert lay_out(BOOK, mended.readings).minutes[4] == 41


def test_the_mend_takes_the_cheaper_source_counting_what_each_needs():
    def added(minutes):
        notes = source("notes", ("n", minutes, ["dot product"], []))
        both = collected(PHYSICS, notes)
        return [both.parts[part].key for part in mend_with_sections(both, order(*"13")).added]

    assert added(25) == ["notes:n"]
    assert added(35) == ["physics:2-1", "physics:2-2"]


@given(st.lists(st.sampled_from(list(PHYSICS[1].sections)), unique=True))
def test_any_selection_is_mended_without_losing_a_section(keys):
    before = lay_out(BOOK, order(*keys))
    mended = mend(BOOK, order(*keys))
    after = check(BOOK, mended.readings)
    assert after.gaps == ()
    assert sum(after.layout.minutes) == sum(before.minutes) + mended.minutes
    assert len(set(ids(mended.readings))) == len(mended.readings)


@pytest.mark.parametrize("step", [1, -1])
def test_a_concept_taught_in_one_source_serves_another(step):
    lab = source("lab", ("l", 5, [], ["light ray"]))
    both = collected(*[PHYSICS, lab][::step])
    assert [both.concepts[g.concept] for g in check(both, order("lab:l", "4")).gaps] == [
        "light ray"
    ]
    assert suggested(Syllabus(order("lab:l", "4")), *[PHYSICS, lab][::step]) == ["4", "lab:l"]


def test_a_reading_is_free_between_what_it_needs_and_what_needs_it():
    assert free_ranges(check(BOOK, order(*"1423"))) == [(0, 1), (0, 3), (1, 2), (3, 3)]


def test_a_suggested_order_teaches_before_use_from_any_start():
    [agreed] = {
        tuple(suggested(Syllabus(order(*keys)), PHYSICS)) for keys in ("1234", "4321", "3142")
    }
    assert [key for key in agreed if key != "4"] == ["1", "2", "3"]


def tangled(chance):
    """Three sources that teach and use eight concepts at random, so that needs run in circles."""
    terms = [f"{letter} ray" for letter in "abcdefgh"]
    keys = "1", "1-1", "1-2", "2"
    return [
        source(name, *((key, 5, chance.sample(terms, 1), chance.sample(terms, 2)) for key in keys))
        for name in "abc"
    ]


@pytest.mark.parametrize("seed", range(40))
def test_a_suggestion_never_has_more_gaps_than_the_order_it_replaces(seed):
    chance = random.Random(seed)
    sources = tangled(chance)
    collection, books = collected(*sources), {book.title: book for book, _ in sources}
    known = chance.sample(range(len(collection.parts)), seed % 2)
    lines = [Reading(part.key) for part in chance.sample(collection.parts, 8)]
    present = mend(collection, lines, known).readings
    keys = [reading.key for reading in present]
    goals = () if seed % 3 else (chance.choice(keys),)
    pins = {} if goals else {keys[2]: 2}
    rule = tuple(sorted(chance.sample(keys, 2), key=keys.index))
    found = suggest(collection, books, Syllabus(present, (rule,), goals), known=known, pins=pins)
    assert len(check(collection, found, known).gaps) <= len(check(collection, present, known).gaps)
    assert set(goals or keys) <= {reading.key for reading in found}


def test_a_chapters_sections_keep_their_order_where_no_concept_ties_them():
    keys = ["5", *(f"5-{number}" for number in range(1, 7))]
    loops = source("physics", *((key, 5, [], []) for key in [*keys, "6"]))
    assert suggested(Syllabus(order(*keys[::-1])), loops) == keys


def test_a_goal_keeps_only_what_leads_up_to_it():
    assert suggested(Syllabus(order(*"4321"), goals=("physics:2",)), PHYSICS) == ["1", "2"]


@settings(max_examples=150)
@given(
    st.permutations(range(5)),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=3),
    st.dictionaries(st.integers(0, 4), st.integers(0, 4), max_size=3),
)
def test_rules_are_kept_whenever_some_order_keeps_them(wishes, before, pins):
    def keeps(found):
        pinned = all(found[place] == reading for reading, place in pins.items())
        return pinned and all(found.index(a) < found.index(b) for a, b in before)

    def arranged():
        gains = np.array(wishes, float) - np.array(wishes, float)[:, None]
        return arrange(gains, titles="abcde", before=before, pins=pins)

    if any(map(keeps, permutations(range(5)))):
        assert keeps(arranged())
    else:
        with pytest.raises(AnalysisError, match="Remove"):
            arranged()


@given(st.lists(st.integers(0, 90), min_size=1, max_size=7), st.integers(1, 7))
def test_weeks_are_as_even_as_any_split(minutes, weeks):
    weeks = min(weeks, len(minutes))

    def unevenness(cuts):
        return sum(sum(minutes[a:b]) ** 2 for a, b in pairwise([0, *cuts, len(minutes)]))

    found = split_evenly(minutes, weeks)
    cuts = [found.index(week) for week in range(2, weeks + 1)]
    assert found == sorted(found)
    assert unevenness(cuts) == min(map(unevenness, combinations(range(1, len(minutes)), weeks - 1)))


def test_copies_and_retellings_are_pointed_out():
    terms = [f"{colour} dwarf" for colour in ("red", "white", "brown", "black", "blue")]
    first = source("first", ("a", 5, terms, []))
    copy = replace(first[0], title="copy"), first[1]
    every = collected(first, PHYSICS, source("retold", ("b", 5, terms, [])), copy)
    pairs = near_duplicates(every, lay_out(every, own_order(every).readings))
    assert [(p.first, p.second, p.same_words) for p in pairs] == [
        (0, 5, False),
        (0, 6, True),
        (5, 6, False),
    ]


def test_fitting_finds_the_words_that_follow_the_authors():
    words = [Counter(recall=place, begin=12 - place, other=30) for place in range(12)]
    books = [Signals({}, np.eye(12), words[::step], [[]] * 12) for step in (1, 1, 1, 1, -1)]
    model = fit_model(books)
    assert model.words["recall"] > 0 > model.words["begin"]
    assert held_out_scores(books) == pytest.approx([1, 1, 1, 1, -1])


def depths_of(texts):
    counted = [vocabulary_of([section("a", text)]) for text in texts]
    return depths(signals_of(counted), shipped_model())


def test_a_technical_term_shows_what_comes_first_and_an_everyday_word_does_not():
    def features(word):
        teacher = f"The {word} is here. " * 6 + "The zeolite is there. " * 3
        user = f"Take the {word}. " + "The quasar is far. " * 6
        counted = [vocabulary_of([section("a", text)]) for text in (user, teacher)]
        return signals_of(counted).features["described, then assumed"].tolist()

    assert features("enzyme") == pytest.approx([1, -1])
    assert features("world") == [0, 0]


def test_numbering_has_no_bearing_on_depth():
    def numbered(labels):
        pairs = zip(labels, LESSONS.values(), strict=True)
        return depths_of(
            [f"Lecture {n} of chapter {n}. " * 3 + " ".join(text) for n, text in pairs]
        )

    for labels in (
        ["1", "2", "3", "10"],
        ["II", "III", "VII", "XII"],
        ["one", "two", "six", "ten"],
    ):
        assert numbered(labels) == pytest.approx(numbered("5555"))


def test_a_history_runs_in_the_order_of_time():
    periods = [("", 1800), (" BCE", 400), ("", 1500), (" BCE", 1900), ("", 1950)]
    texts = [
        " ".join(f"A treaty was made in {start + year}{era}." for year in range(10))
        for era, start in periods
    ]
    assert np.argsort(depths_of(texts)).tolist() == [3, 1, 2, 0, 4]


def test_a_word_that_another_book_means_otherwise_does_not_fill_the_gap():
    physics = source("physics", ("1", 5, ["work", "joule"], []), ("2", 5, [], ["work"]))
    society = source("society", ("1", 5, ["work", "wage"], []), ("2", 5, [], ["work"]))
    both = collected(physics, society)
    [gap] = check(both, order("society:1", "society:2", "2")).gaps
    assert (both.parts[gap.home].key, gap.used_in) == ("physics:1", (2,))


def test_a_concept_that_a_book_teaches_twice_is_mended_from_its_first_lesson():
    rows = [
        ("1", 9, ["mean speed"], []),
        ("2", 5, [], ["mean speed"]),
        ("3", 5, ["mean speed"], []),
    ]
    twice = collected(source("physics", *rows))
    assert check(twice, order(*"12")).gaps == check(twice, order(*"32")).gaps == ()
    assert ids(mend(twice, order(*"23")).readings) == ["1", "2", "3"]


def test_a_second_lesson_later_in_the_same_chapter_does_not_stand_in_for_the_first():
    rows = [
        ("1", 9, ["mean speed"], []),
        ("2", 5, [], ["mean speed"]),
        ("2-1", 5, ["mean speed"], []),
    ]
    twice = collected(source("physics", *rows))
    assert ids(mend(twice, order("2")).readings) == ["1", "2"]


def test_a_programming_books_keywords_are_not_needed_by_ordinary_english():
    python = source("python", ("1", 5, ["not", "while", "for loop"], []))
    both = collected(python, source("essay", ("e", 5, [], ["not", "while", "for loop"])))
    assert [both.concepts[gap.concept] for gap in check(both, order("essay:e")).gaps] == [
        "for loop"
    ]


def test_staff_overrule_what_a_section_builds_on():
    rulings = {("physics:3", "physics:2-2"): False, ("physics:4", "physics:2-3"): True}
    ruled = collected(PHYSICS, rulings=rulings)
    assert [ruled.concepts[gap.concept] for gap in check(ruled, order(*"134")).gaps] == [
        "cross product"
    ]


def test_dropping_a_real_chapter_names_its_concepts_and_costs_less_to_mend():
    book = read_book(needs.corpus("books/textbooks/openstax-microeconomics-3e-converted.epub"))
    real = collect({"book": book}, {"book": analyze(book)})
    [dropped] = [key for key in real.chapters if real.part(key).title.endswith("Elasticity")][:1]
    rest = [Reading(key) for key in real.chapters if key != dropped]
    assert "elasticity" in {real.concepts[gap.concept] for gap in check(real, rest).gaps}
    mended = mend(real, rest)
    assert 0 < mended.minutes < lay_out(real, [Reading(dropped)]).minutes[0]
    assert check(real, mended.readings).gaps == ()
