"""The hardness of ideas, with each book left out of the fitting.

First against the model-labelled sections that the fit uses, then against the ratings that no fit
sees. `--badges` also prints each badge's reasons.
"""

import sys
from statistics import fmean

from scipy.stats import spearmanr

from analysis.findings import Label
from analysis.fitting.datasets.hardness import rated_books
from analysis.fitting.hardness import fit_hardness
from analysis.hardness.scores import judge_hardness
from analysis.text.english.phrasing import why_hurdle
from analysis.text.prose import read_prose
from epub_tools.read import read_book
from scoring import CORPUS
from scoring.answers import answers
from scoring.measures import hardness_score


def main(show_badges):
    rated, scorable = {}, {}
    for name, book, findings, examples in rated_books(CORPUS, read_book):
        rated[name] = examples
        if answers(name, "hardness"):
            scorable[name] = book, findings
        print_badges(name, findings, show_badges)
    models = {
        name: fit_hardness([examples for other, examples in rated.items() if other != name])
        for name in rated
    }
    correlations = {name: correlation(models[name], rated[name]) for name in rated}
    for name, value in correlations.items():
        print(f"{name}: model-labelled {value:.3f}")
    print(f"mean: model-labelled {fmean(correlations.values()):.3f}")

    rows = []
    for name, (book, findings) in scorable.items():
        unseen = judge_hardness(book, read_prose(book), findings, models[name])
        rows.append((hardness_score(name, book, findings), hardness_score(name, book, unseen)))
        print("{}: hardness {:.3f}, left out {:.3f}".format(name, *rows[-1]))
    print("mean: hardness {:.3f}, left out {:.3f}".format(*map(fmean, zip(*rows, strict=True))))


def correlation(model, examples):
    predicted = model.predict(examples.signs)
    return fmean(
        spearmanr(predicted[list(batch)], list(batch.values())).statistic
        for batch in examples.batches
    )


def print_badges(name, findings, with_reasons):
    scored = [section for section in findings.sections.values() if section.hardness]
    badged = [section for section in scored if section.hardness.label is Label.ENRICH]
    print(f"{name}: {len(badged)} badges in {len(scored)} scored sections", flush=True)
    for section in badged if with_reasons else ():
        reasons = (why_hurdle(hurdle, findings.concepts) for hurdle in section.hardness.hurdles)
        print(f"  {section.hardness.score:.0f} {section.title}:", *reasons)


if __name__ == "__main__":
    main("--badges" in sys.argv)
