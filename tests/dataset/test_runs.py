"""Data as people have it, through `sedkit run` with a network too small to learn."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import sedkit
from sedkit.data.layout import DataOptions, Source, Split
from sedkit.post import ScoredSet

DOCS = Path(__file__).parents[2] / "docs"
SETTINGS = [
    "features={name: irit.logmel, sample_rate: 4000, fft: 256, hop: 256, mels: 16}",
    "architecture={channels: 4, hidden: 4, dense: 4, tag_units: 4, pooling: [[1, 4]]}",
    "train={steps: 2, validations: 1, batch: {strong: 4, weak: 4}}",
    "optimizer={points: 4, rounds: 1}",
]
SMALL = [word for setting in SETTINGS for word in ("--set", setting)]


def run(studio, text):
    data, out = studio.data(text), studio.folder / "run"
    result = studio.cli("run", "irit_model1", "--data", data, "--out", out, "--json", *SMALL)
    return json.loads(result.stdout)


def every(seconds, until, labels=("Dog", "Cat")):
    return [(t, t + 1, labels[i % len(labels)]) for i, t in enumerate(range(1, until, seconds))]


def test_the_tutorial_runs_as_written(studio, cli, monkeypatch):
    page = (DOCS / "own-data.md").read_text()
    events = every(3, 30, ["Dog", "Owl", "dog", "car"])
    for name in re.findall(r"^  (garden \d)\.mp3", page, re.MULTILINE):
        studio.record(f"recordings/{name}.mp3", 40, events)
        studio.write(f"labels/{name}.txt", "".join(f"{a}\t{b}\t{c}\n" for a, b, c in events))
    studio.record("new/last night.mp3", 15, events[:4])
    studio.data(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.chdir(studio.folder)
    for command in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        _, *words = shlex.split(command)
        cli(*words, *["--set=train.steps=4", "--set=optimizer.limit=20"] * (words[0] == "run"))
    for path in re.findall(r"`((?:runs|found)/[^`]+\.(?:tsv|txt))`", page):
        assert Path(path).is_file()
    assert "last night.mp3" in Path("events.tsv").read_text()


def test_the_reference_names_every_option():
    page = (DOCS / "data.md").read_text()
    options = [name for model in (DataOptions, Source, Split) for name in model.model_fields]
    assert [name for name in options if f"`{name}`" not in page] == []


def test_the_settings_that_the_reference_suggests_are_valid(studio):
    studio.clips("audio", 12)
    rows = re.findall(r"^\| [^`|]+ \| (`\S+=.*) \|$", (DOCS / "data.md").read_text(), re.MULTILINE)
    assert len(rows) == 3
    for row in rows:
        settings = [word for found in re.findall("`(.+?)`", row) for word in ("--set", found)]
        studio.check("strong: audio", "irit_model1", *settings)


def test_long_stereo_mp3s_with_spaces_and_accents_in_their_names(studio):
    names = [f"Küche {index} 台所" for index in range(3)]
    for name in names:
        sound = studio.samples(name, 25, every(4, 24), rate=48000)
        studio.save(f"audio/{name}.mp3", np.stack([sound, sound / 2], 1), 48000)
        studio.write(f"audio/{name}.txt", "".join(f"{a}\t{b}\t{c}\n" for a, b, c in every(4, 24)))
    metrics = run(studio, "strong: audio")
    assert set(metrics["test"]["per_class"]) == {"Cat", "Dog"}
    assert "Küche 0 台所" in (studio.folder / "run/split.tsv").read_text(encoding="utf-8")


def test_the_unlabelled_half_of_a_recording_is_neither_trained_on_nor_scored(studio):
    for name in "abc":
        studio.labelled(f"audio/{name}.wav", 200, every(20, 102), rate=4000)
    studio.labelled("held/d.wav", 100, every(20, 22), rate=4000)
    text = """
        strong: {audio: audio, spans: until_last_label}
        test: {audio: held, spans: [[0, 30]]}
        unlabeled: .
        """
    metrics = run(studio, text)
    rows = [line.split("\t") for line in (studio.folder / "run/split.tsv").read_text().splitlines()]
    assert max(float(row[4]) for row in rows[1:] if row[0] != "unlabeled") == 102
    assert "d.wav" not in [row[1] for row in rows if row[0] == "unlabeled"]
    scored = ScoredSet.load(studio.folder / "run/scores/test.safetensors")
    assert scored.labels["d.wav"].spans == ((0, 30),)
    assert metrics["test"]["event_f1"] is not None


def test_one_class_in_clips_from_fifty_milliseconds_to_minutes(studio):
    for index, seconds in enumerate([0.05, 0.05, 0.05, 0.3, 1, 2, 5, 9.99, 10.01, 25]):
        studio.labelled(f"audio/{index}.wav", seconds, [(0.01, 0.04, "Dog")])
    studio.labelled("audio/long.wav", 300, every(30, 300, ["Dog"]), rate=4000)
    assert list(run(studio, "strong: audio")["test"]["per_class"]) == ["Dog"]


def test_tags_alone_are_tuned_and_the_missing_figures_explained(studio):
    for label in "Dog", "Cat":
        for seconds in 2, 5, 12, 25, 50:
            studio.record(f"audio/{label}/{seconds}.wav", seconds, [(0, 1, label)], rate=4000)
    test = run(studio, "weak: {audio: audio, labels: folders}")["test"]
    assert test["tagging_f1"] is not None
    assert test["event_f1"] is None
    assert "event_f1" in test["unavailable"]


@pytest.mark.parametrize(("gain", "silence"), [(1, -45), (0.005, -67)])
def test_steady_sounds_of_a_quiet_recorder_are_not_taken_for_silence(studio, gain, silence):
    hum = [(0, 3, "Dog")]
    for index in range(12):
        samples = gain * studio.samples(str(index), 3, hum)
        studio.save(f"audio/{index}.wav", np.roll(samples, 3 * index), subtype="FLOAT")
        studio.write(f"audio/{index}.txt", "0\t3\tDog\n")
    run(studio, "strong: audio")
    scored = ScoredSet.load(studio.folder / "run/scores/test.safetensors")
    assert all(window.frames.all() for (window,) in scored.windows.values())
    detector = sedkit.load(studio.folder / "run")
    assert detector.card.silence == pytest.approx(silence, abs=1)
    assert detector.scores(gain * studio.samples("new", 3, hum), 8000).frames.any()
    assert not detector.scores(0.005 * studio.samples("hiss", 3), 8000).frames.any()


def test_run_refuses_what_check_does_before_it_makes_a_folder(studio, cli):
    studio.clips("audio", 12)
    studio.write("audio/00.wav", "")
    studio.write("audio/01.txt", "0\t50\tDog\n")
    errors = studio.errors("strong: audio")
    out = studio.folder / "run"
    refusal = cli("run", "irit_model1", "--data", studio.folder, "--out", out, status=2).stderr
    assert len(errors) == 2
    assert refusal.splitlines() == [f"error: {error}" for error in errors]
    assert not out.exists()


def test_check_with_a_recipe_gives_its_notes_and_its_errors_beside_the_datas(studio):
    studio.clips("audio", 12)
    coarse = "irit_model1", "--set", "architecture.pooling=[[16, 4]]"
    assert any("too coarse" in note for note in studio.check("strong: audio", *coarse)["notes"])
    report = studio.check("strong: gone", "irit_model1", "--set", "windw=3", status=2)
    assert ["windw" in report["errors"][0], "gone" in report["errors"][1]] == [True, True]
