"""A column whose file records each cell's type, as a workbook does."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from manifill._io.formats.base import StoredTypes, Typing
from manifill._io.spelling.column import Column, Place, without_gaps
from manifill._io.spelling.numbers import Numbers

_ENDS_IN_A_ZERO = r"^\d+\.\d+0$"


@dataclass
class StoredColumn(Column):
    """Only the cells stored as text have a spelling to find, and a workbook gets them as text."""

    stored: StoredTypes = field(kw_only=True)

    def decide(self, raw: pa.Array) -> str | None:
        if self.role is None and self._holds_codes(without_gaps(raw).drop_null()):
            self.decided, self.lossless = True, []
            self.note = (
                "has recurring text such as 1.10, so it is copied. To draw it, pass --numeric"
            )
            return None
        return super().decide(self._without_fractions(raw))

    def settle(self, raw: pa.Array, decimal: str | None, separator: str, place: Place) -> None:
        super().settle(self._without_fractions(raw), decimal, separator, place)

    def learn_decimals(self, raw: pa.Array) -> None:
        if self._has_numbers and isinstance(self.spelling, Numbers):
            plain = self.typed(raw, str).drop_null().cast(pa.string())
            self.new_spelling = Numbers().with_decimals_of(plain)
        else:
            super().learn_decimals(raw)

    def for_output(self, raw: pa.Array, typing: Typing) -> pa.Array:
        text = pc.if_else(pc.equal(raw, ""), None, raw)
        if not len(self.stored.values):
            converts = typing is Typing.BY_COLUMN and self.spelling and self._converts_safely
            return super().for_output(raw, typing) if converts else text
        if self.spelling is None:
            values = self.stored.values.take(pc.index_in(raw, self.stored.spellings))
            is_text = values.is_null()
        else:
            values, is_text = super().for_output(raw, typing), self._is_text(raw)
        if typing is Typing.BY_CELL:
            return pa.UnionArray.from_sparse(is_text.cast(pa.int8()), [values, text])
        is_mixed = self.spelling is None and any(self.stored.texts.to_pylist())
        return text if is_mixed else values

    def _read(self, raw: pa.Array, place: Place) -> pa.Array:
        if not self._has_numbers or not isinstance(self.spelling, Numbers):
            return super()._read(raw, place)
        is_text = self._is_text(raw)
        numbers = pc.if_else(is_text, None, raw).cast(pa.float64())
        return pc.coalesce(numbers, super()._read(pc.if_else(is_text, raw, ""), place))

    @property
    def _has_numbers(self) -> bool:
        return self.stored.values.type in (pa.int64(), pa.float64())

    @property
    def _converts_safely(self) -> bool:
        """Whether the texts are known, and none has a last zero that a number would lose."""
        texts = self.stored.texts
        return len(texts) > 0 and not pc.match_substring_regex(texts, _ENDS_IN_A_ZERO).true_count

    def _is_text(self, raw: pa.Array) -> pa.Array:
        return pc.is_in(pc.utf8_trim_whitespace(raw), self.stored.texts)

    def _without_fractions(self, raw: pa.Array) -> pa.Array:
        """Cut stored numbers to a few whole digits, which say nothing of the text's spelling."""
        if not self._has_numbers:
            return raw
        digits = pc.replace_substring_regex(raw, r"^(-?\d{1,9}).*", r"\1")
        return pc.if_else(self._is_text(raw), raw, digits)

    @staticmethod
    def _holds_codes(present: pa.Array) -> bool:
        """Whether cells recur as codes do, and more than a stray or two end in a needless zero."""
        n_odd = pc.match_substring_regex(present, _ENDS_IN_A_ZERO).true_count
        return bool(n_odd > 2 and len(present.unique()) <= len(present) / 2)
