"""Every fold and hold-out of real rows."""

from manifill._splits.folds import (
    hold_out,
    rare_classes,
    stratified_folds,
    units,
    units_per_class,
    warn_of_unnamed_groups,
)

__all__ = [
    "hold_out",
    "rare_classes",
    "stratified_folds",
    "units",
    "units_per_class",
    "warn_of_unnamed_groups",
]
