"""Fit a logistic model to named features."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from analysis.models.logistic import Features, Floats, Logistic


def fit_logistic(
    features: Features, labels: NDArray[np.bool_], looseness: float, weights: Floats | None = None
) -> Logistic:
    """`looseness` is scikit-learn's C, on scaled features. The result takes them unscaled."""
    matrix = np.column_stack(list(features.values()))
    scaler = StandardScaler().fit(matrix)
    model = LogisticRegression(C=looseness, max_iter=500)
    model.fit(scaler.transform(matrix), labels, sample_weight=weights)
    slopes = model.coef_[0] / scaler.scale_
    intercept = model.intercept_[0] - slopes @ scaler.mean_
    named = dict(zip(features, slopes.round(4).tolist(), strict=True))
    return Logistic(round(float(intercept), 4), named)
