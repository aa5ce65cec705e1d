import lzma

import pytest
import spacy
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from analysis.findings import AnalysisError
from analysis.fitting.tagger import accuracy, read_treebank
from analysis.text.prose import read_prose, words_of_prose
from analysis.text.tagger import (
    NOT_SHIPPED,
    TAGGER_MODEL,
    load_tagger,
    shipped_pipeline,
    whole_pipeline,
)
from analysis.text.tokens import tokenize
from epub_tools.book import BlockKind
from epub_tools.read import read_book
from lti_app.cli.main import main
from tests import needs
from tests.analysis.written import read_section, section


def sentences_of(paragraph):
    written = section("one", paragraph)
    return [written.text[sentence.start : sentence.end] for sentence in read_section(written)[1:]]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs 3.50 in the U.S. today.", "Dr. Smith, e.g., pays more (see Fig. 2)."],
        ["John F. Kennedy asked, “Why not?”", "Nobody knew."],
        ["The force is 5 N.", "It acts downward."],
        ["They are called thunks.238", "A thunk holds an expression."],
        ["Roe v. Wade came later!", "(It was 1973.)", "Much changed."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


@given(st.text())
def test_every_token_stands_at_its_offset(text):
    for token, start in zip(*tokenize(text), strict=True):
        assert text[start : start + len(token)] == token


def test_a_formula_is_one_token_and_no_word():
    heading, sentence = read_section(section("one", "The energy $E = m. C 2$ is very large."))
    assert sentence.tags == "DN$VRA."
    assert sentence.words == ["The", "energy", "is", "very", "large"]
    assert words_of_prose((heading, sentence)) == 5


def test_code_is_left_out_and_exercises_are_not_tagged():
    written = section("one", (BlockKind.CODE, "print(x)"), (BlockKind.EXERCISE, "Find the mass."))
    assert [(sentence.kind, sentence.tags) for sentence in read_section(written)[1:]] == [
        ("exercise", "XXXX")
    ]


def test_the_shortcut_tags_as_the_whole_pipeline_does(sample_epub):
    prose = read_prose(read_book(sample_epub))
    tokens = [
        token for sentences in prose.values() for sentence in sentences for token in sentence.tokens
    ]
    untouched = spacy.load(TAGGER_MODEL, exclude=NOT_SHIPPED)
    assert load_tagger()(tokens) == whole_pipeline(untouched)(tokens)


def test_any_installed_pipeline_can_tag(tmp_path):
    shipped_pipeline().to_disk(tmp_path)
    assert load_tagger(str(tmp_path))(["The", "warm", "air", "will", "rise", "."]) == "DANMV."


def test_a_pipeline_that_is_absent_or_cannot_tag_is_named(tmp_path):
    with pytest.raises(AnalysisError, match="'en_absent' cannot be loaded.*FOREREAD_TAGGER"):
        load_tagger("en_absent")
    spacy.blank("xx").to_disk(tmp_path)
    with pytest.raises(AnalysisError, match="does not give Penn Treebank tags"):
        load_tagger(str(tmp_path))


def test_the_shipped_tagger_finds_adjectives_and_nouns_in_held_out_text():
    conllu = lzma.decompress(needs.corpus("data/ud-ewt/test.conllu.xz").read_bytes()).decode()
    assert accuracy(shipped_pipeline(), read_treebank(conllu))["adjective, noun or other"] > 0.965


def test_fitting_learns_a_small_treebank(tmp_path):
    words = [("Well", "RB", 3, "advmod"), ("-", "HYPH", 3, "punct"), ("known", "VBN", 4, "amod")]
    words += [("laws", "NNS", 5, "nsubj"), ("hold", "VBP", 0, "root")]
    rows = [
        f"{number}\t{word}\t_\t_\t{tag}\t_\t{head}\t{role}\t_\t_\n"
        for number, (word, tag, head, role) in enumerate(words, 1)
    ]
    conllu = "# text = Well-known laws hold\n" + "".join(rows) + "\n"
    assert read_treebank(conllu) == [[("Well-known", "A"), ("laws", "S"), ("hold", "V")]]

    treebank, output = tmp_path / "small.conllu", tmp_path / "tagger"
    treebank.write_text(conllu * 64)
    result = CliRunner().invoke(main, ["fit", "tagger", *[str(treebank)] * 2, "-o", str(output)])
    assert "all tags: 100.0%" in result.output
    fitted = whole_pipeline(spacy.load(output, exclude=NOT_SHIPPED))
    assert fitted(["Well-known", "laws", "hold"]) == "ASV"
