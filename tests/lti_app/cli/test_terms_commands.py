import json

import pytest
from click.testing import CliRunner

from analysis.pipeline import analyze
from epub_tools.read import read_book
from lti_app.cli.main import main
from lti_app.core.files import open_files
from lti_app.core.settings import read_settings
from lti_app.library.readerships import read_ratings, readership_titles, saved_readerships

# Young readers, who stumble well before adults do.
SURVEY = dict(
    water=1, house=1, rain=1.5, cloud=1.5, pressure=2.5, climate=3, density=4, molecule=4,
    velocity=4.5, convection=5, osmosis=5, isotope=5,
)  # fmt: skip
TEXT = "The temperature of the gas falls, and so its density rises near the isobar."


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@pytest.fixture
def fit(tmp_path):
    def fit(*options, ratings=SURVEY):
        path = tmp_path / "survey.csv"
        path.write_text("term,rating\n" + "".join(f"{t},{r}\n" for t, r in ratings.items()))
        return run("fit", "terms", path, *options)

    return fit


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(TEXT)
    return path


def listed(*arguments):
    return [hard["term"] for hard in json.loads(run("terms", *arguments, "--json").stdout)["terms"]]


def test_the_checker_prints_the_hard_terms_of_a_text(text):
    output = run("terms", text).stdout
    assert "isobar" in output and "density" not in output


@pytest.mark.parametrize("method", ["nu-svr", "least-squares"])
def test_a_fitted_readership_is_usable_by_name(fit, text, method):
    assert "to 12 terms" in fit("--name", "Year 6", "--method", method).stdout
    assert listed(text) == ["isobar"]
    assert {"isobar", "density"} <= set(listed(text, "--readership", "year-6"))


def test_a_fitted_readership_rates_the_concepts_of_a_book(fit, sample_epub):
    fit("--name", "Year 6")
    files = open_files(read_settings())
    assert readership_titles(files)["year-6"] == "Year 6"
    findings = analyze(read_book(sample_epub), readerships=saved_readerships(files))
    difficulty = findings.concepts["density"].difficulty
    assert difficulty["year-6"] > 2.5 > difficulty["general"]


def test_fitting_a_name_again_replaces_it(fit):
    fit("--name", "Year 6")
    fit("--name", "YEAR 6")
    assert [readership.title for readership in saved_readerships(open_files(read_settings()))] == [
        "YEAR 6"
    ]


def test_a_name_stays_inside_the_data_folder(fit, tmp_path):
    fit("--name", "../Year 6/A")
    assert list(tmp_path.rglob("*.json")) == [tmp_path / "home/files/readerships/year-6-a.json"]


def test_raters_are_averaged_and_blanks_left_out():
    survey = b"Who;Word;Rating\na;Ion;2,5\nb;ion;3.5\nc;ion;\na;pH;4\nb;pH;N/A\n"
    assert read_ratings(survey) == [("Ion", 3), ("pH", 4)]


def test_a_last_row_that_averages_the_others_is_not_a_term():
    survey = b"term,rating\nion,2\npH,3\nAverage,%s\n"
    assert read_ratings(survey % b"2.5") == [("ion", 2), ("pH", 3)]
    assert read_ratings(survey % b"1")[-1] == ("Average", 1)


@pytest.mark.parametrize(
    ("options", "ratings", "cause"),
    [
        ((), {"ion": 2}, "at least 10 different terms"),
        ((), SURVEY | {"ion": 7}, "Line 14 rates “ion” as “7”"),
        ((), SURVEY | {"ion": "nan"}, "Line 14 rates “ion” as “nan”"),
        ((), SURVEY | {"": 2}, "Line 14 has a rating but no term"),
        ((), dict.fromkeys(SURVEY, 3), "the same rating"),
        ((), {term: 6 - rating for term, rating in SURVEY.items()}, "backwards"),
        (("--name", "General"), SURVEY, "built-in"),
        (("--name", "?"), SURVEY, "letters and digits"),
    ],
)
def test_a_survey_that_cannot_be_fitted_names_the_cause(fit, options, ratings, cause):
    result = fit(*options, ratings=ratings)
    assert result.exit_code == 1 and cause in result.stderr
    assert saved_readerships(open_files(read_settings())) == []


def test_an_unknown_readership_gets_the_list_of_known_ones(text):
    assert "second-language" in run("terms", text, "--readership", "nurses").stderr


def test_text_in_another_language_is_refused(text):
    text.write_text("Der Luftdruck nimmt mit der Höhe ab, weil weniger Luft darüber liegt. " * 5)
    assert "not in English" in run("terms", text).stderr
