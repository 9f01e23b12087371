"""Lift with fewer and more rare rows, and with several classes."""

import charts
import lift
import runner
from tasks import load, suite


def main() -> None:
    parser = runner.parser(__doc__)
    parser.add_argument("--splits", type=int, default=5)
    options, found = parser.parse_args(), {}
    tuned = suite(options.data, "tuned")
    regimes = {
        "5 rare rows": (tuned, 5),
        "10 rare rows": (tuned, 10),
        "100 rare rows": ([t for t in tuned if load(options.data, t)[1].sum() >= 200], 100),
        "3 to 10 classes": (suite(options.data, "multiclass"), 25),
    }
    for regime, (tasks, n_rare) in regimes.items():
        results = lift.run(options, tasks, ["MGS/standardised", "manifill"], options.splits, n_rare)
        found[f"{regime}, {len(tasks)} tasks"] = lift.lifts(results)
    runner.show("Lift", charts.table(found).T)


if __name__ == "__main__":
    main()
