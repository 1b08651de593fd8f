"""`sedkit compare`."""

import re
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sedkit.cli.output import print_json, print_table
from sedkit.report.wording import NAMES, figure

if TYPE_CHECKING:
    from sedkit.runs.comparison import Spread
    from sedkit.runs.folder import Run


class View(StrEnum):
    SUMMARY = "summary"
    CLASSES = "classes"
    TUNING = "tuning"


class Subset(StrEnum):
    TEST = "test"
    VALIDATION = "validation"


def compare(
    runs: Annotated[list[Path], Argument(help="Folders of finished runs.")],
    table: Annotated[
        View, Option(help="Headline figures, each class, or what each step of tuning gains.")
    ] = View.SUMMARY,
    on: Annotated[
        Subset, Option(help="The DCASE 2019 reports tune and score on validation.")
    ] = Subset.TEST,
    markdown: Annotated[bool, Option("--markdown", help="Print a Markdown table.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON alone.")] = False,
) -> None:
    """Show runs side by side, with the mean and spread of those that differ only in seed."""
    from sedkit.runs import comparison
    from sedkit.runs.folder import Run

    finished = [Run.finished(path) for path in runs]
    systems = comparison.systems(finished)
    figures = partial(getattr(comparison, table), subset=str(on))
    found = [system.spreads(figures) for system in systems]
    places = list(dict.fromkeys(place for spreads in found for place in spreads))
    places.sort(key=lambda place: place[0] == comparison.MACRO_MEAN)
    title = _title(finished, on, seeds=len(systems) < len(finished))

    if as_json:
        listed = [
            {
                "name": system.name,
                "runs": [str(run.path) for run in system.runs],
                "figures": [{"of": of, "metric": k, **s._asdict()} for (of, k), s in own.items()],
            }
            for system, own in zip(systems, found, strict=True)
        ]
        print_json({"title": title, "systems": listed})
        return
    if table is View.SUMMARY:
        header = ["system", "runs", *(NAMES.get(key, key) for _, key in places)]
        rows = [
            [system.name, str(len(system.runs)), *(_cell(p[1], own.get(p)) for p in places)]
            for system, own in zip(systems, found, strict=True)
        ]
    else:
        keys = list(dict.fromkeys(key for _, key in places))
        header = ["", *(f"{system.name} {NAMES[key]}" for system in systems for key in keys)]
        rows = [
            [heading, *(_cell(key, own.get((heading, key))) for own in found for key in keys)]
            for heading in dict.fromkeys(heading for heading, _ in places)
        ]
    (_print_markdown if markdown else print_table)(title, header, rows)


def _title(runs: list["Run"], subset: Subset, seeds: bool) -> str:
    from sedkit.runs.folder import DEMO_NOTICE
    from sedkit.runs.results import recipe_of

    title = "Tuned on validation, scored on test."
    if subset is Subset.VALIDATION:
        title = "Tuned and scored on validation, which flatters the figures."
    if seeds:
        title += " Mean ± standard deviation over seeds."
    if demos := sum(run.facts["demo"] for run in runs):
        title += f" {'The' if demos == len(runs) else 'Some'} scores are on {DEMO_NOTICE}."
    if len({run.facts["data_fingerprint"] for run in runs}) > 1:
        title += " These runs used different data, so their scores are not comparable."
    if len({recipe_of(run).metrics for run in runs}) > 1:
        title += " These runs were scored with different `metrics`, so they are not comparable."
    return title


def _cell(key: str, spread: "Spread | None") -> str:
    shown = partial(figure, key) if key in NAMES else "{:,.0f}".format
    if spread is None:
        return "–"
    return shown(spread.mean) + (f" ± {shown(spread.deviation)}" if spread.deviation else "")


def _print_markdown(title: str, header: list[str], rows: list[list[str]]) -> None:
    def line(cells: list[str]) -> str:
        # An underscore inside a word is no markup, and names are full of them.
        escaped = (re.sub(r"[\\|*`<>\[\]&~$]|\b_|_\b", r"\\\g<0>", cell) for cell in cells)
        return f"| {' | '.join(escaped)} |"

    rule = "|---|" + "--:|" * (len(header) - 1)
    print(title, "", line(header), rule, *map(line, rows), "", sep="\n")
