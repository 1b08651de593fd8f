"""`sedkit evaluate` on files as users have them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sedkit import InputError, Labels, Scores, evaluate
from sedkit.data.suffixes import AUDIO
from sedkit.metrics import clips_path, read_score_table, score_writer

HEADER = "filename\tonset\toffset\tevent_label\n"
REFERENCE = HEADER + "a.wav\t1\t2\tDog\nb.wav\t0\t1\tDog\nquiet.wav\n"
SCORES = "onset\toffset\tDog\tCat\n0\t1\t{}\t0.1\n1\t2\t{}\t0.2\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("reference.tsv", REFERENCE)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def write_scores():
    for name, values in {"a": (0.3, 0.9), "b": (0.8, 0.3), "quiet": (0.1, 0.2)}.items():
        write(f"scores/{name}.tsv", SCORES.format(*values))
    return "scores"


@pytest.fixture
def score(cli):
    return lambda *args: json.loads(cli("evaluate", *args, "--json").stdout)


@pytest.fixture
def refusal(cli):
    return lambda *args: cli("evaluate", *args, status=2).stderr


def test_a_clip_without_predictions_is_missed_and_a_quiet_clip_counts(score):
    output = write("out.tsv", HEADER + "a.wav\t1\t2\tDog\nquiet.wav\t1\t2\tDog\n")
    seconds = write("seconds.csv", "filename,duration\na.wav,600\nb.wav,600\nquiet.wav,600\nz,1\n")
    result = score("reference.tsv", output, "--durations", seconds)
    assert (result["clips"], result["event_f1"], result["false_alarms_per_hour"]) == (3, 0.5, 2)
    assert "psds1" not in result


@pytest.mark.parametrize("text", ["", "\n", HEADER, HEADER + "a.wav\n", "onset\toffset\tlabel\n"])
def test_empty_predictions_score_zero(score, text):
    result = score("reference.tsv", write("out.tsv", text))
    assert (result["event_f1"], result["segment_f1"], result["event_error_rate"]) == (0, 0, 1)


def test_a_reference_without_events_still_counts_false_alarms(cli, score):
    quiet = write("quiet.tsv", HEADER + "a.wav\n")
    output = write("out.tsv", HEADER + "a.wav\t1\t2\t[bold]\n")
    assert "[bold] (false alarms: 1)" in cli("evaluate", quiet, output, "--cross-check").stdout
    assert score(quiet, quiet)["unavailable"]["event_f1"] == "the reference has no events"


def test_the_tables_show_what_was_scored(cli):
    lines = cli("evaluate", "reference.tsv", write_scores(), "--cross-check").stdout.splitlines()
    words = [line.split() for line in lines]
    assert "3 clips" in lines[0]
    assert ["event", "F1", "100.0"] in words
    assert ["PSDS1", "1.000"] in words
    assert ["event", "F1", "1.000000", "1.000000"] in words
    assert any(row[:3] == ["Dog", "2", "100.0"] for row in words)


def test_criteria_are_options(score, refusal):
    files = "reference.tsv", write("out.tsv", HEADER + "a\t1.4\t2\tDog\nb\t0\t1.6\tDog\n")
    assert score(*files)["event_f1"] == 0
    assert score(*files, "--collar", 0.4)["event_f1"] == 0.5
    assert score(*files, "--collar", 0.4, "--offset-rate", 0.6)["event_f1"] == 1
    assert score(*files, "--segment", 2)["segment_f1"] == 1
    assert score(*files, "--gtc", 0.7)["intersection_f1"] == pytest.approx(2 / 3)
    assert score(*files, "--dtc", 0.7)["intersection_f1"] == 0.5
    assert score("reference.tsv", write_scores(), "--threshold", 0.8)["event_recall"] == 0.5
    assert "collar: should be greater" in refusal(*files, "--collar", -1)


def test_every_bad_row_is_named_at_once(refusal):
    rows = "a.wav\t1\t2\tdog\nc.wav\t1\t2\tDog\nb.wav\t3\t2\tDog\nb.wav\t1\t1e9\tDog\n"
    message = refusal("reference.tsv", write("out.tsv", HEADER + rows))
    assert "out.tsv:2: the class 'dog' is spelled 'Dog' in reference.tsv:2" in message
    assert "out.tsv:3: the reference has no recording c.wav" in message
    assert "out.tsv:4: the offset 2 is before the onset 3" in message
    assert "out.tsv:5: the offset 1e+09 is past" in message


def test_bad_durations_are_named(refusal):
    seconds = write("seconds.tsv", "filename\tduration\na.wav\t0\nb.wav\t2\nb.wav\t3\n")
    message = refusal("reference.tsv", "reference.tsv", "--durations", seconds)
    for part in "seconds.tsv:2:", "seconds.tsv:4:", "no duration for quiet.wav":
        assert part in message


def test_bad_score_tables_are_named(refusal):
    write_scores()
    write("scores/a.tsv", SCORES.format(0.1, "nan"))
    write("scores/b.tsv", SCORES.format(0.1, 0.2) + "3\t4\t0\t0\n")
    write("scores/z.tsv", SCORES.format(0.1, 0.2).replace("Cat", "Cow"))
    message = refusal("reference.tsv", "scores")
    assert "a.tsv:3: 'nan' is not a number" in message
    assert "b.tsv:4: a frame from 3 to 4 s" in message
    assert "has Cat, Cow" in message
    assert "no recording z" in message


def test_wrong_kinds_of_input_are_refused(refusal):
    Path("nothing").mkdir()
    assert "no label files" in refusal("reference.tsv", "nothing")
    assert "absent.tsv" in refusal("reference.tsv", "absent.tsv")
    assert "give the labels first" in refusal(write_scores(), "reference.tsv")
    assert "only lists files" in refusal("reference.tsv", write("list.tsv", "filename\na.wav\n"))
    assert "labels no recording" in refusal(write("none.tsv", HEADER), "reference.tsv")


def test_bad_events_in_memory_are_refused():
    for times in (2, 1), (-1, 1), (0, float("nan")):
        with pytest.raises(InputError, match="a: Dog runs from"):
            evaluate({"a": [(1, 2, "Dog")]}, {"a": [(*times, "Dog")]})


@pytest.mark.parametrize(
    ("events", "remedy"),
    [
        ([(1, 2, 1)], "the class 1 is not text; give its name"),
        (Labels(tags=frozenset({1})), "the class 1 is not text"),
        ([(1, 2)], "expected events; give a list of"),
        ((1, 2, "Dog"), "expected events; give a list of"),
    ],
)
def test_events_in_memory_need_a_class_name(events, remedy):
    with pytest.raises(InputError) as caught:
        evaluate({"a": events}, {"a": events})
    for role, problem in zip(("reference", "predictions"), caught.value.problems, strict=True):
        assert problem.startswith(f"{role}['a']: {remedy}")


def test_score_tables_may_be_larger_than_label_tables(score, monkeypatch):
    with score_writer(Path("scores/a.tsv"), ["Dog"]) as add:
        frames = (np.arange(20_000) // 100 == 1)[:, None] * 0.9
        add(Scores(frames, np.arange(20_001) / 100, ("Dog",), np.ones(1)))
    for limit in "text.MAX_BYTES", "reading.MAX_LINES", "reading.MAX_CELLS":
        monkeypatch.setattr(f"sedkit.data.tables.{limit}", 10_000)
    assert score(write("one.tsv", HEADER + "a.wav\t1\t2\tDog\n"), "scores")["event_f1"] == 1


def test_columns_of_scores_may_be_in_any_order(score):
    write_scores()
    write("scores/b.tsv", "\tCat\tDog\tonset\toffset\n0\t0.1\t0.8\t0\t1\n1\t0.1\t0.3\t1\t2\n")
    assert score("reference.tsv", "scores")["event_f1_micro"] == 1


def test_the_cells_say_whether_a_column_is_a_class_or_the_labels(score):
    mine = write("mine.txt", "1\t2\tsound\n")
    curves = write("curves.tsv", SCORES.format(0.1, 0.9).replace("Dog", "sound"))
    events = write("events.tsv", "onset\toffset\tsound\tscore\n1\t2\tsound\t0.9\n")
    assert score(mine, curves)["psds1"] == score(mine, events)["event_f1"] == 1


def test_a_folder_of_label_files_keeps_equal_names_apart(score, refusal):
    write("out/north/x.txt", "1\t2\tDog\n")
    write("out/south/x.txt", "")
    nested = write("nested.tsv", HEADER + "/data/north/x.wav\t1\t2\tDog\n/data/south/x.wav\n")
    assert score(nested, "out")["event_f1"] == score("out", nested)["event_f1"] == 1
    assert "may be" in refusal(nested, write("flat.tsv", HEADER + "x.wav\t1\t2\tDog\n"))
    assert "both mean" in refusal("flat.tsv", "out")
    assert "no recording" in refusal("out", write("west.tsv", HEADER + "west/x.wav\t1\t2\tDog\n"))


def test_two_files_about_one_recording_need_no_common_name(score):
    mine = write("mine.txt", "1\t2\tDog\n")
    assert score(mine, write("theirs.txt", "1.1\t2\tDog\n"))["event_f1"] == 1
    assert score(mine, write("curves.tsv", SCORES.format(0.1, 0.9)))["psds1"] == 1


def test_tags_on_either_side(cli, score):
    tags = write("tags.tsv", "filename\tevent_labels\na.wav\tDog\nb.wav\tDog\nquiet.wav\tDog\n")
    for files in (tags, "reference.tsv"), ("reference.tsv", tags):
        result = score(*files)
        assert (result["tagging_f1"], result["event_f1"]) == (0.8, None)
        assert "tags, but no times" in cli("evaluate", *files).stdout


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("step", [2, 4], ids=["overlapping", "end to end"])
def test_raw_windows_survive_a_round_trip(refusal, dtype, step):
    random, classes, path = np.random.default_rng(0), ("=Dog", "a, b"), Path("raw/a.tsv")
    windows = [
        Scores(values[1:], 0.064 * (step * n + np.arange(5)), classes, values[0])
        for n, values in enumerate(random.random((3, 5, 2)).astype(dtype))
    ]
    with score_writer(path, classes, raw=True) as add:
        for window in windows:
            add(window)
    for written, read in zip(windows, read_score_table(path), strict=True):
        assert read.classes == classes
        assert read.edges == pytest.approx(written.edges)
        assert (read.frames.astype(dtype) == written.frames).all()
        assert (read.clip.astype(dtype) == written.clip).all()
    assert "raw windows" in refusal(write("a.txt", "0\t1\tDog\n"), "raw")

    with score_writer(path, classes) as add:
        add(windows[0])
    assert not clips_path(path).exists()
    assert read_score_table(path)[0].clip == pytest.approx(windows[0].frames.max(axis=0))


@pytest.mark.slow
def test_an_event_table_loads_no_heavy_library():
    code = "import sedkit, sys; sedkit.evaluate(*['reference.tsv'] * 2); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {"numpy", "numba", "scipy", "torch"} & set(loaded.split()) == {"numpy"}


def test_score_tables_find_recordings_of_every_kind_that_detect_reads(score):
    for index in range(len(AUDIO)):
        write(f"scores/{index}.tsv", SCORES.format(0.1, 0.9))
    rows = [f"{index}{suffix}\t1\t2\tDog\n" for index, suffix in enumerate(sorted(AUDIO))]
    assert score(write("all.tsv", HEADER + "".join(rows)), "scores")["event_f1"] == 1


@pytest.mark.parametrize(
    "spans",
    [
        "filename\tonset\toffset\nnight.wav\t0\t600\nquiet.wav\nother.wav\t0\t1\n",
        "File;Start;End\nnight;300,5;600\nnight;0;400\nquiet;;\n",
        "night.wav\t0\t600\nquiet.wav\n",
        None,
    ],
)
def test_detections_outside_the_labelled_spans_are_not_judged(score, spans):
    marked = HEADER + "".join(f"night.wav\t{end - 1}\t{end}\tOwl\n" for end in (100, 600))
    found = "night.wav\t50\t51\tOwl\nnight.wav\t900\t901\tOwl\nquiet.wav\t1\t2\tOwl\n"
    files = write("marked.tsv", marked + "quiet.wav\n"), write("out.tsv", marked + found)
    files += "--durations", write("seconds.csv", "filename,duration\nnight,3600\nquiet,60\n")
    assert score(*files)["per_class"]["Owl"]["false_alarms"] == 3
    result = score(*files, "--spans", write("spans.txt", spans) if spans else "until_last_label")
    assert (result["clips"], result["event_f1"], result["false_alarms_per_hour"]) == (1, 0.8, 6)


def test_the_spans_of_one_recording_may_be_audacity_regions(score):
    files = write("marked.txt", "1\t2\tOwl\n"), write("found.txt", "1\t2\tOwl\n7\t8\tOwl\n")
    assert score(*files, "--spans", write("heard.txt", "0\t5\t\n"))["event_f1"] == 1


@pytest.mark.parametrize(
    ("reference", "spans", "message"),
    [
        (REFERENCE, "a.wav\t0\t5\nbb.wav\t0\t5\nquiet.wav\n", "no span for b.wav"),
        (REFERENCE, "a.wav\t5\t0\n", "spans.txt:1: the offset"),
        (REFERENCE, "filename\na.wav\n", "has no times"),
        (REFERENCE, "filename,onset,offset\na\nb\nquiet\n", "no recording has a labelled span"),
        ("filename\tevent_labels\na.wav\tDog\n", "a.wav\t0\t5\n", "a.wav has tags"),
    ],
)
def test_spans_that_do_not_fit_are_refused(refusal, reference, spans, message):
    labels = write("labels.tsv", reference)
    assert message in refusal(labels, labels, "--spans", write("spans.txt", spans))
