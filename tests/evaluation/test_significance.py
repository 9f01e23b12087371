"""The signed-rank test gives the MDOTE paper's values."""

import numpy as np
import pytest

from manifill.evaluation import wilcoxon

# The ADASYN, MWMOTE and MDOTE columns of Table 2 in Yang, Guo and Cheng (2019), times 10,000.
ADASYN = "6115 9649 9475 9889 9096 9493 9531 9498 9161 9371 9320 8870 9429 8077 9434 9538 8652 9583"
ADASYN += " 8631 9667 9630 9684 9365"
MWM = "6250 9650 9313 9775 9069 9421 9714 9782 9373 9379 9190 8659 9472 8313 9410 9385 9401 9011"
MWM += " 8705 9577 9662 9731 9437"
PRINTED = "6609 9561 9545 9846 9122 9524 9786 9616 9646 9454 9114 8993 9506 8345 9508 9462 9460"
PRINTED += " 9414 8632 9667 9662 9647 9380"


@pytest.mark.parametrize(
    ("rival", "expected"), [(ADASYN, (200.5, 75.5, 0.0619)), (MWM, (205.5, 70.5, 0.0424))]
)
def test_wilcoxon_gives_the_papers_printed_values(rival, expected):
    first, second = (np.array(column.split(), float) / 10_000 for column in (PRINTED, rival))
    assert wilcoxon(first, second) == pytest.approx(expected, abs=1e-4)
