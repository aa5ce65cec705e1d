import numpy as np
import pytest
from wordfreq import top_n_list

from analysis.fitting.academic import count_documents, pack
from analysis.fitting.datasets.rated_sets import background_ratings, complex_ratings
from analysis.fitting.terms import fit_term_model
from analysis.terms import HARD, READERSHIPS
from analysis.terms.checker import hard_terms
from analysis.terms.estimate import estimate, load_model, measure
from analysis.terms.rating import rate_terms, shipped_readerships
from epub_tools.book import Block, BlockKind, Section
from tests.analysis.written import read_section
from tests.needs import corpus


def rate(*terms):
    return rate_terms(terms, shipped_readerships())


def check(text):
    section = Section("one", "", "", text, blocks=(Block(BlockKind.PROSE, 0, len(text)),))
    general = next(
        readership for readership in shipped_readerships() if readership.name == "general"
    )
    return {hard.term: hard.count for hard in hard_terms({"one": read_section(section)}, general)}


@pytest.mark.parametrize("readership", READERSHIPS)
def test_everyday_terms_are_plain_and_technical_ones_hard(readership):
    assert max(rate("air", "sea level", "blood pressure", "law of demand")[readership]) < HARD
    assert min(rate("adiabatic cooling", "isobar", "sternocleidomastoid")[readership]) > HARD


def test_the_commonest_words_are_hard_for_nobody():
    assert max(map(max, rate(*filter(str.isalpha, top_n_list("en", 1000))).values())) <= HARD


def test_second_language_readers_meet_the_most_hard_words_and_the_well_read_the_fewest():
    ratings = rate(*filter(str.isalpha, top_n_list("en", 30_000)[::30]))
    hard = {name: sum(rating > HARD for rating in rated) for name, rated in ratings.items()}
    assert hard["second-language"] > hard["general"] > hard["well-read"] > 0


def test_typography_does_not_change_a_rating():
    assert len(set(rate("Ohm's law", "Ohm’s law", "Ohm’s\xa0law")["general"])) == 1
    assert len(set(rate("coefficient", "coe\ufb03cient", "co\xadefficient")["general"])) == 1


def test_anything_gets_a_rating_on_the_scale():
    for ratings in rate("", "42", "π", "C++", "草枕", "x" * 5000, "a " * 500).values():
        assert all(1 <= rating <= 5 for rating in ratings)
    assert rate() == dict.fromkeys(READERSHIPS, [])


def test_the_checker_joins_forms_keeps_phrases_whole_and_passes_over_names():
    assert check(
        "Isobars curve. We draw an isobar for Okonkwo. "
        "The geostrophic wind is strong. We like the geostrophic wind."
    ) == {"isobar": 2, "geostrophic wind": 2}


def test_the_academic_table_counts_documents_and_pairs_within_a_clause():
    table = count_documents(["Latent heat, heat in Paris."] * 8 + ["Once."])
    assert table.documents == dict.fromkeys(
        ["latent", "heat", "in", "paris", "latent heat", "heat in", "in paris"], 8
    )
    assert table.capitalised == {"latent": 100, "paris": 100}
    assert pack(table) == pack(count_documents(["Once."] + ["Latent heat, heat in Paris."] * 8))


def test_the_shipped_term_model_is_what_its_command_fits():
    data = corpus("data")
    fitted = fit_term_model(complex_ratings(data, "train", "trial"), background_ratings(data))
    terms = ["air", "isobar", "latent heat", "DNA"]
    ours, shipped = (estimate(terms, measure(terms), model) for model in (fitted, load_model()))
    assert np.allclose(ours, shipped, atol=0.02)
