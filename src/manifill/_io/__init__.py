"""Tables in files: read as people save them, streamed, and written whole or not at all."""

from manifill._io.dataset import Dataset, Reading, open_dataset
from manifill._io.destination import destinations
from manifill._io.resample import Summary, resample_file

__all__ = ["Dataset", "Reading", "Summary", "destinations", "open_dataset", "resample_file"]
