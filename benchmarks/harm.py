"""Does the default ever hurt? Each classifier, at other class sizes and with more classes.

Exact copies of the rare rows are the control: what they lose too comes of balancing itself.
"""

import lift
import pandas as pd
import runner
from protocol import METRICS, differences, with_interval
from tasks import load, suite

PEERS = {"MGS/standardised": "MGS"}


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--splits", type=int, default=5)
    options = parser.parse_args()
    tuned = suite(options.data, "tuned")
    rare = {task: load(options.data, task)[1].sum() for task in tuned}
    large = [task for task in tuned if rare[task] >= 1000] + suite(options.data, "large")
    regimes = {
        "5 rare rows": (tuned, 5),
        "10 rare rows": (tuned, 10),
        "100 rare rows": ([task for task in tuned if rare[task] >= 200], 100),
        "500 rare rows": (large, 500),
        "natural size": (tuned, None),
        "3 to 10 classes": (suite(options.data, "multiclass"), 25),
    }
    overall, harms, n_intervals = {}, [], 0
    for regime, (tasks, n_rare) in regimes.items():
        results = lift.run(options, tasks, ["tangent", "copies", *PEERS], options.splits, n_rare)
        for over, name in {"none": "none", **PEERS}.items():
            gains = differences(results, "tangent", over)
            overall[f"{regime} ({len(gains)} tasks), over {name}"] = gains.apply(with_interval)
            table = lift.by_classifier(results, over)
            runner.show(f"{regime}: tangent minus {name}", table)
            n_intervals += table.size
            control = lift.by_classifier(results, over, "copies")
            harms += [
                (regime, name, classifier, metric, cell, control.loc[classifier, metric])
                for (classifier, metric), cell in table.stack().items()
                if float(cell.rstrip(")").rpartition(" ")[2]) < 0
            ]
    runner.show("Mean over classifiers", pd.DataFrame(overall).T[METRICS].rename_axis("regime"))
    columns = ["regime", "against", "classifier", "metric", "the default", "exact copies"]
    title = f"Intervals wholly below zero: {len(harms)} of {n_intervals}"
    runner.show(title, pd.DataFrame(harms, columns=columns).set_index("regime"))


if __name__ == "__main__":
    main()
