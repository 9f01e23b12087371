"""Tables in files: read as people save them, streamed, and written whole or not at all."""

from manifill._io.dataset import Dataset, Reading, open_dataset
from manifill._io.destination import destinations
from manifill._io.formats.base import Source
from manifill._io.hold_out import TestSplit
from manifill._io.output import open_output
from manifill._io.predict import predict_file
from manifill._io.resample import Summary, resample_file
from manifill._io.table_file import TableFile, open_table

__all__ = [
    "Dataset",
    "Reading",
    "Source",
    "Summary",
    "TableFile",
    "TestSplit",
    "destinations",
    "open_dataset",
    "open_output",
    "open_table",
    "predict_file",
    "resample_file",
]
