"""A value stays inside an interval that depends on its seed. Several kinds of rule come to this."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from manifill._rules.base import ColumnRule
from manifill._rules.evidence import Evidence
from manifill._utils.types import Floats, Indices


def stretch_around(values: Floats, cuts: Floats) -> Floats:
    """The two ascending ``cuts`` that each value lies between. Each pair of cuts is a hole.

    A value inside a hole gets no room.

    >>> stretch_around(np.array([2.0, 3, 5]), np.array([2.0, 5])).tolist()
    [[-inf, 3.0, 5.0], [2.0, 3.0, inf]]
    """
    passed = cuts[::2].searchsorted(values) + cuts[1::2].searchsorted(values, side="right")
    return np.where(
        passed % 2, values, np.r_[-np.inf, cuts, np.inf][np.array([passed, passed + 1])]
    )


@dataclass(frozen=True, eq=False)
class Interval(ColumnRule):
    """``ends`` has each seed's least and greatest values, and ``real`` its own."""

    ends: Floats
    real: Floats

    @classmethod
    def of(cls, evidence: Evidence, columns: Any, ends: Floats, **named: Any) -> Self:
        real = evidence.seeds(columns)
        return cls(evidence.place[columns], ends.reshape(2, *real.shape), real, **named)

    def restore(self, values: Floats, seeds: Indices) -> None:
        """Reflect values at the end that they pass, wrapping round to stay short of the seed."""
        inside = values.clip(*self.ends.take(seeds, axis=1))
        beyond = np.flatnonzero(np.abs(values - inside) > 0)
        end = inside.take(beyond)
        room = self.real.take(seeds, axis=0).take(beyond) - end
        laps = (end - values.take(beyond)) / np.where(room == 0, np.inf, room)
        values.put(beyond, end + room * (laps - np.floor(laps)))
