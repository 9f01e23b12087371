"""The default ``OversampledClassifier`` beside AutoGluon, boosted trees and rare-class ensembles.

Results are kept, so a rival may be run from an environment of its own, with ``--methods``.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
import runner
from protocol import METRICS, Split, classifiers, field_split, make_split, with_interval
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import average_precision_score, roc_auc_score
from tasks import suite

import manifill

SUITES = {"field": field_split, "tuned": make_split, "unseen": make_split}
ENSEMBLES = ["SelfPacedEnsemble", "BalancedRandomForest", "EasyEnsemble", "UnderBagging"]
METHODS = ["manifill", "AutoGluon", "CatBoost", "LightGBM", "calibrated LightGBM", *ENSEMBLES]


def autogluon(split: Split, folder: str) -> Any:
    from autogluon.tabular import TabularPredictor

    return TabularPredictor("label", eval_metric="roc_auc", path=folder, verbosity=0).fit(
        split.train.assign(label=split.y),
        hyperparameters={name: {} for name in ("GBM", "CAT", "XGB", "RF", "XT", "LR")},
        num_bag_folds=8,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )


def on_a_matrix(method: str, seed: int) -> Any:
    if method == "CatBoost":
        from catboost import CatBoostClassifier

        quiet = {"verbose": False, "allow_writing_files": False}
        return CatBoostClassifier(random_seed=seed, thread_count=1, **quiet)
    if method in ENSEMBLES:
        from imbens import ensemble

        return getattr(ensemble, f"{method}Classifier")(random_state=seed)
    model = classifiers(seed)["LightGBM"]
    return model if method == "LightGBM" else CalibratedClassifierCV(model)


def score(data: Path, name: str, task: str, seed: int, method: str) -> list[runner.Job]:
    split = SUITES[name](data, task, seed)
    with TemporaryDirectory() as folder:
        start, test = process_time(), split.test
        if method == "manifill":
            model = manifill.OversampledClassifier(random_state=seed).fit(split.train, split.y)
        elif method == "AutoGluon":
            model = autogluon(split, folder)
        else:
            model = on_a_matrix(method, seed).fit(split.encode(split.train), split.y)
            test = split.encode(test)
        seconds = process_time() - start
        chances = np.asarray(model.predict_proba(test), float)[:, 1]
    # The test rows hold more of the rare class, so they are weighted back to the training rate.
    rate = split.y.mean()
    weights = np.where(split.y_test, rate, 1 - rate) / np.bincount(split.y_test)[split.y_test]
    return [
        {
            "ROC AUC": roc_auc_score(split.y_test, chances),
            "average precision": average_precision_score(split.y_test, chances),
            "Brier score": weights @ (chances - split.y_test) ** 2,
            "mean probability / rate": weights @ chances / rate,
            "CPU seconds": seconds,
        }
    ]


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--tasks", nargs="+", help="only these tasks of the suites")
    options = parser.parse_args()
    for name in options.suites:
        jobs = (
            {"name": name, "task": task, "seed": seed, "method": method}
            for seed in range(options.splits)
            for task in suite(options.data, name)
            if task in (options.tasks or [task])
            for method in options.methods
        )
        results = runner.run("wrapper", score, jobs, options)
        means = results.drop(columns="seed").groupby("method", sort=False).mean(numeric_only=True)
        runner.show(f"The {name} suite", means, digits=4)
        if {"manifill", "AutoGluon"} <= set(options.methods):
            by_task = results.groupby(["method", "task"])[METRICS[:2]].mean()
            lead = (by_task.loc["manifill"] - by_task.loc["AutoGluon"]).apply(with_interval)
            runner.show("manifill minus AutoGluon", lead.to_frame("mean (95%)"))


if __name__ == "__main__":
    main()
