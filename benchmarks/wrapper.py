"""``OversampledClassifier`` under the lift protocol, beside imbalanced-learn's ensembles."""

from pathlib import Path

import pandas as pd
import runner
from imblearn.ensemble import BalancedBaggingClassifier, BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE
from protocol import classifiers, differences, make_split, measure, with_interval
from tasks import suite

from manifill import ManifoldSampler, OversampledClassifier

MODELS = {
    "plain": lambda base, seed: base,
    "balanced forest": lambda base, seed: BalancedRandomForestClassifier(random_state=seed),
    "bagging with SMOTE": lambda base, seed: BalancedBaggingClassifier(
        base, sampler=SMOTE(), random_state=seed
    ),
    "wrapper": lambda base, seed: OversampledClassifier(
        base, ManifoldSampler(n_jobs=1), random_state=seed
    ),
}


def score(data: Path, task: str, seed: int, classifier: str, method: str) -> list[runner.Job]:
    split = make_split(data, task, seed)
    model = MODELS[method](classifiers(seed)[classifier], seed)
    model.fit(split.standardise(split.raw), split.y)
    return [measure(model, split.encode(split.test), split.y_test)]


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--splits", type=int, default=5)
    options = parser.parse_args()
    jobs = (
        {"task": task, "seed": seed, "classifier": classifier, "method": method}
        for task in suite(options.data, "tuned")
        for seed in range(options.splits)
        for classifier in ("LightGBM", "forest")
        for method in MODELS
    )
    table = {
        f"{classifier}, minus {rival}": differences(rows, "wrapper", rival).apply(with_interval)
        for classifier, rows in runner.run("wrapper", score, jobs, options).groupby("classifier")
        for rival in list(MODELS)[:-1]
    }
    runner.show("The wrapper's gain", pd.DataFrame(table).T.rename_axis("wrapper around"))


if __name__ == "__main__":
    main()
