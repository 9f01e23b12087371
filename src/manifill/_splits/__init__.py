"""Twins, groups and time: every fold and hold-out of real rows."""

from manifill._splits.folds import hold_out, stratified_folds, units, warn_of_unnamed_groups
from manifill._splits.search import find_splitter
from manifill._splits.splitter import Splitter
from manifill._splits.stratified import rare_classes, units_per_class

__all__ = [
    "Splitter",
    "find_splitter",
    "hold_out",
    "rare_classes",
    "stratified_folds",
    "units",
    "units_per_class",
    "warn_of_unnamed_groups",
]
