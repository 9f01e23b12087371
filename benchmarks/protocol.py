"""The lift protocol: splits, encoding, classifiers, scores, and intervals over tasks."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from tasks import load

METRICS = ["ROC AUC", "average precision", "balanced accuracy"]


def classifiers(seed: int) -> dict[str, Any]:
    from lightgbm import LGBMClassifier

    return {
        "logistic": LogisticRegression(),
        "RBF SVM": SVC(),
        "5-NN": KNeighborsClassifier(),
        "tree": DecisionTreeClassifier(random_state=seed),
        "forest": RandomForestClassifier(random_state=seed),
        "LightGBM": LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1),
        "MLP": MLPClassifier(random_state=seed),
    }


@dataclass
class Split:
    """Training and test rows, with gaps filled by the training rows' medians."""

    train: pd.DataFrame
    y: np.ndarray
    test: pd.DataFrame
    y_test: np.ndarray

    def __post_init__(self) -> None:
        numbers = self.train.select_dtypes("number")
        self.categories = [name for name in self.train if name not in numbers]
        if self.train.isna().any(axis=None) or self.test.isna().any(axis=None):
            fills = numbers.median().fillna(0).to_dict() | dict.fromkeys(self.categories, "missing")
            self.train, self.test = self.train.fillna(fills), self.test.fillna(fills)
        self.levels = {name: np.asarray(self.train[name].unique()) for name in self.categories}
        self.raw = self.one_hot(self.train)
        self.mean, spread = self.raw.mean(axis=0), self.raw.std(axis=0)
        self.spread = np.where(spread > 1e-12, spread, 1)

    def one_hot(self, table: pd.DataFrame) -> np.ndarray:
        marks = [table[name].to_numpy()[:, None] == levels for name, levels in self.levels.items()]
        return np.hstack([table.drop(columns=self.categories).to_numpy(float), *marks])

    def standardise(self, raw: np.ndarray) -> np.ndarray:
        return (raw - self.mean) / self.spread

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        return self.standardise(self.one_hot(table))


def generator(task: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(task.encode())])


def choose_rows(
    y: np.ndarray, rng: np.random.Generator, n_rare: int | None, test_all: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Take ``n_rare`` rare rows (at most half) and ten times as many others (at most 70%).

    There are never fewer than 250 others if the table has them. None takes 70% of every class.
    """
    train, test = [], []
    for label in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == label))
        size = int(0.7 * len(rows))
        if n_rare is not None:
            size = min(n_rare, len(rows) // 2) if label else min(max(250, 10 * n_rare), size)
        train.append(rows[:size])
        test.append(rows[size:][: None if test_all or n_rare is None else 300 if label else 900])
    return rng.permutation(np.concatenate(train)), np.concatenate(test)


def make_split(data: Path, task: str, seed: int, n_rare: int | None = 25) -> Split:
    X, y = load(data, task)
    train, test = choose_rows(y, generator(task, seed), n_rare)
    return Split(X.iloc[train], y[train], X.iloc[test], y[test])


def field_split(data: Path, task: str, seed: int) -> Split:
    """Train on 60% of the other rows, up to 4,000, and a rare row for every 20 (at most 60%)."""
    X, y = load(data, task)
    rng = generator(task, seed)
    others, rare = (rng.permutation(np.flatnonzero(y == label)) for label in (0, 1))
    n_others = min(int(0.6 * len(others)), 4000)
    n_rare = min(n_others // 20, int(0.6 * len(rare)))
    train = rng.permutation(np.append(others[:n_others], rare[:n_rare]))
    test = rng.permutation(np.append(others[n_others:], rare[n_rare:]))[:8000]
    return Split(X.iloc[train], y[train], X.iloc[test], y[test])


def balanced_accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    return float((np.bincount(y, y == predicted) / np.bincount(y)).mean())


def measure(model: Any, X_test: np.ndarray, y_test: np.ndarray) -> dict[str, float]:
    """Score real test rows. With several rare classes, each is scored against the rest."""
    if hasattr(model, "predict_proba"):
        scores = model.predict_proba(X_test)
    else:
        scores = model.decision_function(X_test)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    pairs = [(y_test == label, scores[:, label]) for label in range(1, scores.shape[1])]
    predicted = model.predict(X_test) if hasattr(model, "threshold_") else scores.argmax(axis=1)
    return {
        "ROC AUC": float(np.mean([roc_auc_score(*pair) for pair in pairs])),
        "average precision": float(np.mean([average_precision_score(*pair) for pair in pairs])),
        "balanced accuracy": balanced_accuracy(y_test, predicted),
    }


def differences(results: pd.DataFrame, method: str, over: str) -> pd.DataFrame:
    """Pair two methods on the splits where both ran, and average within each task."""
    first, second = (
        results[results["method"] == name].set_index(["task", "seed", "classifier"])[METRICS]
        for name in (method, over)
    )
    return (first - second).dropna().groupby("task").mean()


def resampled_means(per_task: pd.Series) -> np.ndarray:
    """Bootstrap the mean over tasks. Equal numbers of tasks are drawn alike, so ratios pair up."""
    draws = np.random.default_rng(0).integers(len(per_task), size=(10_000, len(per_task)))
    return per_task.to_numpy()[draws].mean(axis=1)


def with_interval(per_task: pd.Series, digits: int = 4) -> str:
    low, high = np.quantile(resampled_means(per_task), [0.025, 0.975])
    return f"{per_task.mean():+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"
