"""A user's table to one standardised float matrix, and back."""

from manifill.tables.base import NewRows, Table
from manifill.tables.bounds import Bounds
from manifill.tables.codec import Codec
from manifill.tables.containers import as_table
from manifill.tables.crossover import Crossover
from manifill.tables.pins import Pins
from manifill.tables.roles import Overrides, Role, Survey, survey
from manifill.tables.space import Space, Treatment
from manifill.tables.target import Target, read_groups

__all__ = [
    "Bounds",
    "Codec",
    "Crossover",
    "NewRows",
    "Overrides",
    "Pins",
    "Role",
    "Space",
    "Survey",
    "Table",
    "Target",
    "Treatment",
    "as_table",
    "read_groups",
    "survey",
]
