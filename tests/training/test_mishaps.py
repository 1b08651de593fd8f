"""Runs that are started, resumed or compared in ways that could give a wrong result unnoticed."""

import json
import shutil

import pytest

import sedkit
from sedkit import InputError
from sedkit.recipe import load_recipe
from sedkit.recipe.loading import dump_recipe
from sedkit.runs import inputs
from sedkit.runs.folder import Run, new_folder
from tests.training import tones
from tests.training.test_run import words


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tones.write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def finished(cli, data, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "irit_model1"
    cli(*words("irit_model1", data, out))
    return out


def copy_of(finished, folder, *settings):
    run = Run(shutil.copytree(finished, folder))
    run.recipe.write_text(dump_recipe(load_recipe(run.recipe, settings)))
    return run


def test_resuming_clears_the_drafts_that_a_kill_left(cli, data, finished, tmp_path):
    out = copy_of(finished, tmp_path / "run").path
    (out / "metrics.json").unlink()
    (out / "model").rename(out / ".partial-1")
    (out / "scores/.partial-2.safetensors").write_text("half")
    cli(*words("irit_model1", data, out, "--resume"))
    assert not list(out.rglob(".partial*"))
    assert Run(out).metrics == Run(finished).metrics


def test_a_run_that_lost_its_recipe_is_not_taken_for_a_new_one(cli, data, finished, tmp_path):
    run = copy_of(finished, tmp_path / "run")
    run.recipe.unlink()
    message = cli(*words("irit_model1", data, run.path, "--resume", "--seed=1"), status=2).stderr
    assert "recipe.yaml: no such file" in message
    assert run.facts == Run(finished).facts


def test_resuming_refuses_augmenters_in_another_order(cli, data, finished):
    reverse = ["augmenters=", "augmenters={irit.level: , irit.pitch_shift: , irit.time_stretch: }"]
    given = words("irit_model1", data, finished, "--resume", *(f"--set={s}" for s in reverse))
    assert "the order of augmenters was" in cli(*given, status=2).stderr


def test_a_broken_link_in_place_of_runs_is_an_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").symlink_to("unmounted")
    with pytest.raises(FileExistsError):
        new_folder("mine")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["window=0.5", "train.batch.weak=1"], "raise it to 2 or more"),
        (["features.fft=32768"], "cannot be computed from 1 s"),
        (["train.steps=", "train.epochs=1e308"], "train.epochs: should be less"),
    ],
)
def test_settings_that_cannot_train_are_refused(cli, data, tmp_path, settings, expected):
    given = words("irit_model1", data, tmp_path / "run", *(f"--set={s}" for s in settings))
    assert expected in cli(*given, status=2).stderr


def test_one_class_and_one_window_a_subset_train(cli, tmp_path):
    data = tones.write_data(tmp_path / "data", {"low": 500})
    ones = "--set=train.batch={strong: 1, weak: 1, unlabeled: 1}"
    printed = cli(*words("irit_with_ustc_teacher", data, tmp_path / "run", ones, "--json")).stdout
    assert list(json.loads(printed)["test"]["per_class"]) == ["low"]


def test_wrong_demo_settings_are_refused_before_the_demo_set_is_made(monkeypatch):
    monkeypatch.setattr(inputs, "demo_set", pytest.fail)
    with pytest.raises(InputError, match="did you mean epochs"):
        inputs.read_inputs("irit_model1", ["demo.train.epoch=1"], None, False)


def test_scales_fit_around_the_demo_settings_and_never_reach_other_data(data, monkeypatch):
    monkeypatch.setattr(inputs, "demo_set", lambda: data)
    read = inputs.read_inputs("compact", ["demo.features.hop=64"], None, False)
    assert (read.recipe.features.options.hop, read.recipe.features.options.fft) == (64, 256)
    assert read.recipe.window == 1.0  # As long as the clips.
    assert read.written.features == load_recipe("compact").features


def test_a_demo_run_with_fitted_scales_resumes(data, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "demo_set", lambda: data)
    settings = {"demo.train.steps": 1, "architecture.channels": 16, "report.clips": 0, "window": 1}
    for resume in (False, True):
        run = sedkit.run("compact", out=tmp_path, settings=settings, device="cpu", resume=resume)
    assert sedkit.load(run.model).card.features.options.sample_rate == tones.RATE
    assert run.facts["steps"] == 1


def test_compare_counts_a_seed_once_and_keeps_a_number_that_belongs_to_the_name(
    cli, finished, tmp_path
):
    other = copy_of(finished, tmp_path / "irit_model1-2", "seed=1")
    copy = copy_of(finished, tmp_path / "backup")
    listed = json.loads(cli("compare", finished, other.path, copy.path, "--json").stdout)["systems"]
    assert [(s["name"], len(s["runs"])) for s in listed] == [("irit_model1", 2), ("backup", 1)]


def test_compare_says_when_runs_were_scored_by_other_rules(cli, finished, tmp_path):
    lenient = copy_of(finished, tmp_path / "lenient", "metrics.collar=1")
    assert "not comparable" in cli("compare", finished, lenient.path, "--markdown").stdout
