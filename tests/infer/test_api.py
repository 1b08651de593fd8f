from itertools import pairwise

import numpy as np
import pytest
import soundfile
import soxr
import torch
from hypothesis import given
from hypothesis import strategies as st

import sedkit
from sedkit.data import Recording
from sedkit.infer import Scorer
from tests.infer.tones import DURATION, EVENTS, FRAME, MODEL, bare, near, tones, write_tones


def test_events_cross_windows_whole_and_stop_at_the_end(tmp_path, capfd):
    events = sedkit.load(str(MODEL)).detect(write_tones(tmp_path / "a.wav"))
    assert bare(events) == near(EVENTS)
    assert events[-1].offset == DURATION
    assert all(0.6 < event.confidence <= 1 for event in events)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("rate", [16000, 44100, 96000])
@pytest.mark.parametrize(("channels", "suffix"), [(1, "wav"), (2, "flac")])
def test_rate_channels_and_container_do_not_matter(detector, tmp_path, rate, channels, suffix):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, np.tile(soxr.resample(tones(), 8000, rate)[:, None], channels), rate)
    events = detector.detect(path)
    assert bare(events) == near(detector.detect(tones(), 8000), FRAME)
    floats, integers = (soundfile.read(path, dtype=kind)[0] for kind in ("float64", "int16"))
    channels_first = torch.tensor(np.atleast_2d(floats.T), requires_grad=True)
    for samples in (floats, integers, channels_first):
        assert detector.detect(samples, sample_rate=rate) == events


@given(st.integers(1, 50_000) | st.integers(15_990, 16_900))
def test_windows_lie_on_one_grid_and_cover_any_length(detector, count):
    windows = list(detector.windows(np.full(count, 0.1) * np.sin(np.arange(count)), 8000))
    assert (windows[0].edges[0], windows[-1].edges[-1]) == (0, count / 8000)
    assert (len(windows) == 1) == (count <= 2.1 * 8000)
    for window in windows:
        assert len(window.edges) == len(window.frames) + 1
        assert (np.diff(window.edges) > 0).all()
        inner = window.edges[1:-1] / FRAME + 0.5
        np.testing.assert_allclose(inner, inner.round(), atol=1e-6)
    for window, following in pairwise(windows):
        assert window.edges[0] < following.edges[0] < window.edges[-1] < following.edges[-1]
        assert following.edges[-1] - following.edges[0] >= 2  # None is padded.


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_scores_do_not_depend_on_the_batch(random_model, tmp_path, precision):
    detector = sedkit.load(random_model, precision=precision)
    random = np.random.default_rng(0)
    recordings = []
    for index, seconds in enumerate([0.4, 1.0, 16.5, 1.05, 2.3]):
        path = tmp_path / f"{index}.wav"
        soundfile.write(path, random.normal(0, 0.1, round(seconds * 16000)), 16000)
        recordings.append(Recording(path.name, path, 0.0, seconds, sedkit.Labels()))
    network = detector.network.train()
    together = Scorer(network, detector.classes, 1.0, detector.scorer.hardware).score(recordings)
    assert all(layer.training for layer in network.modules())
    for recording in recordings:
        alone = detector.windows(recording.path)
        for ours, theirs in zip(together[recording.name], alone, strict=True):
            assert ours.frames.std() > 0
            for field in ("frames", "clip", "edges"):
                np.testing.assert_array_equal(getattr(ours, field), getattr(theirs, field))


@pytest.mark.parametrize(("rate", "block"), [(8000, 800), (44100, 4410), (11025, 37)])
def test_a_stream_gives_the_events_of_the_whole_within_its_delay(detector, rate, block):
    samples = np.tile(tones(rate=rate), 3)
    stream, buffer, events = detector.stream(rate), np.empty(block, np.float32), []
    for start in range(0, len(samples), block):
        piece = samples[start : start + block]
        buffer[: len(piece)] = piece  # Reused, as a sound card does.
        ended = stream.push(buffer[: len(piece)])
        assert all(start / rate < event.offset + stream.delay for event in ended)
        events += ended
    late = stream.finish()
    assert all(len(samples) / rate < event.offset + stream.delay for event in late)
    assert stream.delay < 3.6
    assert sorted(events + late) == detector.detect(samples, rate)
    with pytest.raises(sedkit.InputError, match="has finished"):
        stream.push(buffer)


def test_an_empty_stream_has_no_events(detector):
    assert detector.stream(8000).finish() == []


def noise(level, slope=0.0, seconds=20):
    spectrum = np.fft.rfft(np.random.default_rng(1).normal(size=8000 * seconds))
    samples = np.fft.irfft(spectrum / np.arange(400.0, 400 + len(spectrum)) ** slope)
    return level * samples / samples.std()


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(40_000),
        np.full(40_000, 0.1),
        noise(3e-3),
        noise(1e-3, slope=0.5),
        noise(1e-3, slope=1),
        noise(1e-4) + 2e-3 * np.sin(2 * np.pi * 50 * np.arange(160_000) / 8000),
        noise(0.7).round().astype(np.int16),
        np.concatenate([np.zeros(21_000), noise(1e-3)]),
        noise(1e-3)[:2000],
    ],
    ids=["zeros", "offset", "white", "pink", "brown", "hum", "dither", "late start", "short"],
)
def test_silence_and_steady_faint_noise_score_zero(detector, samples):
    assert not detector.scores(samples, 8000).frames.any()
    assert detector.detect(samples, 8000) == []


def test_a_quiet_recorders_steady_sound_is_detected_for_as_long_as_it_lasts(detector):
    events = detector.detect(0.01 * tones([(5, 17, "low")], 24), 8000)
    assert any(e.label == "low" and e.onset < 5.1 and e.offset > 16.9 for e in events)
    # Windows of bare noise, before and after it, still score zero.
    assert all(event.onset > 2.9 and event.offset < 19.1 for event in events)


def test_a_background_that_drifts_stays_silent(detector):
    assert detector.detect(noise(1e-4, seconds=60) * np.geomspace(1, 20, 480_000), 8000) == []


def test_quiet_events_and_loud_steady_sounds_are_detected(detector):
    events = [(0.3, 0.8, "low"), (1.7, 2.4, "high"), (3.0, 3.5, "low")]
    assert bare(detector.detect(0.002 * tones(events, 4), 8000)) == near(events)
    assert bare(detector.detect(noise(0.02), 8000)) == [(0, 20, "high"), (0, 20, "low")]


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.ones(100), None, "give sample_rate"),
        (np.ones(100), 16, "give it in Hz"),
        (np.ones(0), 8000, "no samples"),
        (np.full(100, np.nan), 8000, "not finite"),
        (np.ones(100, np.int64), 8000, "int64"),
        (np.ones((100, 100)), 8000, "time from channels"),
        (np.ones((1, 2, 100)), 8000, "time from channels"),
        ("absent.wav", None, "absent.wav"),
    ],
)
def test_bad_audio_is_explained(detector, samples, rate, message):
    with pytest.raises(sedkit.InputError, match=message):
        detector.detect(samples, rate)


def test_many_recordings_give_what_each_would_alone(detector, tmp_path):
    recordings = [write_tones(tmp_path / "a.wav"), tones([(0.5, 1.0, "high")], 2), tones([], 1)]
    found = list(detector.detect_each(iter(recordings), 8000))
    assert list(map(bare, found)) == [near(EVENTS), near([(0.5, 1.0, "high")]), []]
    assert found == [detector.detect(recording, 8000) for recording in recordings]
    for one in "a.wav", np.zeros((8000, 2)):
        with pytest.raises(sedkit.InputError, match="takes a list"):
            detector.detect_each(one, 8000)
