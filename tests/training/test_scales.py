"""`fit_to_data`, through what `sedkit check` prints."""

import numpy as np
import pytest
import soundfile


@pytest.fixture
def scales(cli, tmp_path):
    def fit(rate, pitch, length, *settings, seconds=12, rumble=0):
        time = np.arange(round(seconds * rate)) / rate
        for index in range(8):
            noise = np.random.default_rng(index).normal(0, 0.01, len(time))
            noise += rumble * np.sin(2 * np.pi * (400 + 50 * index) * time)
            onset = min(0.2, seconds / 10) * (1 + index / 2)
            burst = np.sin(2 * np.pi * pitch * time) * ((time >= onset) & (time < onset + length))
            soundfile.write(tmp_path / f"{index}.wav", 0.3 * burst + noise, rate)
            (tmp_path / f"{index}.txt").write_text(f"{onset}\t{onset + length}\tcall\n")
        (tmp_path / "data.yaml").write_text("strong: .")
        given = [f"--set={setting}" for setting in settings]
        notes = cli("check", "compact", "--data", tmp_path / "data.yaml", *given).stderr
        lines = [line for line in notes.splitlines() if line.startswith("To fit the data, ")]
        return dict(line.removeprefix("To fit the data, ")[:-1].split(" is ") for line in lines)

    return fit


@pytest.mark.parametrize(
    ("sound", "expected"),
    [
        ((44100, 1000, 1.0), ["16000", "256", "1024", "10.0"]),
        ((8000, 1000, 1.0), ["8000", "128", "512", "10.0"]),
        ((192_000, 40_000, 0.05), ["96000", "384", "2048", "2.5"]),
    ],
    ids=["speech", "telephone", "bats"],
)
def test_rates_follow_the_bandwidth_and_the_event_lengths(scales, sound, expected):
    found = scales(*sound)
    keys = "features.sample_rate", "features.hop", "features.fft", "window"
    assert [found[key] for key in keys] == expected


def test_a_call_is_heard_above_a_louder_background(scales):
    assert scales(192_000, 40_000, 0.05, seconds=2, rumble=0.65)["features.sample_rate"] == "96000"


@pytest.mark.parametrize(("seconds", "window"), [(2.5, "2.5"), (0.4, "0.51")])
def test_a_window_is_not_mostly_padding(scales, seconds, window):
    assert scales(16000, 1000, 0.2, seconds=seconds)["window"] == window


@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_the_noise_beside_a_steady_sound_does_not_raise_the_rate(cli, tmp_path, suffix):
    time = np.arange(5 * 48000) / 48000
    for label, pitch in ("hum", 400), ("whine", 1500):
        (tmp_path / label).mkdir()
        for index in range(6):
            noise = np.random.default_rng([pitch, index]).normal(0, 0.003, len(time))
            tone = 0.3 * np.sin(2 * np.pi * (pitch + 30 * index) * time)
            soundfile.write(tmp_path / label / f"{index}.{suffix}", tone + noise, 48000)
    (tmp_path / "data.yaml").write_text("weak: {audio: ., labels: folders}")
    result = cli("check", "compact", "--data", tmp_path / "data.yaml")
    assert "features.sample_rate is 16000" in result.stderr
    assert "features stop" not in result.output


def test_what_the_user_sets_stays_and_the_rest_fits_it(scales):
    found = scales(44100, 1000, 1.0, "features.sample_rate=32000", "window=3")
    assert set(found) == {"features.hop", "features.fft", "segmenter.window", "segmenter.trim"}
    assert found["features.hop"] == "512"
