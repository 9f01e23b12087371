"""The model file gives the same probabilities anywhere, and refuses what it cannot trust."""

import json
import pickle
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

import manifill
from manifill.models import _file
from manifill.models._stored import _PARTS
from tests.models.test_blend import blend
from tests.support import blobs

# Written with the lowest declared versions of the time, from `orders(0)`, with small members.
# Never replace it.
FORMAT_1 = Path(__file__).parent / "format-1.manifill"


def orders(seed, n=240):
    """Simulated rows with every kind of column. The legacy generator's stream never changes."""
    rng = np.random.RandomState(seed)
    y = np.arange(n) % 12 == 0
    shops = np.where(y, rng.randint(8, size=n), rng.randint(70, size=n))
    X = pd.DataFrame(
        {
            "order_id": [f"order-{seed}-{row}" for row in range(n)],
            "amount": np.where(rng.rand(n) < 0.1, np.nan, rng.randn(n) + 2 * y),
            "shop": pd.Categorical([f"shop {shop}" for shop in shops]),
            "express": rng.rand(n) < 0.2 + 0.4 * y,
            "placed": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.randint(300, size=n), "D"),
            "wait": pd.to_timedelta(rng.randint(900, size=n) + 400 * y, "s"),
        }
    )
    return X, np.where(y, "fraud", "good")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    model, path = blend(budget=0.1).fit(*orders(0)), tmp_path_factory.mktemp("saved") / "model"
    manifill.save(model, path)
    return model, path


def entries(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes):
    with ZipFile(path, "w") as archive:
        for name, content in (entries(FORMAT_1) | changes).items():
            archive.writestr(name, content)
    return path


def test_a_loaded_model_is_the_one_that_was_saved(saved, tmp_path):
    (model, path), X = saved, orders(1)[0].iloc[:, :0:-1]
    loaded = pickle.loads(pickle.dumps(manifill.load(path)))
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    assert list(loaded.feature_names_in_) == list(model.feature_names_in_)
    manifill.save(loaded, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


def test_arrays_and_numbered_classes_are_kept(tmp_path):
    X, y = blobs()
    manifill.save(model := blend().fit(X, y + 3), tmp_path / "model")
    np.testing.assert_array_equal(manifill.load(tmp_path / "model").predict(X), model.predict(X))


def test_format_1_still_gives_its_probabilities():
    expected = json.loads(FORMAT_1.with_suffix(".json").read_text())
    chances = manifill.load(FORMAT_1).predict_proba(orders(1, 36)[0])[:, 0]
    np.testing.assert_allclose(chances, expected, atol=1e-6)
    assert all(f'{{"{tag}": {{'.encode() in entries(FORMAT_1)["model.json"] for tag in _PARTS)


def test_it_holds_no_id_and_nothing_for_each_row(saved):
    stored = entries(saved[1])
    assert b"order-0-" not in b"".join(stored.values())
    arrays = [np.load(BytesIO(content)) for name, content in stored.items() if ".npy" in name]
    assert not {240, 120} & {size for array in arrays for size in array.shape}


def test_other_models_are_refused(tmp_path):
    own = blend(estimator=LogisticRegression(), n_draws=1).fit(*blobs())
    for model in (own, own.estimators_[0]):
        with pytest.raises(ValueError, match="default estimator"):
            manifill.save(model, tmp_path / "model")
    with pytest.raises(NotFittedError):
        manifill.save(blend(), tmp_path / "model")
    assert not list(tmp_path.iterdir())


@settings(max_examples=15)
@given(st.floats(0, 0.9), st.booleans())
def test_a_cut_or_altered_file_is_refused(tmp_path, share, is_cut):
    content = FORMAT_1.read_bytes()
    place = int(share * len(content))
    rest = b"" if is_cut else b"\xff" * 64 + content[place + 64 :]
    (tmp_path / "model").write_bytes(content[:place] + rest)
    with pytest.raises(ValueError, match="damaged"):
        manifill.load(tmp_path / "model")


def test_an_edited_newer_oversized_or_pickled_file_is_refused(saved, tmp_path, monkeypatch):
    path = tmp_path / "model"
    with pytest.raises(ValueError, match="damaged"):
        manifill.load(rewritten(path, {"1.npy": entries(FORMAT_1)["0.npy"]}))
    with pytest.raises(ValueError, match=r"format 2.*Upgrade"):
        manifill.load(rewritten(path, {"manifill.json": '{"format": 2}'}))
    path.write_bytes(pickle.dumps(saved[0]))
    with pytest.raises(ValueError, match="not a model file"):
        manifill.load(path)
    monkeypatch.setattr(_file, "MAX_BYTES", FORMAT_1.stat().st_size)
    with pytest.raises(ValueError, match="limit"):
        manifill.load(FORMAT_1)
