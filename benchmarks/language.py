"""The language part of the enrichment score against teachers' judgements."""

from collections import defaultdict

import numpy as np
from sklearn.model_selection import KFold

from analysis.enrichment.readability import load_model, make_judge
from analysis.fitting.datasets.rated_sets import clear_excerpts, read_rows
from analysis.fitting.language import fit_language, split_text, text_features
from scoring import CORPUS


def difficulties(model, texts):
    return [judgement.sentences + judgement.wording for judgement in map(make_judge(model), texts)]


def clear():
    excerpts = clear_excerpts(CORPUS / "data")
    texts = [split_text(excerpt["text"]) for excerpt in excerpts]
    examples = [text_features(text) for text in texts]
    actual = np.array([-excerpt["easiness"] for excerpt in excerpts])
    ours = np.zeros(len(texts))
    for seen, unseen in KFold(5, shuffle=True, random_state=0).split(texts):
        model = fit_language([examples[row] for row in seen], actual[seen])
        ours[unseen] = difficulties(model, [texts[row] for row in unseen])
    flesch = np.array([-excerpt["flesch"] for excerpt in excerpts])
    informational = np.array([excerpt["category"] == "Info" for excerpt in excerpts])
    for title, rows in (("all", slice(None)), ("informational", informational)):
        r, peer = (np.corrcoef(predicted[rows], actual[rows])[0, 1] for predicted in (ours, flesch))
        print(f"CLEAR, 5 folds, {title} excerpts: r = {r:.3f} (Flesch {peer:.3f})")


def onestop():
    articles = defaultdict(dict)
    for row in read_rows(CORPUS / "data/onestop/texts.jsonl.xz"):
        articles[row["article"]][row["level"]] = split_text(row["text"])
    texts = [levels[level] for levels in articles.values() for level in range(3)]
    easy, middle, hard = np.reshape(difficulties(load_model(), texts), (-1, 3)).T
    print(f"OneStopEnglish, elementary below advanced: {np.mean(easy < hard):.1%}")
    print(f"OneStopEnglish, all three in order: {np.mean((easy < middle) & (middle < hard)):.1%}")


if __name__ == "__main__":
    clear()
    onestop()
