"""Detection from files to events. Weights are random, which does not change the work."""

import sys
from functools import partial
from pathlib import Path
from shutil import copy

import librosa
import numpy as np
import soundfile
import torch

import sedkit
from benchmarks.plain_audio import irit_features
from benchmarks.plain_networks import Irit
from benchmarks.tables import GROWN, gigabytes, grown, number, ratio, seconds, speed, table
from benchmarks.timing import SEDKIT, as_command, best_time, cost_of, in_turn
from sedkit.infer import Detector, save_model
from sedkit.infer.outputs import Outputs
from sedkit.model import ModelCard
from sedkit.nn import Hardware, Network
from sedkit.plugin import Kind, choose
from sedkit.post import PostProcessing
from sedkit.runs.detection import detect_files

CLASSES = tuple("abcdefghij")
RATE, LOW_RATE = 44100, 4000
NARROW_FEATURES = {
    "name": "irit.logmel",
    "sample_rate": LOW_RATE,
    "fft": 256,
    "hop": 256,
    "mels": 16,
}
NARROW_NETWORK = {"name": "irit.model1", "channels": 16, "hidden": 16, "pooling": [[1, 16]]}


def sound(length: int, rate: int, seed: int = 0) -> np.ndarray:
    """`length` seconds of noise whose level changes every second, too loud to count as silence."""
    random = np.random.default_rng(seed)
    levels = random.uniform(0.01, 0.1, (length, 1))
    return (levels * random.standard_normal((length, rate), np.float32)).ravel()


def write_sound(path: Path, length: int, rate: int, seed: int = 0) -> Path:
    with soundfile.SoundFile(path, "w", rate, 1) as file:
        for start in range(0, length, 600):
            file.write(sound(min(600, length - start), rate, seed + start))
    return path


def make_model(folder: Path, features: object, architecture: object) -> Path:
    """Thresholds are set so that each class is on for about 2% of the time."""
    post = PostProcessing.untuned(CLASSES)
    card = ModelCard(
        classes=CLASSES, window=10, features=features, architecture=architecture, post=post
    )
    torch.manual_seed(0)
    network = Network.build(card.features, card.architecture, len(CLASSES))
    curves = Detector(card, network, Hardware.choose("cpu")).scores(sound(60, 8000), 8000)
    classes = {
        label: {"tag_threshold": 0.5, "settings": {"window": 0.5, "threshold": threshold}}
        for label, threshold in zip(CLASSES, np.quantile(curves.frames, 0.98, axis=0), strict=True)
    }
    post = PostProcessing(segmenter="core.threshold", classes=classes)
    save_model(folder, card.model_copy(update={"post": post}), network)
    return folder


def baseline(network: Irit, paths: list[Path]) -> list[np.ndarray]:
    """Where each class turns on and off in each window. Windows are not stitched."""
    options, features = choose(Kind.FEATURE_EXTRACTOR, "irit.logmel").options, []
    for path in paths:
        samples, rate = librosa.load(path, sr=options.sample_rate)
        windows = librosa.util.frame(samples, frame_length=10 * rate, hop_length=5 * rate, axis=0)
        features += [torch.from_numpy(irit_features(window, options)) for window in windows]
    with torch.no_grad():
        frames = [network(batch)[0].numpy() for batch in torch.stack(features).split(32)]
    return [np.argwhere(np.diff(batch > 0.5, axis=1)) for batch in frames]


def started(model: Path, precision: str) -> Detector:
    detector = sedkit.load(model, "cpu", precision=precision)
    detector.detect(sound(1, RATE), RATE)
    return detector


def command_time(model: Path, paths: list[Path], precision: str) -> float:
    job = started(model, precision), paths, Outputs(model.with_name("events.tsv"), "dcase")
    return best_time(partial(detect_files, *job, force=True, resume=False), 1)


def library_time(model: Path, paths: list[Path]) -> float:
    detector = started(model, "bfloat16")
    return best_time(lambda: list(detector.detect_each(paths)), 1)


@table(
    "Detection",
    *(
        "One hour as",
        "Baseline",
        "sedkit, float32",
        "sedkit, bfloat16",
        "The same, by `detect_each`",
    ),
    "Time, against a tenth of it",
)
def archives(setup):
    """Times real time for IRIT model 1, from 44.1 kHz files to an event table, start-up excluded.
    Brackets give the times the baseline's speed. Both score the same windows; the baseline does
    not smooth or stitch them. sedkit's ten classes share one median filter of 0.5 s. Each figure is
    the median of three turns.
    """
    folder, length = setup.folder, setup.size(3600, 100)
    model = make_model(folder / "model", "irit.logmel", "irit.model1")
    clips = [write_sound(folder / f"{n}.wav", 10, RATE, n) for n in range(length // 10)]
    packed = [write_sound(folder / f"{n}.mp3", 10, RATE, n) for n in range(length // 100)]
    whole, part = ([write_sound(folder / f"{n} s.wav", n, RATE)] for n in (length, length // 10))
    copies = [copy(path, path.with_stem(f"{path.stem} {n}")) for path in packed for n in range(10)]
    jobs = {
        "10 s clips": (clips, clips[: len(clips) // 10]),
        "10 s clips in MP3": (copies, packed),
        "One file": (whole, part),
    }
    plain = Irit().eval()
    with as_command() as call:
        for job, (paths, tenth) in jobs.items():
            baseline(plain, tenth[:1])
            base, *times, short = in_turn(
                partial(best_time, partial(baseline, plain, paths), 1),
                partial(call, command_time, model, paths, "float32"),
                partial(call, command_time, model, paths, "bfloat16"),
                partial(library_time, model, paths),
                partial(call, command_time, model, tenth, "bfloat16"),
                rounds=setup.size(3, 1),
            )
            speeds = (speed(length / each, length / base) for each in times)
            yield job, number(length / base), *speeds, ratio(times[1] / short)


@table("Detection in one clip", "Command", "Time")
def one_clip(setup):
    """Whole commands. The clip lasts 10 s, and the model is IRIT model 1."""
    model = make_model(setup.folder / "model", "irit.logmel", "irit.model1")
    clip = write_sound(setup.folder / "clip.wav", 10, RATE)
    for title, command in {
        'python -c "import torch"': (sys.executable, "-c", "import torch"),
        "sedkit detect MODEL clip.wav": (*SEDKIT, "detect", model, clip),
    }.items():
        yield f"`{title}`", seconds(cost_of(*command, repeat=setup.size(3, 1)).seconds)


@table("Detection in a long recording", *GROWN)
def long_recording(setup):
    """One hour and ten at 4 kHz, with `--scores`. Growth stands out beside this narrow network."""
    folder = setup.folder
    model = make_model(folder / "model", NARROW_FEATURES, NARROW_NETWORK)
    written = "-o", folder / "events.tsv", "--scores", folder / "scores", "--force"
    usual, large = (
        cost_of(*SEDKIT, "detect", model, write_sound(folder / "a.wav", length, LOW_RATE), *written)
        for length in setup.size((3600, 36_000), (20, 200))
    )
    yield grown("`sedkit detect`", usual.seconds, large.seconds)
    yield grown("Its peak memory", usual.gigabytes, large.gigabytes, gigabytes)
