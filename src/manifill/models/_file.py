"""The model file: a zip archive of JSON and NumPy arrays."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from io import BytesIO
from os import PathLike
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from sklearn.utils.validation import check_is_fitted

from manifill import __version__
from manifill._frames.table import record_names
from manifill.models._blend import Blend
from manifill.models._classifier import OversampledClassifier
from manifill.models._stored import from_json, to_json

FORMAT = 1
MAX_BYTES = 2**31
_HEADER, _MODEL = "manifill.json", "model.json"


def save(model: OversampledClassifier, path: str | PathLike[str]) -> None:
    """Write a fitted default `OversampledClassifier` to a file of data, which holds no code."""
    if type(model) is OversampledClassifier:
        check_is_fitted(model)
    if type(model) is not OversampledClassifier or not isinstance(model.estimators_[0], Blend):
        raise ValueError(
            "A model file holds only an OversampledClassifier with its default estimator. For "
            "any other model use pickle or skops, which tie it to these versions of its libraries."
        )
    arrays: list[np.ndarray] = []
    entries = {_MODEL: json.dumps(to_json(model, arrays)).encode()}
    for number, array in enumerate(arrays):
        np.save(buffer := BytesIO(), array, allow_pickle=False)
        entries[f"{number}.npy"] = buffer.getvalue()
    header = {"format": FORMAT, "written_by": __version__, "sha256": _digest(entries.values())}
    entries = {_HEADER: json.dumps(header).encode()} | entries
    _check_size(sum(map(len, entries.values())), "The model")
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)  # undated, so it is repeatable
    Path(path).write_bytes(buffer.getvalue())


def load(path: str | PathLike[str]) -> OversampledClassifier:
    """Read a file that `save` or ``manifill fit`` wrote. The model is ready to predict."""
    with Path(path).open("rb") as file:
        _check_size(Path(path).stat().st_size, path)
        with _refusing_damage(path):
            archive = ZipFile(file)
        _check_size(sum(entry.file_size for entry in archive.infolist()), path)
        with _refusing_damage(path):
            header = json.loads(archive.read(_HEADER))
            is_newer = header["format"] > FORMAT
        if is_newer:
            raise ValueError(
                f"{path} is a model file of format {header['format']}, and manifill {__version__} "
                f"reads up to format {FORMAT}. Upgrade manifill."
            )
        with _refusing_damage(path):
            names = [_MODEL, *(f"{number}.npy" for number in range(len(archive.infolist()) - 2))]
            text, *stored = entries = [archive.read(name) for name in names]
            if _digest(entries) != header["sha256"]:
                raise ValueError("The checksum differs.")
            arrays = [np.load(BytesIO(content), allow_pickle=False) for content in stored]
            model = from_json(json.loads(text), arrays)
            record_names(model, model.inputs_.names)
    return model


def _digest(entries: Iterable[bytes]) -> str:
    return sha256(b"".join(sha256(entry).digest() for entry in entries)).hexdigest()


def _check_size(n_bytes: int, what: object) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"{what} holds {n_bytes / 2**30:,.1f} GiB, and a model file's limit is "
            f"{MAX_BYTES / 2**30:,.0f} GiB."
        )


@contextmanager
def _refusing_damage(path: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile, zlib, json and NumPy each have several of their own
        raise ValueError(
            f"{path} is damaged, or is not a model file that manifill wrote."
        ) from error
