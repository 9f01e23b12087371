"""``inspect`` sees what is wrong with new rows."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from manifill import ManifoldSampler
from manifill.evaluation import inspect
from manifill.evaluation._inspect import realism
from tests._rules.cases import table_of
from tests.support import blobs, frame_with


def test_realism_measures_see_planted_faults():
    X, y = blobs(200, 600, 20, shift=3)
    real, others = X[y == 1], X[y == 0]
    assert realism.spread(real / 2, real) == pytest.approx(0.5)
    assert realism.noise_floor(real / 5, real, others) == pytest.approx(0.2)
    assert realism.copies(np.vstack([real[:50], real[50:] + 1]), real) == 0.25
    rows = np.vstack([real[:30], others[:10]])
    assert realism.among_others(rows, np.arange(40), real, others[10:]) == 0.25


def test_inspect_says_when_new_rows_are_only_copies():
    X, y = frame_with(town=lambda rng, n: rng.choice(list("pqr"), n))
    found = inspect(X[["town"]], y, random_state=0)
    assert found.realism["copies"] == 1
    assert found.conformance is None
    assert "too few rows or number columns" in found.to_html()


class Stepped(BaseEstimator):
    """A manifold that makes new rows by ``step(seed rows, other rare rows, rng)``."""

    def __init__(self, step):
        self.step = step

    def fit(self, data):
        self.rare_ = data.rare
        return self

    def draw(self, seeds, rng):
        partners = self.rare_[rng.integers(len(self.rare_), size=len(seeds))]
        return self.step(self.rare_[seeds], partners, rng), seeds


def problems_of(X, y, step):
    sampler = ManifoldSampler(Stepped(step), rules=None)
    return " ".join(inspect(X, y, method=sampler, random_state=0).problems)


def barely(seeds, partners, rng):
    return seeds + rng.normal(0, 1e-3, seeds.shape)


def halfway(seeds, partners, rng):
    return (seeds + partners) / 2


def test_inspect_names_the_column_in_which_a_class_is_blurred():
    X, y = frame_with(40, 600, amount=lambda rng, n: rng.lognormal(7, 1, n))
    X[["a", "b"]] -= 1.5 * y[:, None]
    X.loc[y == 1, "amount"] = np.tile([990, 4950], 20) + np.arange(40) / 4
    assert "blur the class, which shows most in amount:" in problems_of(X, y, halfway)
    assert problems_of(X, y, barely) == ""


def test_inspect_says_when_the_mean_is_exaggerated():
    X, y = blobs(40, 300)
    assert "exaggerate" in problems_of(X, y, lambda seeds, *_: seeds + 0.7)


def test_inspect_says_when_curves_gain_peaks():
    rng, y = np.random.default_rng(0), (np.arange(200) < 30).astype(int)
    X = np.exp(-((np.arange(64) - rng.uniform(8, 56, (200, 1))) ** 2) / 8)
    assert "more peaks" in problems_of(X + rng.normal(0, 0.01, X.shape), y, halfway)


def test_inspect_counts_the_rows_that_keep_each_rule():
    X, y, keeps = table_of("rounded_ratio", 300, 30)
    found = inspect(X, y, random_state=0)
    assert found.rules == [{"rule": "ratio = debt / income", "real": 1, "new": 1}]
    assert "<td>ratio = debt / income</td>" in found.to_html()
    off = ManifoldSampler(rules=None, random_state=0, sampling_strategy={1: 1530})
    new = off.fit_resample(X, y)[0][300:][y[off.parents_[:, 0]] == 1]
    found = inspect(X, y, method=off, random_state=0)
    assert found.rules[0]["new"] == pytest.approx(keeps(new).mean(), abs=0.05)
    assert found.problems[-1].endswith("of the real rare rows: ratio = debt / income.")


def test_the_command_shows_rules_and_problems_and_its_report_escapes_them(cli):
    X, y, _ = table_of("square", 200, 20)
    X.rename(columns={"x2": "<b>"}).assign(label=y).to_csv("in.csv", index=False)
    said = cli("inspect", "in.csv", "-t", "label", "--no-rules", "--report", "out.html").stdout
    assert re.search(r"Problem: \d+% of the new rows break a rule.*<b> = x\^2", said)
    assert "<b> = x" not in Path("out.html").read_text(encoding="utf-8")
