"""`run_v1` is a run on the demo set in format 1, less its checkpoint and report.

Every later release must open it. Never rewrite it: a new format gets a sample of its own.
"""

import json
import shutil
from pathlib import Path

import pytest

from sedkit import InputError
from sedkit.data import load_dataset
from sedkit.data.demo import demo_set

RUN = Path(__file__).with_name("run_v1")
SAVED = json.loads((RUN / "metrics.json").read_text())


def test_its_model_still_finds_the_demo_sounds(cli, tmp_path):
    demo, found = demo_set().parent, tmp_path / "events.tsv"
    cli("detect", RUN, demo / "test", "-o", found)
    # It scored 0.93. The margin is for changes to the demo set.
    assert json.loads(cli("evaluate", demo / "test.tsv", found, "--json").stdout)["event_f1"] > 0.85


def test_it_can_be_tuned_again(cli, tmp_path):
    tuned = json.loads(cli("tune", RUN, "-o", tmp_path / "tuned", "--json").stdout)
    for key in ("event_f1", "segment_f1", "psds1"):
        assert tuned["test_untuned"][key] == pytest.approx(SAVED["test_untuned"][key])
    assert tuned["validation"]["event_f1"] > tuned["validation_untuned"]["event_f1"]


def test_its_split_still_guards_against_leaks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The paths in its split are relative.
    Path("demo").symlink_to(demo_set().parent)
    Path("data.yaml").write_text(
        "strong: {audio: demo/test, labels: demo/test.tsv}\n"
        "validation: {audio: demo/strong, labels: demo/strong.tsv}"
    )
    with pytest.raises(InputError, match="is training audio of the run given as --init"):
        load_dataset(Path("data.yaml"), split=RUN / "split.tsv")


def test_it_can_be_compared(cli):
    assert f"{100 * SAVED['test']['event_f1']:.1f}" in cli("compare", RUN).stdout


def test_the_macro_mean_comes_after_the_classes_of_all_runs(cli, tmp_path):
    other = shutil.copytree(RUN, tmp_path / "other")
    (other / "metrics.json").write_text(json.dumps(SAVED).replace('"bell"', '"gong"'))
    table = cli("compare", RUN, other, "--table=classes", "--markdown").stdout
    headings = [line.split("|")[1].strip() for line in table.splitlines() if "|" in line]
    assert headings[-2:] == ["gong", "macro mean"]
