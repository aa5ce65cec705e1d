"""How well the knowledge model predicts held-out answers: python -m benchmarks.knowledge

With --validation it scores a fifth of the training data instead, which is how the model's
constants were chosen.
"""

import csv
import json
import lzma
import sys

import numpy as np
from sklearn.metrics import roc_auc_score

from analysis.learning.knowledge import Evidence, fit_rasch, forecast, make_domain, standing
from scoring import CORPUS

DATA = CORPUS / "data"


def assistments(validation, estimate=forecast):
    """Unseen students: predict each answer from that student's earlier ones."""
    with lzma.open(DATA / "assistments2009/students.jsonl.xz", "rt") as lines:
        students = [json.loads(line) for line in lines]
    train = [student for student in students if student["split"] == "train"]
    test = [student for student in students if student["split"] == "test"]
    if validation:
        train, test = [s for n, s in enumerate(train) if n % 5], train[::5]

    domain = make_domain({str(skill): 0.0 for skill in range(111)})
    answers = Evidence.of(
        (number, skill, right, 1)
        for number, student in enumerate(train)
        for skill, right in zip(student["skills"], student["correct"], strict=True)
    )
    difficulty = fit_rasch(domain, answers, len(train)).difficulty
    truth, predicted = [], []
    for student in test:
        skills, right = np.array(student["skills"]), np.array(student["correct"])
        # Row n stands for the student as they were before their nth answer.
        moment, earlier = np.tril_indices(len(skills), -1)
        fresh, guess = np.ones_like(moment), np.zeros(len(moment))  # the answers were typed
        history = Evidence(moment, skills[earlier], right[earlier], fresh, guess)
        probability = estimate(domain, difficulty, history, len(skills))
        predicted.extend(probability[np.arange(len(skills)), skills])
        truth.extend(right)
    return truth, predicted


def junyi(validation, estimate=forecast, *, graph=True):
    """Known students: predict their held-out answers, nearly all on skills they have not met."""
    with lzma.open(DATA / "junyi/responses.tsv.xz", "rt") as lines:
        rows = list(csv.reader(lines, delimiter="\t"))[1:]
    with open(DATA / "junyi/prerequisites.tsv") as lines:
        edges = [(a, b, 1.0) for a, b in list(csv.reader(lines, delimiter="\t"))[1:]]
    # The set has no times, so no answer counts as one of the present sitting.
    answers = Evidence.of((int(row[1]), int(row[2]), int(row[3]), 0) for row in rows)
    held_out = np.array([row[0] == "test" for row in rows])
    if validation:
        answers = answers.where(~held_out)
        held_out = np.arange(len(answers.sign)) % 5 == 0
    train, test = answers.where(~held_out), answers.where(held_out)

    skills = max(answers.concept.max(), *(int(end) for edge in edges for end in edge[:2])) + 1
    domain = make_domain({str(skill): 0.0 for skill in range(skills)}, edges if graph else ())
    students = answers.student.max() + 1
    probability = estimate(domain, fit_rasch(domain, train, students).difficulty, train, students)
    return test.sign, probability[test.student, test.concept]


def main():
    validation = "--validation" in sys.argv
    for name, (truth, predicted) in {
        "assistments2009": assistments(validation),
        "junyi": junyi(validation),
        "junyi without prerequisites": junyi(validation, graph=False),
        "assistments2009, for paths": assistments(validation, standing),
        "junyi, for paths": junyi(validation, standing),
    }.items():
        brier = np.mean((np.array(truth) - predicted) ** 2)
        auc = roc_auc_score(truth, predicted)
        print(f"{name:28} {len(truth):7,} answers  AUC {auc:.3f}  Brier {brier:.3f}")


if __name__ == "__main__":
    main()
