"""Tables in files: read as people save them, streamed, and written whole or not at all."""

from manifill.files.balance import Summary, balance
from manifill.files.dataset import Dataset, Reading, open_dataset
from manifill.files.destination import destinations

__all__ = ["Dataset", "Reading", "Summary", "balance", "destinations", "open_dataset"]
