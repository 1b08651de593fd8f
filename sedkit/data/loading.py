"""Reads a data set and checks all of it, going on past each problem to find the next."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from sedkit.console import progress
from sedkit.data import audio, twins
from sedkit.data.annotation import Annotator
from sedkit.data.dataset import HELD_OUT, SUBSETS, Dataset, Recording, read_split
from sedkit.data.findings import Findings
from sedkit.data.holdout import Holdout, Subsets, pool_to_cut, shares_to_cut
from sedkit.data.inheritance import InheritedSplit
from sedkit.data.layout import Layout, read_layout
from sedkit.data.matching import Entry, Matcher
from sedkit.data.tables import column_key
from sedkit.data.vocabulary import Vocabulary
from sedkit.errors import InputError


def load_dataset(source: Path, *, skip_missing: bool = False, split: Path | None = None) -> Dataset:
    """Load a data YAML or a folder in DESED's layout, or raise InputError with every problem.

    `split` is the saved split of a run to go on from. Its recordings keep their sides.
    """
    dataset, errors = inspect_dataset(source, skip_missing=skip_missing, split=split)
    if errors:
        raise InputError(*errors)
    return dataset


def inspect_dataset(
    source: Path, *, skip_missing: bool = False, split: Path | None = None
) -> tuple[Dataset, list[str]]:
    """Return the sound part of a data set, and its errors. Raises only if it cannot begin."""
    layout = read_layout(Path(source))
    if skip_missing:
        layout = replace(layout, options=layout.options.model_copy(update={"skip_missing": True}))
    findings = Findings()
    entries = _collect(layout, findings)
    vocabulary = Vocabulary(layout, entries, findings)
    durations, sketches = _listen(entries, findings)

    annotator = Annotator(vocabulary, layout.options.point_length, findings)
    subsets: Subsets = {subset: [] for subset in SUBSETS}
    for entry in entries:
        if duration := durations.get(entry.path):
            labels = annotator.labels(entry, duration)
            if labels.spans == ():
                findings.note("recordings without a labelled span, left out", entry.name)
            else:
                subsets[entry.subset].append(
                    Recording(entry.name, entry.path, 0.0, duration, labels)
                )

    exposed = (*HELD_OUT, pool_to_cut(subsets)) if shares_to_cut(layout) else HELD_OUT
    wanted = [recording.path for subset in exposed for recording in subsets[subset]]
    alike = twins.find_twins(wanted, sketches, durations)
    inherited = InheritedSplit(read_split(split) if split else [])
    Holdout(layout, alike, _groups(layout, entries, findings), findings, inherited).apply(subsets)
    _review(layout, vocabulary.classes, subsets, findings)

    dataset = Dataset(
        vocabulary.classes,
        **{subset: tuple(recordings) for subset, recordings in subsets.items()},
        notes=findings.notes,
        skipped=findings.skipped,
        top_frequencies=vocabulary.top_frequencies,
        learnt=inherited.learnt_outside(
            r.path for s in (*HELD_OUT, "strong", "weak") for r in subsets[s]
        ),
    )
    return dataset, list(dict.fromkeys(findings.errors))


def _collect(layout: Layout, findings: Findings) -> list[Entry]:
    """The entries of all sources, each with a name of its own in its subset."""
    matchers = [Matcher(layout, *source, findings) for source in layout.sources()]
    entries = [entry for matcher in matchers for entry in matcher.match()]
    used = {entry.path for entry in entries}
    for path in dict.fromkeys(path for m in matchers for path in m.index.paths.values()):
        if path not in used:
            kind = "recordings without labels, left out (list them under `unlabeled` to use them)"
            findings.note(kind, str(path))
    for name in findings.skipped:
        findings.note("missing files, skipped", name)

    for entry in entries:
        entry.path = Path(os.path.abspath(entry.path))  # noqa: PTH100 - `resolve` would rename links
    uses = Counter((entry.subset, entry.name) for entry in entries)
    for entry in entries:
        if uses[entry.subset, entry.name] > 1:
            steps = Path(os.path.relpath(entry.path, layout.folder)).parts
            entry.name = "/".join(step for step in steps if step != "..")
    for (subset, name), count in Counter((e.subset, e.name) for e in entries).items():
        if count > 1:
            problem = f"{name} is in {count} sources; keep it in one"
            findings.errors.append(layout.document.problem((subset,), problem))
    return entries


def _listen(
    entries: list[Entry], findings: Findings
) -> tuple[dict[Path, float], dict[Path, np.ndarray]]:
    """The duration and the sketch of each file that is sound."""
    paths = dict.fromkeys(entry.path for entry in entries)
    durations, sketches = {}, {}
    with progress("Checking audio", len(paths)) as update:
        for path in paths:
            try:
                duration = audio.verify(path).duration
                sketches[path] = twins.sketch(path, duration)
                durations[path] = duration
            except InputError as error:
                findings.errors += error.problems
            update(advance=1)
    return durations, sketches


def _groups(layout: Layout, entries: list[Entry], findings: Findings) -> dict[Path, str]:
    """Each file's group, such as `site north`."""
    if not (column := layout.options.split.group):
        return {}
    key, groups, lacking = column_key(column), {}, []
    for entry in entries:
        values = {(row.extra or {}).get(key, "").casefold() for _, row in entry.rows} - {""}
        if len(values) > 1:
            problem = f"its rows differ in {column} ({', '.join(sorted(values))}); give it one"
            findings.errors.append(f"{entry.path}: {problem}")
        elif values:
            groups[entry.path] = f"{column} {values.pop()}"
        elif entry.subset in ("strong", "weak"):
            lacking.append(f"{entry.path}: has no {column} in its labels; fill in that column")
    unknown = layout.document.problem(("split", "group"), f"no label table has a column {column}")
    findings.errors += lacking if groups else [unknown]
    return groups


def _review_absence(
    layout: Layout, classes: tuple[str, ...], weak: list[Recording], findings: Findings
) -> None:
    """From tags alone, a class is learnt only by contrast with recordings that lack it."""
    everywhere = [c for c in classes if all(c in recording.labels.present for recording in weak)]
    for label in everywhere:
        findings.note("classes in every tagged recording, which will be detected everywhere", label)
    if everywhere and len(everywhere) == len(classes):
        problem = (
            f"every training recording is tagged {' and '.join(classes)}, so the model would "
            "detect that everywhere; add recordings without it, such as a folder under `ignore`"
        )
        findings.errors.append(layout.document.problem((), problem))


def _review(layout: Layout, classes: tuple[str, ...], subsets: Subsets, findings: Findings) -> None:
    """What can only be said of the finished whole."""
    if subsets["weak"] and not subsets["strong"] and not findings.errors:
        _review_absence(layout, classes, subsets["weak"], findings)
    sides = {"training": subsets["strong"] + subsets["weak"]} | {s: subsets[s] for s in HELD_OUT}
    for side, recordings in sides.items():
        present = {label for recording in recordings for label in recording.labels.present}
        for label in classes if recordings else ():
            if label not in present:
                findings.note(f"classes with no example in {side}", label)
        # After another error, an empty side is only its consequence.
        if not present and side != "test" and not findings.errors:
            problem = f"nothing is labelled in the {side} data; add labels, or ignore fewer"
            findings.errors.append(layout.document.problem((), problem))
