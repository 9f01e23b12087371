"""A fitted classifier as JSON and arrays, and back.

Only the classes and fields of ``_PARTS`` are stored or made. Their names, less any underscores at
the ends, are format 1 of the model file, so none of them may change.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from manifill._guide.features import SoftClip
from manifill._schema.encoder import Encoder, Levels
from manifill.models._blend import Blend
from manifill.models._calibration import Calibration
from manifill.models._classifier import OversampledClassifier
from manifill.models._columns import Inputs
from manifill.models._encoder import TableEncoder
from manifill.models._level_rates import LevelRates
from manifill.models._steps import Cosines, Linear, Ramps, Rotate, Select, Trees

_PARTS: dict[str, tuple[Any, str]] = {
    "classifier": (
        OversampledClassifier,
        "inputs_ classes_ _largest estimators_ _calibrated calibration_ threshold_ scores_",
    ),
    "inputs": (Inputs, "names kinds shape spellings"),
    "calibration": (Calibration, "slope offsets"),
    "blend": (Blend, "encoder columns clip targets members weights"),
    "table_encoder": (TableEncoder, "_names roles_ _encoder _rates"),
    "encoder": (
        Encoder,
        "numbers gaps parsed levels n_hot _day_first _units _is_sparse _median _mean _scale",
    ),
    "levels": (Levels, "values"),
    "level_rates": (LevelRates, "_rates"),
    "soft_clip": (SoftClip, "median scale"),
    "select": (Select, "columns"),
    "rotate": (Rotate, "columns axes"),
    "ramps": (Ramps, "low high"),
    "cosines": (Cosines, "frequencies phases"),
    "linear": (Linear, "weights offset"),
    "trees": (Trees, "checkpoint"),
}
_TAGS = {part: tag for tag, (part, _) in _PARTS.items()}


def to_json(value: Any, arrays: list[Any]) -> Any:
    """What JSON has no type for becomes ``{tag: content}``. Arrays are appended to ``arrays``."""
    match value.item() if isinstance(value, np.generic) else value:
        case None | bool() | int() | float() | str() as plain:
            return plain
        case list():
            return [to_json(item, arrays) for item in value]
        case tuple():
            return {"tuple": to_json(list(value), arrays)}
        case range():
            return {"range": [value.start, value.stop, value.step]}
        case dict():
            return {"pairs": to_json([list(pair) for pair in value.items()], arrays)}
        case bytes():
            return {"bytes": to_json(np.frombuffer(value, np.uint8), arrays)}
        case np.ndarray() if value.dtype.hasobject:
            return {"objects": to_json(value.tolist(), arrays)}
        case np.ndarray():
            arrays.append(value)
            return {"array": len(arrays) - 1}
        case pa.LargeStringArray():
            return {"texts": value.to_pylist()}
        case pa.DataType():
            return {"arrow_type": str(value)}
    if (tag := _TAGS.get(type(value))) is None:
        raise ValueError(
            f"A model file cannot hold {value!r}. Give the columns and classes names that are "
            "text or numbers."
        )
    fields = _PARTS[tag][1].split()
    return {tag: {name.strip("_"): to_json(getattr(value, name), arrays) for name in fields}}


def from_json(stored: Any, arrays: list[Any]) -> Any:
    if isinstance(stored, list):
        return [from_json(item, arrays) for item in stored]
    if not isinstance(stored, dict):
        return stored
    ((tag, content),) = stored.items()
    if tag in _PARTS:
        kind, fields = _PARTS[tag]
        part = kind() if kind in (OversampledClassifier, TableEncoder) else object.__new__(kind)
        vars(part).update({f: from_json(content[f.strip("_")], arrays) for f in fields.split()})
        return part
    makers: dict[str, Any] = {
        "tuple": tuple,
        "range": lambda ends: range(*ends),
        "pairs": dict,
        "bytes": np.ndarray.tobytes,
        "objects": lambda items: np.array(items, object),
        "array": arrays.__getitem__,
        "texts": lambda texts: pa.array(texts, pa.large_string()),
        "arrow_type": pa.type_for_alias,
    }
    return makers[tag](from_json(content, arrays))
