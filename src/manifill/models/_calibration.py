"""Scores from balanced training, turned into probabilities at the real prevalence."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from manifill._utils.types import Floats, Indices


@dataclass(frozen=True)
class Calibration:
    """``softmax(slope * logits + offsets)``: Platt's scaling, for any number of classes.

    The slope is positive, so with two classes the order of the rows never changes.
    """

    slope: float
    offsets: Floats

    @classmethod
    def fit(cls, logits: Floats, codes: Indices, weights: Floats, fit_slope: bool) -> Self:
        """Without ``fit_slope``, only the offsets move, to give each class its share."""
        truth = np.eye(logits.shape[1])[codes]
        weights = weights / weights.mean()
        logits = logits - logits.mean(axis=1, keepdims=True)

        def loss(parameters: Floats) -> tuple[float, Floats]:
            slope = np.exp(parameters[0])
            log_p = log_softmax(slope * logits + parameters[1:], axis=1)
            error = (np.exp(log_p) - truth) * weights[:, None]
            # A weak pull towards a slope of 1 keeps it finite when the classes separate.
            return (
                -float(weights @ (log_p * truth).sum(axis=1)) + parameters[0] ** 2 / 2,
                np.append(slope * (error * logits).sum() + parameters[0], error.sum(axis=0)),
            )

        start = np.append(0, np.log(weights @ truth / len(codes)))
        limits = [(-10, 10) if fit_slope else (0, 0)] + [(None, None)] * logits.shape[1]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits).x
        return cls(float(np.exp(best[0])), best[1:])

    def __call__(self, logits: Floats) -> Floats:
        return softmax(self.slope * logits + self.offsets, axis=1)
