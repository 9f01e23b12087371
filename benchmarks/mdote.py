"""Table 2 of Yang, Guo and Cheng (2019): an RBF SVM on 70/30 splits of 23 tasks."""

from pathlib import Path

import pandas as pd
import runner
from imblearn.over_sampling import ADASYN, SMOTE
from protocol import make_split, measure
from sklearn.svm import SVC
from tasks import suite

from manifill import MDOTE, ManifoldSampler
from manifill.baselines import MWMOTE, ACOSampling
from manifill.evaluation import wilcoxon

PAPER = pd.read_csv(Path(__file__).parent / "printed" / "mdote.csv", comment="#", index_col=0)
SAMPLERS = {
    "SMOTE": SMOTE,
    "ADASYN": ADASYN,
    "MWMOTE": MWMOTE,
    "ACOSampling": ACOSampling,
    "MDOTE": lambda: MDOTE(grid=True, undersample=True),
    "MDOTE, all rows kept": lambda: MDOTE(grid=True),
    "tangent": ManifoldSampler,
}


def score(data: Path, task: str, seed: int, method: str) -> list[runner.Job]:
    split = make_split(data, task, seed, n_rare=None)
    X, y, failed = split.standardise(split.raw), split.y, False
    if method != "none":
        sampler = SAMPLERS[method]().set_params(random_state=seed)
        if "n_jobs" in sampler.get_params():
            sampler.set_params(n_jobs=1)
        try:
            X, y = sampler.fit_resample(X, y)
        except (RuntimeError, ValueError):
            if method != "ADASYN":
                raise
            failed = True  # it refuses classes that separate; the rows are then left as they are
    return [measure(SVC().fit(X, y), split.encode(split.test), split.y_test) | {"failed": failed}]


def signed_ranks(table: pd.DataFrame, method: str) -> dict[str, str]:
    tests = {rival: wilcoxon(table[method], table[rival]) for rival in table if rival != method}
    return {rival: "{:.1f}, {:.1f}, {:.4f}".format(*test) for rival, test in tests.items()}


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    methods = ["none", *SAMPLERS]
    jobs = (
        {"task": task, "seed": seed, "method": method}
        for task in suite(options.data, "mdote")
        for seed in range(options.runs)
        for method in methods
    )
    results = runner.run("mdote", score, jobs, options)
    print("Runs in which ADASYN refused:", results["failed"].sum())
    means = {
        metric: results.pivot_table(metric, "task", "method").loc[PAPER.index, methods]
        for metric in ("balanced accuracy", "ROC AUC")
    }
    ours, printed = (
        pd.concat([table, table.mean().to_frame("mean").T]).map("{:.3f}".format)
        for table in (means["balanced accuracy"], PAPER)
    )
    ours[PAPER.columns] = printed + " / " + ours[PAPER.columns]
    ours.loc["mean ROC AUC"] = means["ROC AUC"].mean().map("{:.3f}".format)
    runner.show("Table 2: printed / balanced accuracy", ours.rename_axis("task"))
    tests = {"MDOTE, the printed table": signed_ranks(PAPER, "MDOTE")} | {
        f"{method}, {metric}": signed_ranks(table, method)
        for metric, table in means.items()
        for method in methods[-3:]
    }
    table = pd.DataFrame(tests).T[methods[:5]].fillna("")
    runner.show("Wilcoxon: R+, R- and p", table.rename_axis("first method"))


if __name__ == "__main__":
    main()
