"""Fits the chance that a value is right, on folds of whole documents."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from cord_pipeline.model.fingerprints import digest
from cord_pipeline.review.thresholds.signals import AnswerSignals

FOLDS = 10

_FULL_WEIGHT_VALUES = 50  # a longer document counts as this many, so that it cannot rule the fit


@dataclass(frozen=True)
class Fit:
    """A logistic regression as plain numbers, which every later release can read."""

    intercept: float
    weights: Mapping[str, float]

    def scores(self, answer: AnswerSignals) -> list[float]:
        """Score each value from 0 to 100."""
        sums = [
            sum(self.weights.get(name, 0) * size for name, size in value.signals.items())
            for value in answer.values
        ]
        return [round(100 * float(chance), 4) for chance in expit(np.add(sums, self.intercept))]


def fit_folds(
    answers: Sequence[AnswerSignals], wrong_paths: Sequence[Collection[str]]
) -> tuple[list[Fit], list[list[float]]]:
    """Return a fit for each fold, and each answer's scores by the fit that did not see it."""
    # scikit-learn takes a second to import, and scoring by a stored fit does not need it.
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    count = min(FOLDS, len(answers))
    folds = np.argsort(np.argsort([digest(answer.id) for answer in answers])) % count
    sizes = np.array([len(answer.values) for answer in answers])
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform([v.signals for answer in answers for v in answer.values])
    pairs = zip(answers, wrong_paths, strict=True)
    right = np.array([v.path not in wrong for answer, wrong in pairs for v in answer.values])
    weights = np.minimum(1, _FULL_WEIGHT_VALUES / np.repeat(sizes, sizes))
    fits = []
    for fold in range(count):
        seen = np.repeat(folds != fold, sizes)
        if len(set(right[seen])) < 2:
            fits.append(Fit(float(logit((right[seen].sum() + 1) / (seen.sum() + 2))), {}))
            continue
        model = LogisticRegression(max_iter=1000).fit(table[seen], right[seen], weights[seen])
        named = zip(vectorizer.feature_names_, model.coef_[0].tolist(), strict=True)
        fits.append(Fit(float(model.intercept_[0]), {name: w for name, w in named if w}))
    return fits, [fits[fold].scores(answer) for fold, answer in zip(folds, answers, strict=True)]


def fit_for(fits: Sequence[Fit], document_id: str) -> Fit:
    """Draw one fold's fit for a new document.

    A threshold was shown safe for this mix of fits. One fit of all documents could move a large
    group of equal scores across it.
    """
    return fits[int(digest(document_id), 16) % len(fits)]
