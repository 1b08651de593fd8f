"""Makes a data set from a user's folders of isolated sounds and backgrounds."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar
from unicodedata import normalize

import numpy as np

from sedkit.console import note, progress
from sedkit.data import audio
from sedkit.data.labels import similar_names
from sedkit.data.labels.rows import class_name
from sedkit.data.synthesis.bandwidth import lost_classes
from sedkit.data.synthesis.copies import Print, firsts
from sedkit.data.synthesis.floors import TRIM, Floor, class_trims, find_floor
from sedkit.data.synthesis.mixer import Bank, Mixing, Sound, isolate, noise
from sedkit.data.synthesis.writing import write_set
from sedkit.data.twins import sketch
from sedkit.errors import InputError
from sedkit.events import Event

CACHE_BYTES = 500_000_000
SEARCHED_SECONDS = 60
"""How much of a file is searched for its sound, beyond a clip's length."""

Item = TypeVar("Item")
Load = Callable[[Path], Sound]


class _Stretch(NamedTuple):
    """A background file, or a part of one, in seconds."""

    source: str
    path: Path
    start: float
    duration: float


class _Sources:
    """Loads isolated sounds, and notes each file's noise floor while it is decoded."""

    def __init__(self, folder: Path, mixing: Mixing, trim: float | None) -> None:
        self.folder, self.mixing, self.trim = folder, mixing, trim or TRIM
        self.floors: dict[Path, Floor | None] = {}
        self.trims: dict[Path, float] = {}
        self._cached = lru_cache(max(1, CACHE_BYTES // (4 * mixing.length)))(self._read)

    def load(self, path: Path) -> Sound:
        return self._cached(path, self.trims.get(path, self.trim))

    def _read(self, path: Path, trim: float) -> Sound:
        rate = self.mixing.sample_rate
        samples = audio.read(path, rate, duration=SEARCHED_SECONDS + self.mixing.duration)
        if path not in self.floors:
            self.floors[path] = find_floor(samples, rate)
        if sound := isolate(_source(path, self.folder), samples, self.mixing, trim):
            return sound
        raise InputError(f"{path}: silent; replace or remove it")


def synthesize(
    events: Path,
    backgrounds: Path | None,
    out: Path,
    mixing: Mixing,
    *,
    clips: int,
    shares: Mapping[str, float],
    trim: float | None,
    seed: int,
) -> dict[str, dict[str, list[Event]]]:
    """Write a data set to `out`, and return each subset's events by clip.

    `events` has one folder a class. `shares` divides both the clips and the sources among the
    subsets, so that no sound heard in training is heard in validation or test. Without
    `trim`, the steady noise of a class's files is silence too.
    """
    _require_free(out, [events, *filter(None, [backgrounds])])
    sources = _Sources(events, mixing, trim)
    load = sources.load
    problems: list[str] = []
    sounds = _find_sounds(events, load, mixing.sample_rate, len(shares), problems)
    stretches = _find_backgrounds(backgrounds, mixing.sample_rate, problems) if backgrounds else []
    counts = _counts(clips, shares)
    if min(counts.values()) < max(1, len(sounds)):
        problems.append(
            f"--clips: {clips} are too few for each of {len(sounds)} classes to be in "
            f"{', '.join(shares)}; ask for more"
        )
    if problems:
        raise InputError(*problems)

    if trim is None:
        sources.trims = class_trims(sounds, sources.floors)
    rng = np.random.default_rng(seed)
    dealt = {label: _deal(paths, shares, rng) for label, paths in sounds.items()}
    scenes = _deal_backgrounds(stretches, shares, rng)
    subsets = {}
    for subset in shares:
        draws = {label: partial(_draw_sound, load, dealt[label][subset]) for label in sounds}
        scene = partial(_draw_background, scenes[subset], mixing) if stretches else noise
        subsets[subset] = Bank(draws, scene), counts[subset]
    return write_set(out.resolve(), subsets, mixing, seed)


def _require_free(out: Path, sources: list[Path]) -> None:
    problems = [f"{path}: not a folder; check the path" for path in sources if not path.is_dir()]
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        problems.append(f"{out}: exists already; give --out a new or empty folder")
    elif any(out.resolve().is_relative_to(path.resolve()) for path in sources):
        problems.append(f"{out}: inside a folder of sources; give --out a folder elsewhere")
    if problems:
        raise InputError(*problems)


def _source(path: Path, folder: Path) -> str:
    """A file's name in the set's list of sources, which is shared with the set."""
    name = Path(folder.name, path.relative_to(folder)).as_posix()
    return name.encode(errors="replace").decode()


def _find_sounds(
    folder: Path, load: Load, sample_rate: int, subsets: int, problems: list[str]
) -> dict[str, list[Path]]:
    """Each class's usable files. Copies count once, or they could land in different subsets."""
    paths = audio.find_audio(folder)
    sounds: dict[str, list[Path]] = {}
    readable: dict[str, list[Path]] = {}
    labels: dict[Path, str] = {}
    prints: dict[Path, Print] = {}
    with progress("Reading sounds", len(paths)) as update:
        for path in paths:
            update(advance=1)
            try:
                labels[path] = _label(path, folder)
                sounds.setdefault(labels[path], [])
                duration = audio.verify(path).duration
                readable.setdefault(labels[path], []).append(path)
                digest = hashlib.sha256(load(path).samples.data).digest()
                prints[path] = Print(duration, digest, sketch(path, duration))
            except InputError as error:
                problems += error.problems
    problems += lost_classes(folder, readable, sample_rate)
    for path, first in firsts(prints, sample_rate).items():
        if first == path:
            sounds[labels[path]].append(path)
        elif labels[first] == labels[path]:
            note(f"{path}: left out, as it is the same sound as {first}")
        else:
            problems.append(f"{path}: the same sound as {first}; keep it in one class")
    if not paths:
        problems.append(f"{folder}: no audio files; put them in one folder a class")
    problems += [
        f"{folder}: {' and '.join(names)} look like one class; merge or rename the folders"
        for names in similar_names(sounds)
    ]
    problems += [
        f"{folder / label}: {len(own)} different sounds cannot be kept apart in {subsets} subsets; "
        "add more" + (", or use --test 0" if len(own) == 2 else "")
        for label, own in sounds.items()
        if len(own) < subsets
    ]
    return sounds


def _label(path: Path, folder: Path) -> str:
    if path.parent == folder:
        raise InputError(f"{path}: in no class; move it to a folder named after its class")
    try:
        return class_name(normalize("NFC", path.relative_to(folder).parts[0]))
    except ValueError as error:
        raise InputError(f"{path.parent}: {error}") from None


def _find_backgrounds(folder: Path, sample_rate: int, problems: list[str]) -> list[_Stretch]:
    paths = audio.find_audio(folder)
    if not paths:
        problems.append(f"{folder}: no audio files; add some, or leave out --backgrounds")
    prints: dict[Path, Print] = {}
    for path in paths:
        try:
            duration = audio.verify(path).duration
            excerpt = sketch(path, duration)
        except InputError as error:
            problems += error.problems
            continue
        with path.open("rb") as file:
            prints[path] = Print(duration, hashlib.file_digest(file, "sha256").digest(), excerpt)
    return [
        _Stretch(_source(path, folder), path, 0.0, prints[path].duration)
        for path, first in firsts(prints, sample_rate).items()
        if first == path
    ]


def _counts(total: int, shares: Mapping[str, float]) -> dict[str, int]:
    """Divide a number so that, if it is large enough, every subset gets at least one."""
    counts = dict.fromkeys(shares, 0)
    for _ in range(total):
        counts[min(shares, key=lambda subset: counts[subset] / shares[subset])] += 1
    return counts


def _deal(
    items: Sequence[Item], shares: Mapping[str, float], rng: np.random.Generator
) -> dict[str, list[Item]]:
    shuffled = (items[index] for index in rng.permutation(len(items)))
    counts = _counts(len(items), shares)
    return {subset: [next(shuffled) for _ in range(count)] for subset, count in counts.items()}


def _deal_backgrounds(
    files: list[_Stretch], shares: Mapping[str, float], rng: np.random.Generator
) -> dict[str, list[_Stretch]]:
    """Whole files if there are enough; otherwise each subset gets its own part of every file."""
    if len(files) >= len(shares):
        return _deal(files, shares, rng)
    parts, before = {}, 0.0
    for subset, share in shares.items():
        parts[subset] = [
            file._replace(start=before * file.duration, duration=share * file.duration)
            for file in files
        ]
        before += share
    return parts


def _draw_sound(load: Load, paths: list[Path], rng: np.random.Generator) -> Sound:
    return load(paths[rng.integers(len(paths))])


def _draw_background(
    stretches: list[_Stretch], mixing: Mixing, rng: np.random.Generator, length: int
) -> tuple[str, np.ndarray]:
    source, path, start, duration = stretches[rng.integers(len(stretches))]
    start += rng.uniform(0, max(0, duration - mixing.duration))
    samples = audio.read(path, mixing.sample_rate, start, min(duration, mixing.duration))
    if not len(samples):
        raise InputError(f"{path}: too short for a background; replace or remove it")
    # A short one plays forwards and backwards, because a plain loop would click.
    return source, np.pad(samples - samples.mean(), (0, length - len(samples)), mode="reflect")
