"""Lift on whole business and clinical tables, for the classifiers that people ship."""

from pathlib import Path
from typing import Any

import charts
import numpy as np
import runner
from protocol import classifiers, differences, field_split, measure
from samplers import resample
from sklearn.utils.class_weight import compute_sample_weight
from tasks import suite

METHODS = ["none", "class weights", "SMOTE", "MGS", "manifill, no guide", "manifill"]
_WITH_CATEGORIES = {"SMOTE": "SMOTENC", "MGS": "mgs-grf"}


def usual(seed: int) -> dict[str, Any]:
    return {name: classifiers(seed)[name] for name in ("LightGBM", "forest", "logistic")}


def boosted(seed: int) -> dict[str, Any]:
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    tuned = {"n_estimators": 400, "learning_rate": 0.02, "num_leaves": 12, "reg_lambda": 5}
    tuned |= {"subsample": 0.8, "subsample_freq": 1, "colsample_bytree": 0.6}
    quiet = {"verbose": False, "allow_writing_files": False}
    return {
        "XGBoost": XGBClassifier(random_state=seed, n_jobs=1),
        "CatBoost": CatBoostClassifier(random_seed=seed, thread_count=1, **quiet),
        "tuned LightGBM": LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1, **tuned),
    }


MODELS = {"usual": usual, "boosted": boosted}


def score(data: Path, task: str, seed: int, method: str, models: str) -> list[runner.Job]:
    split, sampler = field_split(data, task, seed), method
    if method in _WITH_CATEGORIES:
        sampler = f"{_WITH_CATEGORIES[method] if split.categories else method}/standardised"
    X, y = resample("none" if method == "class weights" else sampler, split, seed)
    weights = compute_sample_weight("balanced", y) if method == "class weights" else None
    X_test, y = split.encode(split.test), np.asarray(y, int)
    return [
        {
            "classifier": name,
            **measure(model.fit(X, y, sample_weight=weights), X_test, split.y_test),
        }
        for name, model in MODELS[models](seed).items()
    ]


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--methods", nargs="+", choices=METHODS[1:], default=METHODS[1:])
    options = parser.parse_args()
    for models in options.models:
        jobs = (
            {"task": task, "seed": seed, "method": method, "models": models}
            for method in ["none", *options.methods]
            for task in suite(options.data, "field")
            for seed in range(options.splits)
        )
        results = runner.run("field", score, jobs, options)
        found = {
            name: {method: differences(rows, method, "none") for method in options.methods}
            for name, rows in [*results.groupby("classifier", sort=False), ("mean", results)]
        }
        runner.show(f"Lift for the {models} classifiers", charts.table(found))
        trees = results[results["classifier"] != "logistic"]
        runner.show("manifill by table, for trees", differences(trees, "manifill", "none"))
        del found["mean"]
        charts.chart(f"field-{models}.png", found, options.methods[::-1])


if __name__ == "__main__":
    main()
