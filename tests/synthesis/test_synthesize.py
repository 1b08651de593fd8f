import re
import shutil
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from sedkit.data import load_dataset
from sedkit.data.labels import read_labels
from sedkit.data.synthesis import writing
from sedkit.data.tables import read_table

RATE = 16_000
SUBSETS = "strong", "validation", "test"


def tone(pitch, *seconds, rate=RATE):
    """Silence and a tone by turns, starting with silence."""
    gate = np.concatenate([np.full(round(s * rate), n % 2) for n, s in enumerate(seconds)])
    return 0.3 * gate * np.sin(2 * np.pi * pitch * np.arange(len(gate)) / rate)


def save(path, samples, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate)


@pytest.fixture
def sounds(tmp_path):
    """`low` lasts 0.5 s. `high` is two beeps of 0.2 s, the second with a short break in it."""
    for n in range(4):
        save(tmp_path / f"sounds/low/{n}.wav", tone(300 + 20 * n, 0.7, 0.5, 1))
        beeps = tone(3000 + 50 * n, 0.1, 0.2, 0.4, 0.08, 0.04, 0.08, 0.3, rate=44_100)
        save(tmp_path / f"sounds/high, shrill/{n}.flac", np.c_[beeps, beeps], 44_100)
    return tmp_path / "sounds"


@pytest.fixture
def mixed(cli, sounds, tmp_path):
    def run(*options, out=tmp_path / "set"):
        cli("synthesize", sounds, "--out", out, "--clips", 20, "--duration", 4, *options)
        return out

    return run


def clips(out, subset="strong"):
    """Each clip's samples, events, and the number of events at each sample."""
    for name, labels in read_labels(out / f"{subset}.tsv").labels().items():
        samples, _ = soundfile.read(out / subset / name)
        active = np.zeros(len(samples), int)
        for event in labels.events:
            active[round(event.onset * RATE) : round(event.offset * RATE)] += 1
        yield samples, labels.events, active


def test_the_set_loads_as_it_is(mixed):
    dataset = load_dataset(mixed() / "data.yaml")
    assert dataset.classes == ("high, shrill", "low")
    assert [len(getattr(dataset, subset)) for subset in SUBSETS] == [14, 3, 3]
    assert {recording.duration for recording in dataset.test} == {4}


def test_labels_are_tight_and_the_snr_is_as_asked(mixed):
    for samples, events, active in clips(mixed("--snr", 20, 20, "--per-clip", 1, 1)):
        expected = [0.5] if events[0].label == "low" else [0.2, 0.2]
        assert [e.offset - e.onset for e in events] == pytest.approx(expected, abs=0.021)
        ratio = samples[active > 0].std() / samples[active == 0].std()
        assert 20 * np.log10(ratio) == pytest.approx(20, abs=0.5)


@pytest.mark.parametrize("polyphony", [1, 2])
def test_polyphony_is_bounded_and_a_class_never_overlaps_itself(mixed, sounds, polyphony):
    for n in range(3):
        save(sounds / f"mid/{n}.wav", tone(1000 + n, 0, 1))
    made = list(clips(mixed("--per-clip", 8, 8, "--polyphony", polyphony)))
    assert max(active.max() for *_, active in made) == polyphony
    for _, events, _ in made:
        low = [event for event in events if event.label == "low"]
        assert all(b.onset - a.offset > 0.149 for a, b in pairwise(low))


def test_loud_mixes_are_turned_down_and_not_clipped(mixed):
    for samples, *_ in clips(mixed("--snr", 60, 60)):
        assert np.mean(np.abs(samples) > 0.9999) < 0.002 < 0.9 < np.abs(samples).max()


def test_a_source_and_its_copies_stay_in_one_subset(mixed, sounds, tmp_path):
    for n in range(4):
        shutil.copy(sounds / f"low/{n}.wav", sounds / f"low/{n} copy.wav")
        save(tmp_path / f"rooms/{n}.wav", np.random.default_rng(n).normal(0, 0.1, RATE))
    out = mixed("--backgrounds", tmp_path / "rooms", "--clips", 60)
    rows = read_table(out / "sources.tsv", ["subset", "source"]).rows
    uses = {(source.replace(" copy", ""), subset) for subset, _, source in rows}
    assert len(uses) == len(dict(uses)) == 12


def test_a_lossy_copy_of_a_source_counts_once(mixed, sounds, tmp_path):
    for n in range(4):
        save(tmp_path / f"rooms/{n}.wav", np.random.default_rng(n).normal(0, 0.1, 2 * RATE))
        save(sounds / f"knock/{n}.wav", np.random.default_rng(9 + n).normal(0, 0.1, RATE // 2))
    for path in [*sounds.glob("knock/*.wav"), *tmp_path.glob("rooms/*.wav")]:
        save(path.with_suffix(".mp3"), 0.5 * soundfile.read(path)[0])
    out = mixed("--backgrounds", tmp_path / "rooms", "--clips", 60)
    rows = read_table(out / "sources.tsv", ["subset", "source"]).rows
    uses = {(source.rpartition(".")[0], subset) for subset, _, source in rows}
    assert len(uses) == len(dict(uses)) == 16


def test_a_lone_background_is_divided_in_time(mixed, tmp_path):
    parts = {"strong": (5000, 14), "validation": (6000, 3), "test": (7000, 3)}
    room = np.concatenate([tone(pitch, 0, seconds) for pitch, seconds in parts.values()])
    save(tmp_path / "rooms/room.wav", room)
    out = mixed("--backgrounds", tmp_path / "rooms", "--snr", -20, -20)
    for subset, (pitch, _) in parts.items():
        for samples, *_ in clips(out, subset):
            power = np.abs(np.fft.rfft(samples)) ** 2
            assert power[4 * (pitch - 200) : 4 * (pitch + 200)].sum() > 0.98 * power.sum()


def test_a_stray_click_is_no_event(mixed, sounds):
    for n in range(4):
        click = 0.3 * tone(2000, 0.2, 0.01, 0.5)
        save(sounds / f"low/{n}.wav", np.concatenate([click, tone(300 + n, 0, 0.5)]))
    assert low_lengths(mixed("--per-clip", 1, 1)) == {0.5}


def low_lengths(out):
    events = [e for _, found, _ in clips(out) for e in found]
    return {round(e.offset - e.onset, 1) for e in events if e.label == "low"}


def hiss(seed, seconds=3, rate=RATE):
    return np.random.default_rng(seed).normal(0, 1, seconds * rate)


@pytest.mark.parametrize(("options", "seconds"), [((), 0.5), (("--trim", 30), 3)])
def test_the_steady_noise_of_sources_is_silence_by_default(mixed, sounds, options, seconds):
    for n, level in enumerate([0.01, 0.015, 0.02, 0.03]):
        save(sounds / f"low/{n}.wav", tone(300 + 20 * n, 1, 0.5, 1.5) + level * hiss(n))
    assert low_lengths(mixed("--per-clip", 1, 1, *options)) == {seconds}


@pytest.mark.parametrize(
    "decibels",
    [(0, 0), (0, -20), (-20, 0), (-25, 0, -25), (0, *[-18] * 9)],
    ids=["steady", "dying", "swelling", "passing", "struck"],
)
def test_a_sustained_sound_keeps_its_quiet_parts(mixed, sounds, decibels):
    levels = np.interp(np.linspace(0, 1, 3 * RATE), np.linspace(0, 1, len(decibels)), decibels)
    for n in range(4):
        save(sounds / f"low/{n}.wav", 0.1 * 10 ** (levels / 20) * hiss(n))
    assert low_lengths(mixed("--per-clip", 1, 1)) == {3}


def test_a_lone_noisy_source_is_kept_whole_with_a_note(cli, sounds, tmp_path):
    save(sounds / "low/0.wav", tone(300, 1, 0.5, 1.5) + 0.02 * hiss(0))
    said = cli("synthesize", sounds, "--out", tmp_path / "set", "--clips", 20).stderr
    assert "low (1 of 4 files)" in said
    assert "lower --trim" in said


@pytest.mark.parametrize(("seconds", "noise"), [((0.5, 0.02, 0.48), 0.05), ((0, 1), 0.001)])
def test_a_class_above_the_sample_rate_is_refused(cli, mixed, sounds, tmp_path, seconds, noise):
    for n in range(3):
        call = tone(40_000 + 500 * n, *seconds, rate=192_000)
        save(sounds / f"bat/{n}.wav", call + noise * hiss(n, 1, 192_000), 192_000)
    said = cli("synthesize", sounds, "--out", tmp_path / "set", status=2).stderr
    rate = int(re.search(r"sound of bat lies above 8,000 Hz.* --sample-rate (\d+)", said)[1])
    assert 82_000 < rate < 100_000
    mixed("--sample-rate", rate)


def test_a_hiss_that_reaches_above_the_sample_rate_is_kept(mixed, sounds):
    for n in range(4):
        burst = np.pad(0.1 * hiss(n, 1, 96_000), 96_000)
        save(sounds / f"low/{n}.wav", burst, 96_000)
    assert low_lengths(mixed("--per-clip", 1, 1)) == {1}


def test_a_steady_sound_at_a_high_rate_is_kept(mixed, sounds):
    for n in range(4):
        hum = tone(300 + 20 * n, 0, 10, rate=192_000) + 0.01 * hiss(n, 10, 192_000)
        save(sounds / f"low/{n}.wav", hum, 192_000)
    assert low_lengths(mixed("--per-clip", 1, 1)) == {4}


def test_a_sound_longer_than_a_clip_is_cut(mixed):
    events = [e for _, found, _ in clips(mixed("--duration", 0.3)) for e in found]
    assert {(e.onset, e.offset) for e in events if e.label == "low"} == {(0, 0.3)}


def test_the_seed_decides_the_set(mixed, tmp_path):
    made = [mixed("--seed", seed, out=tmp_path / str(n)) for n, seed in enumerate([1, 1, 2])]
    first, same, other = ((out / "test/test_0.wav").read_bytes() for out in made)
    assert first == same != other


def test_an_existing_set_is_never_overwritten(cli, mixed, sounds):
    out = mixed()
    before = (out / "strong.tsv").read_bytes()
    assert "exists already" in cli("synthesize", sounds, "--out", out, status=2).stderr
    assert (out / "strong.tsv").read_bytes() == before


def test_a_full_disk_leaves_nothing(cli, sounds, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(writing, "write_table", fail)
    cli("synthesize", sounds, "--out", tmp_path / "set", "--clips", 20, status=2)
    assert list(tmp_path.iterdir()) == [sounds]


def test_every_problem_with_the_sources_is_listed(cli, sounds, tmp_path):
    save(sounds / "low/mute.wav", np.zeros(RATE))
    save(sounds / "stray.wav", tone(500, 0, 1))
    save(sounds / "lows/0.wav", tone(600, 0, 1))
    (sounds / "low/bad.wav").write_text("not audio")
    shutil.copy(sounds / "low/0.wav", sounds / "lows/1.wav")
    errors = cli("synthesize", sounds, "--out", tmp_path / "set", "--clips", 4, status=2).stderr
    causes = "silent", "in no class", "bad.wav", "one class;", "in one class", "apart", "--clips"
    assert [cause for cause in causes if cause not in errors] == []
    assert not (tmp_path / "set").exists()


def test_every_bad_option_is_listed(cli, sounds, tmp_path):
    options = "--snr", 9, 3, "--duration", "nan", "--validation", 0.5, "--test", 0.5
    result = cli("synthesize", sounds, "--out", tmp_path / "set", *options, status=2)
    assert result.stderr.count("error: --") == 3
