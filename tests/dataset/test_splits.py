import csv
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from sedkit import Event, InputError, Labels
from sedkit.data import Recording, load_dataset
from sedkit.data.splitting import split

SIDES = "strong", "validation", "test"
SHARES = dict(zip(SIDES, (0.7, 0.15, 0.15), strict=True))


def names(dataset):
    return {side: [r.name for r in dataset.subsets[side]] for side in SIDES}


def classes_in(recordings):
    return {label for recording in recordings for label in recording.labels.present}


def test_a_split_is_by_recording_reproducible_and_saved(studio):
    studio.clips("audio", 37)
    studio.clips("audio/rare", 3, ["Owl"])
    dataset = load_dataset(studio.data("strong: audio"))
    assert [len(found) for found in names(dataset).values()] == pytest.approx([28, 6, 6], abs=2)
    assert all(classes_in(dataset.subsets[side]) == {"Cat", "Dog", "Owl"} for side in SIDES)
    assert names(load_dataset(studio.data("strong: audio"))) == names(dataset)
    assert names(load_dataset(studio.data("strong: audio\nsplit: {seed: 1}"))) != names(dataset)

    dataset.save_split(saved := studio.folder / "split.tsv")
    rows = list(csv.DictReader(saved.read_text().splitlines(), delimiter="\t"))
    assert [row["name"] for row in rows if row["subset"] == "test"] == names(dataset)["test"]


def test_a_given_validation_set_gets_a_test_set_only_on_request(studio):
    studio.clips("audio", 20)
    studio.clips("held", 2)
    text = "strong: audio\nvalidation: held\n"
    assert not load_dataset(studio.data(text)).test
    assert len(load_dataset(studio.data(text + "split: {test: 0.2}")).test) == 4


def test_a_group_stays_on_one_side_also_in_the_weak_data(studio):
    strong, weak = ["filename,onset,offset,label,Site"], ["filename,labels,site"]
    for site in "abcde":
        for take in range(3):
            strong.append(f"{studio.record(f'audio/{site}{take}.wav').name},0,1,Dog,{site}")
        weak.append(f"{studio.record(f'audio/{site}.wav').name},Dog,{site}")
    studio.write("strong.csv", "\n".join(strong))
    studio.write("weak.csv", "\n".join(weak))
    text = "strong: {audio: audio, labels: strong.csv}\nweak: {audio: audio, labels: weak.csv}\n"
    dataset = load_dataset(studio.data(text + "split: {group: site}"))
    sites = {side: {name[0] for name in found} for side, found in names(dataset).items()}
    assert sorted(map(len, sites.values())) == [1, 1, 3]
    assert {recording.name[0] for recording in dataset.weak} == sites["strong"]
    assert "no label table has a column plot" in studio.errors(text + "split: {group: plot}")[0]


def test_copies_stay_on_one_side(studio):
    studio.clips("audio/first", 12)
    shutil.copytree(studio.folder / "audio/first", studio.folder / "audio/second")
    sides = names(load_dataset(studio.data("strong: audio"))).values()
    for one, other in combinations(sides, 2):
        assert {Path(name).name for name in one}.isdisjoint(Path(name).name for name in other)


def test_one_clip_cannot_be_split(studio):
    studio.clips("audio", 1)
    assert "too little to split" in studio.errors("strong: audio")[0]


@given(
    st.lists(st.floats(0, 1190), min_size=1, max_size=40),
    st.sampled_from([None, ((0.0, 400.0), (600.0, 1200.0))]),
    st.integers(0, 9),
)
def test_blocks_of_time_are_apart_and_keep_their_events_in_place(onsets, spans, seed):
    events = tuple(Event(t, t + 1, "Dog") for t in sorted(onsets) if not 399 < t < 600)
    whole = Recording("a.wav", Path("a.wav"), 0.0, 1200.0, Labels(events, spans=spans))
    sides = split([[whole]], SHARES, seed, blocks=True)
    assert all(sides.values())
    pieces = sorted((r.start, r.start + r.duration) for side in sides.values() for r in side)
    assert all(a[1] + 4.9 < b[0] for a, b in combinations(pieces, 2))
    assert all(any(a <= start and end <= b + 1e-6 for a, b in whole.spans) for start, end in pieces)
    found = [r.start + e.onset for side in sides.values() for r in side for e in r.labels.events]
    assert sorted(found) == pytest.approx([event.onset for event in events], abs=1e-3)


def test_a_recording_that_dwarfs_the_rest_is_trained_on():
    def recording(index, seconds):
        return Recording(f"{index}.wav", Path(), 0.0, seconds, Labels((Event(0, 1, "Dog"),)))

    groups = [[recording(index, 3600 if index == 5 else 2)] for index in range(12)]
    for seed in range(20):
        assert groups[5][0] in split(groups, SHARES, seed, blocks=False)["strong"]


@pytest.mark.parametrize("copy", ["b.wav", "b.flac", "b.mp3", "b.m4a", "b.ogg"])
@pytest.mark.parametrize("silent_middle", [False, True])
def test_held_out_audio_is_known_under_another_name_format_rate_and_level(
    studio, copy, silent_middle
):
    studio.clips("train", 2)
    sound = studio.samples("a", 5, [(0.2, 0.7, "Dog")], rate=16000)
    sound[12000:48000] *= not silent_middle
    studio.save("held/a.wav", sound, 16000)
    studio.write("held/a.txt", "0.2\t0.7\tDog\n")
    studio.save(f"more/{copy}", 0.5 * soxr.resample(sound, 16000, 44100), 44100)

    report = studio.check("strong: train\nvalidation: held\nunlabeled: more")
    assert "unlabeled" not in report["subsets"]
    assert any("share audio" in note and copy in note for note in report["notes"])
    studio.write("more/b.txt", "0.2\t0.7\tDog\n")
    (error,) = studio.errors("strong: [train, more]\nvalidation: held")
    assert f"{copy} (strong) is the same audio as" in error


def test_audio_that_is_only_similar_is_no_leak(studio):
    for side, onset in ("train", 3.0), ("held", 4.0):
        event = (onset, onset + 0.5, "Dog")
        studio.save(f"{side}/same_background.wav", studio.samples("room", 5, [event]))
        studio.record(f"{side}/same_tone.wav", 5, [(0, 5, "Cat")])
        studio.save(f"{side}/silence.wav", np.zeros(40000))
        for name in "same_background", "same_tone", "silence":
            studio.write(f"{side}/{name}.txt", "0\t1\tDog\n")
    assert studio.check("strong: train\nvalidation: held")["errors"] == []


def test_one_folder_for_two_subsets_is_a_leak(studio):
    studio.clips("train", 2)
    studio.clips("held", 2)
    errors = studio.errors("strong: train\nvalidation: held\ntest: held")
    assert [("(test) is the same audio as" in error) for error in errors] == [True, True]


def stretches(dataset, *sides):
    return {
        (r.path.name, round(r.start, 3), round(r.start + r.duration, 3))
        for side in sides
        for r in dataset.subsets[side]
    }


@pytest.mark.parametrize("folder", ["audio", "moved"])
def test_an_inherited_split_keeps_recordings_on_their_sides(studio, folder):
    studio.clips("audio", 20)
    data, saved = studio.data("strong: audio"), studio.folder / "split.tsv"
    (old := load_dataset(data)).save_split(saved)
    (studio.folder / "audio").rename(studio.folder / folder)
    data = studio.data(f"strong: {folder}")
    studio.clips(f"{folder}/more", 20)  # The same file names, with other sound.
    assert set(names(load_dataset(data))["test"]) & set(names(old)["strong"])
    new = names(load_dataset(data, split=saved))
    assert all(set(names(old)[side]) < set(new[side]) for side in SIDES)

    studio.clips("other", 2)
    with pytest.raises(InputError, match="is training audio of the run given as --init") as caught:
        load_dataset(studio.data(f"strong: other\nvalidation: {folder}"), split=saved)
    assert len(caught.value.problems) == len(old.strong)


def test_an_inherited_split_keeps_blocks_as_more_is_labelled(studio):
    events = [(time, time + 1, "Dog") for time in range(3, 400, 7)]
    studio.labelled("audio/a.wav", 400.0004, events[:30])
    studio.labelled("audio/b.wav", 60.0004, events[:8])
    data = studio.data("strong: {audio: audio, spans: {a.wav: until_last_label}}")
    (old := load_dataset(data)).save_split(saved := studio.folder / "split.tsv")
    assert load_dataset(data, split=saved).fingerprint == old.fingerprint

    studio.labelled("audio/a.wav", 400.0004, events)
    new = load_dataset(data, split=saved)
    for side in SIDES:
        others = stretches(new, *set(SIDES) - {side})
        for name, start, end in stretches(old, side):
            assert any(n == name and a <= start and end <= b for n, a, b in stretches(new, side))
            assert not any(n == name and a < end and start < b for n, a, b in others)
    assert max(end for *_, end in stretches(new, *SIDES)) == events[-1][1]


@pytest.mark.parametrize("level", [0.0, 1 / 32768, 0.004], ids=["zeros", "one step", "offset"])
def test_silent_clips_on_two_sides_are_no_leak(studio, level):
    for folder in "train", "held":
        studio.clips(folder, 2)
        studio.save(f"{folder}/mute.wav", np.full(441_000, level), 44_100)
        studio.write(f"{folder}/mute.txt", "")
    assert len(load_dataset(studio.data("strong: train\nvalidation: held")).validation) == 3


@pytest.mark.parametrize(
    ("band", "rate", "copy_rate"),
    [((3000, 7000), 16_000, 44_100), ((30e3, 60e3), 250_000, 192_000)],
)
def test_a_copy_is_found_though_it_has_no_low_sound(studio, band, rate, copy_rate):
    def call(name):
        spectrum = np.fft.rfft(studio.samples(name, 3, rate=rate))
        hertz = np.fft.rfftfreq(3 * rate, 1 / rate)
        return np.hanning(3 * rate) * np.fft.irfft(spectrum * (band[0] < hertz) * (hertz < band[1]))

    studio.save("held/a.wav", call("a"), rate)
    studio.save("train/copy.flac", 0.7 * soxr.resample(call("a"), rate, copy_rate), copy_rate)
    studio.save("train/other.wav", call("b"), rate)
    for name in "held/a", "train/copy", "train/other":
        studio.write(f"{name}.txt", "1\t2\tDog\n")
    (error,) = studio.errors("strong: train\nvalidation: held")
    assert "copy.flac (strong) is the same audio as" in error


def test_what_was_learnt_is_handed_on_by_a_run_on_other_audio(studio):
    studio.clips("first", 20)
    studio.clips("second", 20)
    saved = [studio.folder / f"{run}.tsv" for run in range(3)]
    (old := load_dataset(studio.data("strong: first"))).save_split(saved[0])
    for run in 1, 2:
        load_dataset(studio.data("strong: second"), split=saved[run - 1]).save_split(saved[run])
    studio.clips("first/more", 20)
    new = load_dataset(studio.data("strong: first"), split=saved[2])
    assert set(names(old)["strong"]) < set(names(new)["strong"])


def test_a_class_that_is_never_absent_cannot_be_learnt_from_tags(studio):
    for index in range(12):
        studio.record(f"clips/Owl/{index}.wav")
    text = "weak: {audio: clips, labels: folders}"
    (error,) = studio.errors(text)
    assert "every training recording is tagged Owl" in error
    for index in range(12):
        studio.record(f"clips/wind/{index}.wav")
    assert studio.check(f"{text}\nignore: [wind]")["errors"] == []
