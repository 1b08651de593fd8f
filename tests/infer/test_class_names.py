"""Classes with awkward names come back from what `sedkit detect` writes."""

import json
from pathlib import Path

import pytest

from sedkit import evaluate
from tests.infer.tones import write_tones


@pytest.fixture
def detect(cli, edited_model, tmp_path, monkeypatch):
    """Detect a tone whose class has this name, and return its reference."""
    monkeypatch.chdir(tmp_path)

    def run(name, *options):
        model = edited_model('"high": {', json.dumps(name) + ": {")
        card = model / "model.json"
        card.write_text(card.read_text().replace('"high"]', json.dumps(name) + "]"))
        write_tones(Path("a.wav"), [(1.0, 1.5, "high")], 3)
        cli("detect", model, "a.wav", *options)
        return {"a.wav": [(1.0, 1.5, name)]}

    return run


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ('A "x"', 'A "x"'),
        ('"x" call', '"x" call'),
        ('"x"', '"x" '),
        ("=1", "'=1"),
        ('"=1"', '"""=1"""'),
    ],
)
def test_audacity_labels_are_quoted_only_against_formulas(detect, name, shown):
    reference = detect(name, "--format", "audacity", "-o", "out")
    assert Path("out/a.txt").read_text().split("\t")[2] == shown + "\n"
    assert evaluate(reference, "out")["per_class"][name]["event_f1"] == 1


@pytest.mark.parametrize("name", ["onset", "Offset"])
def test_a_class_of_a_score_table_may_be_named_like_a_time(detect, name):
    reference = detect(name, "--scores", "out")
    assert evaluate(reference, "out")["per_class"][name]["event_f1"] == 1
