"""manifill fit"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from manifill._utils.messages import listed
from manifill.cli import console, options

if TYPE_CHECKING:
    from manifill.models import OversampledClassifier


def fit(
    given: options.Input,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The model file.")],
    budget: options.Budget = None,
    cost: options.Cost = None,
    time: options.Time = None,
    no_time: options.NoTime = False,
    no_groups: options.NoGroups = False,
) -> None:
    """Fit a classifier for the rare classes, score it, and save it for predict."""
    options.check_split(given, time, no_time, no_groups)
    if str(output) == "-":
        raise ValueError("A model is not text. Name a file for it, such as model.manifill.")

    from manifill._io import destinations, open_dataset
    from manifill.models import OversampledClassifier, save
    from manifill.models._threshold import threshold_rule
    from manifill.samplers import ManifoldSampler

    costs = options.read_cost(cost)
    threshold_rule(None, budget, costs)  # before a long read
    with destinations([output], given.file, given.force) as [draft]:
        with console.progress_bar() as progress:
            with open_dataset(given.reading(), progress) as dataset:
                X, y, roles = dataset.load()
            model = OversampledClassifier(
                sampler=ManifoldSampler(columns=roles),
                budget=budget,
                cost=costs,
                random_state=given.seed,
            )
            progress("Fitting", 0, None)
            model.fit(
                X,
                y,
                groups=False if no_groups else dataset.groups,
                time=False if no_time else time and dataset.match(time),
                progress=partial(progress, "Fitting"),
            )
        model.inputs_.spellings.update(dataset.columns.spellings)
        save(model, draft)
    for note in dataset.notes:
        console.note(note)
    aim = "the best balanced accuracy" if cost is None else f"costs of {cost}"
    aim = aim if budget is None else f"a budget of {100 * budget:g}% of the rows"
    counts = {str(label): n for label, n in dataset.labels.counts().items()}
    print(*_report(model, counts, aim), f"Wrote {output}.", sep="\n")


def _report(model: "OversampledClassifier", counts: dict[str, int], aim: str) -> list[str]:
    import numpy as np

    labels, scores, inputs = model.classes_.tolist(), model.scores_, model.inputs_
    cuts = [f"{cut:.3g}" for cut in np.broadcast_to(np.asarray(model.threshold_), len(labels))]
    if isinstance(model.threshold_, float):
        cuts[labels.index(max(labels, key=counts.__getitem__))] = "-"
    rows = [[label, counts[label], cut] for label, cut in zip(labels, cuts, strict=True)]
    lines = [console.grid([["class", "rows", "threshold"], *rows]), ""]
    if unused := [
        n for n, kind in zip(inputs.names, inputs.kinds, strict=True) if kind == "unused"
    ]:
        lines.append(f"Left out, as ids, groups or free text: {listed(unused, 40)}.")
    lines.append(f"A class is predicted from the probability above, which is chosen for {aim}.")
    if not scores:
        return [*lines, "A class is too small to split, so there is no cross-validated score."]
    return [
        *lines,
        f"Cross-validated: ROC AUC {scores['roc_auc']:.3f}, average precision "
        f"{scores['average_precision']:.3f}.",
        f"It flags {scores['flagged']:.1%} of the rows and catches {scores['recall']:.0%} of the "
        f"rare cases; {scores['precision']:.0%} of the flags are right.",
    ]
