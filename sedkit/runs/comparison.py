"""Finished runs side by side. Runs that differ only in their seed are one system."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

from sedkit.errors import InputError
from sedkit.post import compare_methods
from sedkit.runs.folder import Run
from sedkit.runs.results import recipe_of, saved_scores

Figures = dict[str, dict[str, float | None]]
"""For each heading (a class, say, or the empty one for the whole), figures by key."""

MACRO_MEAN = "macro mean"


class Spread(NamedTuple):
    mean: float
    deviation: float | None
    """The sample standard deviation over seeds; None for one run."""


@dataclass(frozen=True)
class System:
    name: str
    runs: list[Run]

    def spreads(self, figures: Callable[[Run], Figures]) -> dict[tuple[str, str], Spread]:
        """By heading and key. A figure that a run cannot give is left out."""
        values: dict[tuple[str, str], list[float]] = {}
        for run in self.runs:
            for heading, row in figures(run).items():
                for key, value in row.items():
                    if value is not None:
                        values.setdefault((heading, key), []).append(value)
        return {
            place: Spread(fmean(seen), stdev(seen) if len(seen) > 1 else None)
            for place, seen in values.items()
        }


def systems(runs: Iterable[Run]) -> list[System]:
    groups: dict[tuple, list[Run]] = {}
    repeats: Counter[tuple] = Counter()
    for run in {run.path.resolve(): run for run in runs}.values():
        recipe = recipe_of(run)
        settings = recipe.model_dump_json(exclude={"seed", "data", "demo", "report"})
        system = settings, run.facts["data_fingerprint"], run.facts["init"]
        # A copy or a repeat of a run is no further seed, and would narrow the spread.
        repeats[system, recipe.seed] += 1
        groups.setdefault((system, repeats[system, recipe.seed]), []).append(run)
    names = [_name(group) for group in groups.values()]
    return [
        System(name if names.count(name) == 1 else str(group[0].path), group)
        for name, group in zip(names, groups.values(), strict=True)
    ]


def summary(run: Run, subset: str) -> Figures:
    metrics = _metrics(run, subset)
    keys = "event_f1", "event_precision", "event_recall", "segment_f1", "tagging_f1"
    figures = {key: metrics[key] for key in (*keys, "psds1", "psds2")}
    return {"": {"steps": run.facts["steps"], "clips": metrics["clips"], **figures}}


def classes(run: Run, subset: str) -> Figures:
    metrics = _metrics(run, subset)
    rows = {**metrics["per_class"], MACRO_MEAN: metrics}
    return {name: {k: row[k] for k in ("event_f1", "segment_f1")} for name, row in rows.items()}


def tuning(run: Run, subset: str) -> Figures:
    """Event F1 after each step up in tuning, which always sees validation alone."""
    _metrics(run, subset)
    scored, recipe = saved_scores(run), recipe_of(run)
    methods = compare_methods(scored["validation"], recipe, scored[subset], recipe.seed)
    return {method.title: {"event_f1": method.metrics["event_f1"]} for method in methods}


def _metrics(run: Run, subset: str) -> dict:
    if metrics := run.metrics[subset]:
        return metrics
    raise InputError(f"{run.path} has no {subset} scores; use --on validation")


def _name(runs: list[Run]) -> str:
    """The name that the runs' folders share but for a number at the end, or else the recipe's."""
    names = [run.path.resolve().name for run in runs]
    forms = [{name, re.sub(r"[-_.]*(seed[-_.]?)?\d+$", "", name)} for name in names]
    return max(set.intersection(*forms), key=len, default="") or runs[0].facts["recipe"]
