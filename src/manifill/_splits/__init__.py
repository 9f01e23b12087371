"""Twins, groups and time: every fold and hold-out of real rows."""

from manifill._splits.findings import find_splitter, read_times, search
from manifill._splits.splitter import Splitter
from manifill._splits.stratified import rare_classes, units_per_class
from manifill._splits.survey import survey_rows

__all__ = [
    "Splitter",
    "find_splitter",
    "rare_classes",
    "read_times",
    "search",
    "survey_rows",
    "units_per_class",
]
