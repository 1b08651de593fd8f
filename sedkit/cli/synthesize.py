"""`sedkit synthesize`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sedkit.cli.output import print_table
from sedkit.console import note
from sedkit.errors import InputError


def synthesize(
    events: Annotated[Path, Argument(help="Isolated sounds, in one folder a class.")],
    out: Annotated[Path, Option(help="A new or empty folder for the data set.")],
    backgrounds: Annotated[
        Path | None, Option(help="Recordings with none of the classes. Default: noise.")
    ] = None,
    clips: Annotated[int, Option(min=1, max=1_000_000, help="Clips in all subsets.")] = 1000,
    duration: Annotated[float, Option(help="Seconds in a clip.")] = 10.0,
    sample_rate: Annotated[int, Option(min=1000, max=768_000, help="In Hz.")] = 16_000,
    per_clip: Annotated[tuple[int, int], Option(metavar="MIN MAX", help="Sounds in a clip.")] = (
        1,
        5,
    ),
    snr: Annotated[
        tuple[float, float], Option(metavar="MIN MAX", help="dB of a sound over the background.")
    ] = (6, 30),
    polyphony: Annotated[int, Option(min=1, help="The most sounds at one time.")] = 3,
    trim: Annotated[
        float | None,
        Option(help="dB below a sound's peak at which silence starts. Default: 30, or its noise."),
    ] = None,
    validation: Annotated[float, Option(help="Share of the clips and of the sources.")] = 0.15,
    test: Annotated[float, Option(help="Share of the clips and of the sources.")] = 0.15,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same set.")] = 0,
) -> None:
    """Mix isolated sounds into a strongly labelled data set."""
    from sedkit.data.synthesis import folders
    from sedkit.data.synthesis.mixer import Mixing
    from sedkit.data.synthesis.writing import DATA_FILE

    rules = {
        "--duration: give 0.1 to 600 seconds": 0.1 <= duration <= 600,
        "--per-clip: give MIN then MAX, from 1 to 1000": 1 <= per_clip[0] <= per_clip[1] <= 1000,
        "--snr: give MIN then MAX, from -40 to 60 dB": -40 <= snr[0] <= snr[1] <= 60,
        "--trim: give more than 0 dB, and at most 120": trim is None or 0 < trim <= 120,
        "--validation: give a share above 0, such as 0.15": validation > 0,
        "--test: give a share such as 0.15, or 0 for no test set": test >= 0,
        "--validation and --test: leave a share for training": validation + test < 1,
    }
    if broken := [rule for rule, holds in rules.items() if not holds]:
        raise InputError(*broken)

    shares = {"strong": 1 - validation - test, "validation": validation, "test": test}
    made = folders.synthesize(
        events,
        backgrounds,
        out,
        Mixing(duration, sample_rate, per_clip, snr, polyphony),
        clips=clips,
        shares={subset: share for subset, share in shares.items() if share},
        trim=trim,
        seed=seed,
    )
    counts = [
        Counter(event.label for found in by_clip.values() for event in found)
        for by_clip in made.values()
    ]
    header = ["class", *(f"{subset} ({len(by_clip)} clips)" for subset, by_clip in made.items())]
    rows = [[label, *(str(count[label]) for count in counts)] for label in sorted(counts[0])]
    print_table("Events", header, rows)
    note(f"Train on it with: sedkit run RECIPE --data {shlex.quote(str(out / DATA_FILE))}")
