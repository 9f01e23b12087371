"""What each column is, and columns to a standardised matrix and back."""

from manifill._schema.encoder import Encoder
from manifill._schema.roles import Overrides, Role, Schema, infer_schema, row_counters
from manifill._schema.sample import Sample, coordinates
from manifill._schema.scaler import Scaler
from manifill._schema.signal import Signal

__all__ = [
    "Encoder",
    "Overrides",
    "Role",
    "Sample",
    "Scaler",
    "Schema",
    "Signal",
    "coordinates",
    "infer_schema",
    "row_counters",
]
