import librosa
import numpy as np
import pytest
import torch

from sedkit.nn import MelSpectrogram
from sedkit.plugin import Kind, choose, installed
from tests.training import tones

FEATURES = {"sample_rate": tones.RATE, "fft": 256, "hop": tones.HOP, "mels": 16}


def features(name="core.logmel", **options):
    return choose(Kind.FEATURE_EXTRACTOR, name, **FEATURES | options).build()


def augmented(name, batch, seed=0, **options):
    augmenter = choose(Kind.AUGMENTER, name, **options).build()
    return augmenter(batch, torch.Generator().manual_seed(seed))


def strongest_frequency(waveform):
    return torch.fft.rfft(waveform).abs().argmax().item() * tones.RATE / len(waveform)


def test_core_features_are_the_baselines_as_librosa_computes_them():
    waveform = np.random.default_rng(0).normal(0, 0.1, 441_000).astype("float32")
    spectrum = librosa.stft(
        waveform, n_fft=2048, hop_length=511, window="hamming", pad_mode="reflect"
    )
    mels = librosa.feature.melspectrogram(S=np.abs(spectrum), sr=44100, n_mels=64, norm=None)
    ours = features(sample_rate=44100, fft=2048, hop=511, mels=64)(torch.tensor(waveform)[None])
    assert ours.shape == (1, 864, 64)
    np.testing.assert_allclose(ours[0], librosa.amplitude_to_db(mels).T, atol=0.01)


@pytest.mark.parametrize("power", [False, True])
def test_mels_follow_what_a_subclass_changes(power):
    mels = MelSpectrogram(8000, 255, 100, 24, taper="hann", power=power, equal_area=True)
    mels.width = 13  # As one that goes on to cepstra does.
    mels.filters[:] = mels.filters.flip(1)
    waveforms = torch.randn(3, 120_001, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(mels(waveforms), mels.plain(waveforms), rtol=1e-3, atol=1e-5)
    mels.filters = torch.nn.Parameter(mels.filters)
    assert mels(waveforms).requires_grad
    assert mels.double()(waveforms.double()).dtype == torch.float64


@pytest.mark.parametrize("name", installed().names(Kind.FEATURE_EXTRACTOR))
def test_silence_and_empty_bands_give_finite_and_low_features(name):
    if "mels" not in installed().find(name)[2].options.model_fields:
        pytest.skip("no mel bands")
    extractor = features(name, fft=32, mels=64)
    extractor.fit([torch.zeros(2, 4000)])
    silence, sound = extractor(torch.zeros(1, 4000)), extractor(tones.batch().inputs)
    assert silence.isfinite().all()
    assert sound.isfinite().all()
    assert silence.max() < sound.max()


def test_bands_are_standardised_on_the_training_audio():
    extractor, waveforms = features(), tones.batch().inputs
    extractor.fit([waveforms])
    deviation, mean = torch.std_mean(extractor(waveforms), (0, 1))
    np.testing.assert_allclose(mean, 0, atol=1e-4)
    np.testing.assert_allclose(deviation, 1, atol=0.01)


@pytest.mark.parametrize("speed", [0.8, 0.93, 1.1, 1.25])
def test_time_stretch_changes_duration_and_keeps_pitch(speed):
    batch = tones.batch(["strong"], seconds=4)
    changed = augmented("irit.time_stretch", batch, speed=(speed, speed), probability=1)
    loud = (changed.inputs[0].abs() > 0.12).nonzero()[:, 0] / tones.RATE
    assert [loud[0], loud[-1]] == pytest.approx([2 / speed, 3 / speed], abs=0.03)
    assert strongest_frequency(changed.inputs[0]) == pytest.approx(1000, rel=0.005)
    # What a faster clip leaves empty is padding, not silence to be learnt.
    assert changed.frame_mask.mean() == pytest.approx(min(1, 1 / speed), abs=0.01)


@pytest.mark.parametrize("semitones", [-3, -1.4, 0.5, 3])
def test_pitch_shift_changes_pitch_and_keeps_timing(semitones):
    batch = tones.batch(["strong"], seconds=4)
    changed = augmented("irit.pitch_shift", batch, semitones=(semitones,) * 2, probability=1)
    loud = (changed.inputs[0].abs() > 0.12).nonzero()[:, 0] / tones.RATE
    assert [loud[0], loud[-1]] == pytest.approx([2, 3], abs=0.03)
    expected = 1000 * 2 ** (semitones / 12)
    assert strongest_frequency(changed.inputs[0]) == pytest.approx(expected, rel=0.012)


def test_noise_comes_at_the_stated_ratio():
    batch = tones.batch()
    noise = augmented("irit.noise", batch, probability=1).inputs - batch.inputs
    ratios = 10 * (batch.inputs.square().mean(1) / noise.square().mean(1)).log10()
    np.testing.assert_allclose(ratios, 10, atol=0.2)


def test_a_frequency_mask_hides_one_run_of_at_most_f_bands():
    batch = tones.batch(["strong"] * 200).replace(inputs=torch.randn(200, 5, 64))
    hidden = (augmented("ustc.frequency_mask", batch).inputs != batch.inputs).all(1).int()
    assert set(hidden.sum(1).tolist()) == set(range(13))
    assert hidden.diff().abs().sum(1).max() == 2


def test_a_tag_whose_event_is_moved_out_of_the_window_becomes_unknown():
    batch = tones.batch(["strong"])
    first_third = (torch.arange(batch.valid.shape[1]) // 3)[None]
    assert batch.retimed(first_third).tag_mask.tolist() == [[0, 1]]
