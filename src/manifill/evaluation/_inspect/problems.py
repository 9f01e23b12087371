"""What is wrong with new rows, in sentences."""

from collections.abc import Iterator
from typing import Any

from manifill._utils.messages import named

_BLURRED = 0.7
_SHIFTED = 0.25
_MISSHAPEN = 0.2
_BROKEN = 0.02


def problems(
    realism: dict[str, Any], rules: list[dict[str, Any]], leading: list[str], shift_error: float
) -> Iterator[str]:
    """``leading`` names the columns that mark the class."""
    if (sharpness := realism["sharpness"]) is not None and sharpness < _BLURRED:
        yield (
            f"The new rows blur the class, which shows most in {named(leading, 3)}: a forest sets "
            f"them apart {max(sharpness, 0):.0%} as well as it does real rare rows."
        )
    shift = realism["shift"]
    if shift is not None and abs(shift - 1) > max(_SHIFTED, 2 * shift_error):
        yield (
            f"The new rows {'exaggerate' if shift > 1 else 'understate'} the class: their mean "
            f"lies {shift:.2f} times as far from the other classes' as the real mean does."
        )
    if (realism["extra_peaks"] or 0) > _MISSHAPEN:
        yield f"{realism['extra_peaks']:.0%} of the new rows have more peaks than real ones do."
    for rule in rules:
        real, new = rule["real"], rule["new"]
        # Where only some real rows keep a rule, an uneven use of seeds moves the share too.
        if abs(new - real) > _BROKEN + (real * (1 - real)) ** 0.5 / 2:
            yield (
                f"{1 - new:.0%} of the new rows break a rule, against {1 - real:.0%} of the real "
                f"rare rows: {rule['rule']}."
            )
