import csv
from statistics import median

import pytest

from analysis.enrichment.paper import PUBLISHED
from analysis.enrichment.readability import load_model, make_judge
from analysis.enrichment.scores import label_scores, score
from analysis.findings import Label
from analysis.fitting.datasets.rated_sets import clear_excerpts
from analysis.fitting.language import fit_language, split_text, text_features
from analysis.pipeline import analyze
from analysis.text.english.phrasing import why_hard
from epub_tools.book import Block, BlockKind, Book, Section, SectionKind
from tests.needs import corpus
from tests.sample_book import analysed_sample

FIFTEEN_WORDS = "The dog ran down the hill and sat by the gate for a long time."


def by_number(book, findings):
    found = {section.number: findings.sections[section.id].enrichment for section in book.sections}
    return {number: enrichment for number, enrichment in found.items() if enrichment}


def enrichment_of(sentences, kind=SectionKind.BODY):
    text = " ".join(sentences)
    blocks = (Block(BlockKind.PROSE, 0, len(text)),)
    section = Section("one", "one.xhtml", "One", text, kind=kind, blocks=blocks)
    return analyze(Book("A book", (section,))).sections["one"].enrichment


def paper_score(*variables):
    return score(PUBLISHED.intercept, PUBLISHED.parts(*variables).values())


@pytest.mark.parametrize(
    ("printed", "variables"),
    [(53, (45.3, 1.4, 0.94)), (31, (15.7, 1.7, 0.87)), (11, (12.2, 1.6, 0.02))],
)
def test_the_papers_highest_middle_and_lowest_scores(printed, variables):
    assert paper_score(*variables) == pytest.approx(printed, abs=1)


def test_every_score_in_the_papers_tables_to_within_one():
    lines = corpus("papers/enrichment-scores.tsv").read_text().splitlines()
    rows = [list(map(float, row)) for row in csv.reader(lines[1:], delimiter="\t")]
    assert len(rows) == 33
    assert [paper_score(*row[1:]) for row in rows] == pytest.approx([r[0] for r in rows], abs=1)


def test_the_paper_labels_by_quartile_however_easy_the_book():
    labels = label_scores([11, 12, 13, 14, 15, 16, 17, 18], PUBLISHED)
    assert labels == [Label.DONT] * 2 + [Label.EXAMINE] * 4 + [Label.ENRICH] * 2


def test_the_default_spares_an_easy_book_and_rations_a_hard_one():
    assert label_scores([11, 12, 13, 45]) == [Label.DONT] * 3 + [Label.EXAMINE]
    assert label_scores([80, 85, 90, 95]).count(Label.ENRICH) == 1


def test_only_the_samples_two_hard_sections_need_help():
    book, findings = analysed_sample()
    scored = by_number(book, findings)
    assert len(scored) == 13
    assert [number for number, scores in scored.items() if scores.label is Label.ENRICH] == [
        "2.4",
        "4.3",
    ]


def test_the_papers_model_can_be_chosen():
    book, _ = analysed_sample()
    scored = by_number(book, analyze(book, enrichment_model=PUBLISHED))
    enrichment = scored["2.4"]
    excess = enrichment.dispersion - median(other.dispersion for other in scored.values())
    variables = (
        enrichment.words_per_sentence,
        enrichment.syllables_per_word,
        PUBLISHED.on_wiki_scale(excess),
    )
    assert enrichment.score == pytest.approx(paper_score(*variables), abs=0.5)
    assert enrichment.label is Label.ENRICH
    assert {"sentences", "long-words"} <= {reason.code for reason in enrichment.reasons}


def test_reasons_point_at_their_evidence():
    book, findings = analysed_sample()
    text = next(section.text for section in book.sections if section.number == "2.4")
    reasons = {reason.code: reason for reason in by_number(book, findings)["2.4"].reasons}

    def shown(code):
        return [text[passage.start : passage.end] for passage in reasons[code].passages]

    assert shown("sentences")[0].startswith("Stability is the tendency")
    assert "one of 42 words" in why_hard(reasons["sentences"], findings.concepts)
    assert len(shown("vocabulary")) == 3
    assert all(
        f"“{word}”" in why_hard(reasons["vocabulary"], findings.concepts)
        for word in shown("vocabulary")
    )
    stability = next(section for section in book.sections if section.number == "2.4")
    early = findings.sections[stability.id].early_uses[:3]
    assert shown("burden") == [text[use.start : use.end] for use in early] != []
    later = {section.id for section in book.sections if section.number >= "3"}
    assert {findings.concepts[name].home for name in reasons["burden"].concepts} <= later


def test_a_score_needs_twenty_sentences_and_three_hundred_words_of_the_body():
    assert enrichment_of([FIFTEEN_WORDS] * 20).label is Label.DONT
    assert enrichment_of([FIFTEEN_WORDS] * 19 + ["It slept."]) is None
    assert enrichment_of([f"Then at last {FIFTEEN_WORDS.lower()}"] * 19) is None
    assert enrichment_of([FIFTEEN_WORDS] * 20, SectionKind.FRONT_MATTER) is None


def test_length_alone_does_not_make_a_text_harder():
    book, _ = analysed_sample()
    judge = make_judge(load_model())
    text = split_text(next(section.text for section in book.sections if section.number == "2.4"))
    assert judge(text * 10).wording == pytest.approx(judge(text).wording, abs=0.1)


def test_the_shipped_language_model_is_what_its_command_fits():
    excerpts = clear_excerpts(corpus("data"))
    features = [text_features(split_text(excerpt["text"])) for excerpt in excerpts]
    fitted = fit_language(features, [-excerpt["easiness"] for excerpt in excerpts])
    assert fitted.first_use == pytest.approx(load_model().first_use, abs=0.01)


def test_a_list_of_names_is_not_given_as_a_long_sentence():
    names = "; ".join(f"the Robert C. Byrd {place}" for place in ["Highway", "Dam", "Library"] * 7)
    long = f"{FIFTEEN_WORDS[:-1]}, and/or {FIFTEEN_WORDS.lower()[:-1]}, as {FIFTEEN_WORDS.lower()}"
    reasons = enrichment_of([f"It names {names}.", *[long] * 20]).reasons
    [reason] = [reason for reason in reasons if reason.code == "sentences"]
    assert why_hard(reason, {}) == f"Long sentences, such as one of {len(long.split())} words."
