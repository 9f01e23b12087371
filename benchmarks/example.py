"""The README's picture: how many subscribers each model reaches, by cross-validation."""

from pathlib import Path

import numpy as np
import pandas as pd
import runner
from imblearn.over_sampling import SMOTENC
from matplotlib.figure import Figure
from protocol import Split, classifiers
from sklearn.model_selection import RepeatedStratifiedKFold

import manifill

BUDGET = 0.2


def scores(split: Split, seed: int) -> dict[str, np.ndarray]:
    samplers = {
        "": None,
        " with SMOTE": SMOTENC(split.categories, random_state=seed),
        " with manifill": manifill.ManifoldSampler(random_state=seed),
    }
    drawn = {
        name: sampler.fit_resample(split.train, split.y) if sampler else (split.train, split.y)
        for name, sampler in samplers.items()
    }
    models = {
        kind + name: classifiers(seed)[kind].fit(split.encode(X), y)
        for kind in ("LightGBM", "forest")
        for name, (X, y) in drawn.items()
    }
    found = {name: model.predict_proba(split.encode(split.test)) for name, model in models.items()}
    own = manifill.OversampledClassifier(random_state=seed).fit(split.train, split.y)
    return found | {"manifill fit": own.predict_proba(split.test)}


def main() -> None:
    X = pd.read_csv(Path(__file__).parent.parent / "examples" / "calls.csv")
    y, reached = (X.pop("subscribed") == "yes").to_numpy(int), []
    folds = RepeatedStratifiedKFold(n_repeats=2, random_state=0).split(X, y)
    for seed, (train, test) in enumerate(folds):
        found = scores(Split(X.iloc[train], y[train], X.iloc[test], y[test]), seed)
        called = {
            name: np.argsort(-p[:, 1])[: int(BUDGET * len(test))] for name, p in found.items()
        }
        reached.append({name: y[test][rows].sum() / y[test].sum() for name, rows in called.items()})
    means = 100 * pd.DataFrame(reached).mean()
    runner.show("Subscribers reached, of 100", means.to_frame("mean"), 1)

    figure = Figure((7, 2.8), layout="constrained")
    axes = figure.subplots()
    colours = ["#0072b2" if "manifill" in name else "#b0b0b0" for name in means.index]
    axes.bar_label(axes.barh(means.index, means, color=colours), fmt="%.0f", padding=3)
    axes.set_xlabel(f"subscribers reached, of 100, by calling {BUDGET:.0%} of the clients")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(runner.FIGURES / "example.png", dpi=120)


if __name__ == "__main__":
    main()
