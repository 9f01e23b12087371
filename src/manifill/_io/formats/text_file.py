"""A file of text, perhaps compressed, as lines."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial

import pyarrow as pa
from bs4 import UnicodeDammit

from manifill._io.formats.base import Source
from manifill._utils.limits import MAX_CELL_BYTES, MAX_LINE_CHARACTERS

_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d1AY&SY", "zstd": rb"\x28\xb5\x2f\xfd"}
# Latin-1 reads any bytes, which keeps the library from guessing. It stands for "none of these".
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_BLOCK_BYTES = 2**20
# Two ASCII bytes end a character in UTF-8 and in UTF-16, so a sample is cut only after those.
_SAMPLE = re.compile(rb"[\x80-\xff](.{257}(....)*?[\x00-\x7f]{2}|.*)", re.DOTALL)


class TextFile:
    def __init__(self, source: Source, start: bytes) -> None:
        self._path = source.path
        self._compression = next((c for c, s in _COMPRESSIONS.items() if re.match(s, start)), None)
        self.encoding = codecs.lookup(source.encoding or self._assumed_encoding()).name
        self.notes = []
        if source.encoding is None and self.encoding == "cp1252":
            self.notes.append(
                "The file is not UTF-8, so it is read as Windows-1252. If letters look wrong, "
                "pass --encoding, such as --encoding cp1250."
            )

    def stream(self) -> pa.NativeFile:
        return pa.input_stream(self._path, self._compression)

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.stream(), self.encoding, newline="") as text:
            lines = iter(partial(text.readline, MAX_LINE_CHARACTERS), "")
            for number, line in enumerate(lines, 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise ValueError(
                        f"Line {number:,} is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                        f"A cell's limit is {MAX_CELL_BYTES:,} bytes."
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line

    def _assumed_encoding(self) -> str:
        found = UnicodeDammit(self._sample(), user_encodings=_ENCODINGS).original_encoding
        if found is None or found == "latin-1":
            raise ValueError("The file is not UTF-8, UTF-16 or Windows-1252. Pass --encoding.")
        return found

    def _sample(self) -> bytes:
        """The first text that is not ASCII, however late it comes. The rest must agree with it."""
        with self.stream() as stream:
            blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
            first = next((block for block in blocks if not block.isascii()), b"")
            found = _SAMPLE.search(first + next(blocks, b""))
        return found[0] if found else b"ASCII"
