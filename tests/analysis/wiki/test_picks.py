from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.wiki.captions import caption_fits
from analysis.wiki.matching import assign
from analysis.wiki.media import comity
from analysis.wiki.picks import pick_figures
from analysis.wiki.source import Credit, Media
from epub_tools.book import Figure
from tests.analysis.written import book, section

SECTIONS, ITEMS = "abc", "vwxyz"


@given(
    st.dictionaries(st.tuples(*map(st.sampled_from, (SECTIONS, ITEMS))), st.integers(-2, 20)),
    st.fixed_dictionaries(dict.fromkeys(SECTIONS, st.integers(0, 3))),
)
def test_the_assignment_matches_brute_force(relevance, room):
    def fits(places):
        return all(count <= room[place] for place, count in Counter(filter(None, places)).items())

    best = max(
        sum(relevance.get(placing, 0) for placing in zip(places, ITEMS, strict=True))
        for places in product([None, *SECTIONS], repeat=len(ITEMS))
        if fits(places)
    )
    placed = assign(relevance, room)
    assert sum(map(relevance.get, placed)) == best
    assert fits([place for place, _ in placed])
    assert len({item for _, item in placed}) == len(placed)


def test_a_caption_fits_the_section_that_it_is_about():
    sections = [
        section("tides", "The moon's gravity raises tides in the oceans twice a day."),
        section("volcanoes", "Magma rises through the crust and erupts as lava."),
        section("empty"),
    ]
    fits = caption_fits(
        [
            "Lava erupting",
            "High tide under a full moon",
            "A teapot",
            "Figure 2 (credit: Moon Club)",
        ],
        sections,
    )
    assert fits.argmax(axis=1).tolist()[:2] == [1, 0]
    assert not fits[2:].any()
    assert caption_fits([], sections).shape == (0, 3)


def test_comity_prefers_what_many_short_searches_find():
    everywhere, once = (Media(f"File:{n}.png", "", Credit(*"....."), "") for n in ("All", "One"))
    searches = []

    class Commons:
        def search_media(self, names):
            searches.append(names)
            return [once, everywhere] if len(searches) == 1 else [everywhere]

    leads = comity("a", {name: 1 + place for place, name in enumerate("pqrstu")}, Commons())
    assert {len(names) for names in searches} == {2, 3}
    assert set().union(*searches) <= set("rstu")
    strengths = {lead.media.name: lead.strength for lead in leads}
    assert strengths["One"] < strengths["All"] == pytest.approx(1)


def test_a_figure_goes_once_to_a_chapter_and_never_to_one_that_shows_it():
    def chapter(name):
        parts = (section(f"{name}{n}", "Lava erupts. " * 300, parent=name) for n in (1, 2))
        return section(name), *parts

    written = book(*chapter("a"), *chapter("b"), *chapter("c"))
    room = {part.id: 2 for part in written.sections if part.parent}
    figure = Figure("lava.png", "Lava erupts", 0, "")
    picks = pick_figures(written, room, {"lava": (figure, ["a1"])})
    assert sorted(pick.section[0] for pick in picks) == ["b", "c"]
