"""How far rounding alone can move the terms of an equation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from manifill._rules.identities.equation import Form
from manifill._utils.types import Floats


@dataclass(frozen=True)
class Rounding:
    """A cell may be off by ``half_step``, and by a ``relative`` error of floating point."""

    half_step: Floats
    relative: Floats

    @classmethod
    def of(cls, step: Floats) -> Self:
        """Allow for single precision, and for six typed digits where there is no step."""
        return cls(step / 2, np.where(step >= 1, 1e-13, np.where(step > 0, 2e-7, 5e-6)))

    def of_terms(self, form: Form, values: Floats, weights: Floats) -> Floats:
        error = self.half_step + self.relative * np.abs(values)
        return np.abs(weights) * form.change(values, error)

    def of_floats(self, form: Form, values: Floats, weights: Floats) -> Floats:
        """The error of each row's sum that no step explains."""
        return form.change(values, self.relative * np.abs(values)) @ np.abs(weights)
