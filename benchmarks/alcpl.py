"""Concept prerequisites on AL-CPL, with each domain left out of the fitting."""

from statistics import fmean

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from analysis.fitting.datasets.prerequisites import labelled_concepts
from analysis.fitting.prerequisites import fit_concept_pairs
from analysis.prerequisites.edges import LEAST_PROBABILITY
from analysis.text.token_arrays import Flags, Floats
from epub_tools.read import read_book
from scoring import CORPUS

BANDS = (0.25, 0.5, 0.75)


def main() -> None:
    books = list(labelled_concepts(CORPUS, read_book))
    own_scores, all_chances, all_labels = [], [], []
    for domain, own, test in books:
        # Domains share some pairs, and those would give the answer away.
        seen = {frozenset(pair) for pair in test.pairs}
        training = [
            examples.where(np.array([frozenset(pair) not in seen for pair in examples.pairs]))
            for other, _, examples in books
            if other != domain
        ]
        chances = fit_concept_pairs(training).probabilities(test.features)
        score = roc_auc_score(test.labels, chances)
        print(
            f"{domain}, {'its own textbook' if own else 'concepts found in an OpenStax book'}: "
            f"{len(test.pairs)} pairs, AUC {score:.3f} "
            f"(first mention {roc_auc_score(test.labels, test.features['mentioned first']):.3f}), "
            "balanced accuracy "
            f"{balanced_accuracy_score(test.labels, chances >= LEAST_PROBABILITY):.3f}"
        )
        own_scores += [score] * own
        all_chances.append(chances)
        all_labels.append(test.labels)
    print(f"mean AUC on their own textbooks: {fmean(own_scores):.3f}")
    print_calibration(np.concatenate(all_chances), np.concatenate(all_labels))


def print_calibration(chances: Floats, labels: Flags) -> None:
    bands = np.digitize(chances, BANDS)
    for band in np.unique(bands):
        within = bands == band
        said, true = chances[within].mean(), labels[within].mean()
        print(f"{within.sum()} pairs: said {said:.2f}, true {true:.2f}")


if __name__ == "__main__":
    main()
