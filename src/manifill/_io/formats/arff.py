"""Weka's ARFF, dense or sparse, and KEEL's dialect of it.

SciPy's reader refuses strings, sparse rows and KEEL's ranges, and holds the whole table.
"""

import re
from collections.abc import Iterator

import pyarrow as pa

from manifill._io.formats.base import Source, StoredTypes, refuse_no_header
from manifill._io.formats.layout import Layout, Record
from manifill._io.formats.records import RecordReader
from manifill._io.formats.text_file import TextFile
from manifill._utils.limits import check_columns

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)", re.IGNORECASE)
_WORD = re.compile(rf"{_QUOTED}|[^\s,}}]+")
# A cell ends at a comma, a comment or the end of the line.
_CELL = re.compile(rf"\s*+({_QUOTED}|(?!['\"])[^,%]*+)\s*+(,|%.*|$)")
_NEEDS_CARE = re.compile(r"['\"%?<]")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES = ("{", "numeric", "real", "integer", "string", "date")


def is_arff(file: TextFile) -> bool:
    _, first = next(_statements(file), (0, ""))
    return re.match(r"@(relation|attribute)(\s|$)", first, re.IGNORECASE) is not None


def _statements(file: TextFile) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file.lines(), 1):
        if (text := line.strip()) and not text.startswith("%"):
            yield number, text


def _value(word: str) -> str:
    if word.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])
    return "" if word in ("?", "<null>") else word


class ArffReader(RecordReader):
    def __init__(self, source: Source, file: TextFile) -> None:
        refuse_no_header(source, "An ARFF or KEEL file")
        self._file = file
        names, types, self._omitted = [], [], []
        for number, text in _statements(file):
            keyword = text.split()[0].lower()
            if keyword == "@data":
                break
            if keyword in ("@relation", "@input", "@inputs", "@output", "@outputs"):
                continue
            found = _ATTRIBUTE.match(text)
            if not found or found[2].lower() not in _TYPES:
                raise ValueError(
                    f"Line {number:,} comes before @data, but is no numeric, nominal, string or "
                    f"date attribute: {text[:60]!r}."
                )
            names.append(_value(found[1]))
            types.append(found[2].lower())
            # A sparse row leaves out zeros, and each nominal attribute's first level.
            level = _WORD.search(found[3]) if found[2] == "{" else None
            self._omitted.append(
                _value(level[0]) if level else "" if types[-1] == "string" else "0"
            )
            check_columns(len(names))
        else:
            raise ValueError("The file has no @data line.")
        super().__init__(Layout(names, range(len(names)), last_line=number))
        none = pa.array([], pa.string())
        declared = dict(zip(names, types, strict=True))
        self.roles = {name: "category" for name in names if declared[name] == "{"}
        self.stored_types = {
            n: StoredTypes(none, none, none) for n in names if declared[n] == "string"
        }
        self.notes = file.notes

    def _records(self) -> Iterator[Record]:
        for number, text in _statements(self._file):
            if number > self.layout.last_line:
                cells = self._sparse(text, number) if text[0] == "{" else self._dense(text, number)
                yield Record(number, number, cells)

    def _dense(self, text: str, number: int) -> list[str]:
        if "," not in text:  # spaces or tabs separate the cells
            text = ",".join(_WORD.findall(text))
        if not _NEEDS_CARE.search(text):
            return [cell.strip() for cell in text.split(",")]
        cells, start = [], 0
        while found := _CELL.match(text, start):
            cells.append(_value(found[1].strip()))
            if found[2] != ",":
                return cells
            start = found.end()
        raise ValueError(f"Line {number:,} opens a quote that is not closed where its cell ends.")

    def _sparse(self, text: str, number: int) -> list[str]:
        cells, words = list(self._omitted), _WORD.findall(text[1:])
        positions = [int(word) if word.isdecimal() else len(cells) for word in words[::2]]
        if len(words) % 2 or not text.endswith("}") or max(positions, default=0) >= len(cells):
            raise ValueError(
                f"Line {number:,} is not a sparse row of positions below {len(cells):,} and their "
                "values, such as {0 2.5, 3 yes}."
            )
        for position, word in zip(positions, words[1::2], strict=True):
            cells[position] = _value(word)
        return cells
