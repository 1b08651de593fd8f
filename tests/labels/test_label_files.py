import gc
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sedkit.data.labels import read_labels, scan_labels, similar_names
from sedkit.data.tables import format_rows
from sedkit.errors import InputError
from sedkit.events import Event, Labels

DOG, CAT = Event(0.5, 1.25, "Dog"), Event(2.0, 3.0, "Cat, purring")
VIEWS = "Waveform 1\t{}\t0", "Spectrogram 1\t{}\t900"
RAVEN = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tHigh Freq (Hz)\t"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")

    def save(content, name="rec.txt"):
        path = folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return save


@pytest.mark.parametrize(
    ("table", "kind", "clips"),
    [
        ("train/weak", "tags", 1578),
        ("train/unlabel_in_domain", "files", 14412),
        ("train/synthetic", "events", 2045),
        ("validation/validation", "events", 1168),
        ("eval/public", "events", 692),
    ],
)
def test_desed_tables_load_whole(shared, table, kind, clips):
    found = read_labels(shared / f"reference/desed_2019_metadata/{table}.tsv")
    assert (found.kind, len(found.labels())) == (kind, clips)


@pytest.mark.parametrize(
    ("name", "count", "recording", "first"),
    [
        ("audacity.txt", 144, "audacity", (8.685, 11.791, "Background music")),
        ("raven.selections.txt", 1, "raven", (1.897648, 4.110571, "CSWA")),
        ("scaper.jams", 1, "scaper", (0.0076001, 1.021523, "label")),
        ("audioset_strong.tsv", 171, "06rCpqwkcDw_10000", (0, 1.195, "/m/01d3sd")),
        (
            "label_studio.json",
            3,
            "25-10-19_1103-costarica-hermosa-5.alog.wav",
            (397.511458, 617.932503, "first_crack"),
        ),
    ],
)
def test_real_exports_read_to_their_events(shared, name, count, recording, first):
    labels = read_labels(shared / "annotations" / name).labels()
    assert sum(len(found.events) for found in labels.values()) == count
    assert labels[recording].events[0][:3] == pytest.approx(first, abs=1e-6)


def test_a_real_empty_raven_table_is_a_recording_without_events(shared):
    found = read_labels(shared / "annotations/raven_empty.selections.txt")
    assert found.labels() == {"raven_empty": Labels(events=())}


@pytest.mark.parametrize(
    "text",
    [
        "filename\tonset\toffset\tevent_label\na.wav\t0.5\t1.25\tDog\nb.wav\n",
        "a.wav\t0.5\t1.25\tDog\nb.wav\t\t\t\n",
        "My labels\n\n# day 1, site 2\nDog,0.5,1.25,a.wav\n,,,b.wav\n",
        ",event_label,onset,offset,filename\n0,Dog,0.5,1.25,a.wav\n1,,,,b.wav\n",
        "```csv\nfilename,offset,onset,event_label,\na.wav,1.25,0.5,Dog\nb.wav\n```\n",
        "filename,offset,onset,event_label,\na.wav,1.25,0.5,Dog,0\nb.wav,,,,1\n",
        "0,a.wav,0.5,1.25,Dog\n1,b.wav,,,\n",
        "Labels\n\nFile Name;Start (s);End (s);Class;Remarks\na.wav;0,5;1,25; Dog ;ok\nb.wav\n;;;",
        "file,start,duration,label\na.wav,0.5,0.75,Dog\nb.wav,,,\n",
        json.dumps(
            [
                {"filename": "a.wav", "onset": 0.5, "offset": 1.25, "event_label": "Dog"},
                {"filename": "b.wav", "onset": None, "offset": None, "event_label": None},
            ]
        ),
    ],
)
def test_event_tables(saved, text):
    assert read_labels(saved(text)).labels() == {"a.wav": Labels((DOG,)), "b.wav": Labels(())}


@pytest.mark.parametrize(
    "text",
    [
        "filename\tevent_labels\na.wav\tDog,Cat\nb.wav\t\n",
        'tags,file\n"Cat, Dog",a.wav\n,b.wav\n',
        "a.wav\tDog,Cat\nb.wav\n",
        "filename,label\na.wav,Dog\nb.wav\na.wav,Cat\n",
    ],
)
def test_tag_tables(saved, text):
    expected = {"a.wav": Labels(tags={"Cat", "Dog"}), "b.wav": Labels(tags=frozenset())}
    assert read_labels(saved(text)).labels() == expected


@pytest.mark.parametrize(("header", "name"), [("filename\n", "b, c.wav"), ("", "b.wav")])
def test_a_list_of_files_says_nothing_of_their_content(saved, header, name):
    found = read_labels(saved(f"{header}a.wav\n{name}\n"))
    assert found.labels() == {"a.wav": Labels(), name: Labels()}


def test_a_tag_named_like_a_column_is_no_header(saved):
    found = read_labels(saved("a.wav\tDog\nb.wav\tsound\n"))
    assert found.labels() == {"a.wav": Labels(tags={"Dog"}), "b.wav": Labels(tags={"sound"})}


def test_other_columns_are_kept(saved):
    text = "file,onset,offset,label,Confidence,Site ID\na.wav,0,1,Dog,0.75,north\n"
    (row,) = read_labels(saved(text)).rows
    assert (row.confidence, row.extra) == (0.75, {"siteid": "north"})


def test_every_bad_row_is_reported_and_the_good_ones_are_kept(saved):
    bad = ["a,2,1,Dog", "a,-1,1,Dog", "a,x,1,Dog", "a,0,1,", ",0,1,Dog", "a,,,Dog", "a,0,1,Dog,b"]
    path = saved("\n".join(["filename,onset,offset,event_label", *bad, "a,0.5,1.25,Dog"]))
    found = scan_labels(path)
    assert sorted(p.split(": ")[0] for p in found.problems) == [f"{path}:{n}" for n in range(2, 9)]
    assert found.labels() == {"a": Labels((DOG,))}
    with pytest.raises(InputError) as caught:
        read_labels(path)
    assert list(caught.value.problems) == found.problems


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("filename,onset (ms),offset (ms),label\na.wav,500,900,Dog\n", "in seconds"),
        ("filename,t0,t1,label\na.wav,0.5,0.9,Dog\n", "in seconds"),
        ("filename,onset,label\na.wav,1,Dog\n", "no pair of time columns"),
        ("filename,onset,onset,offset\na.wav,1,2,3\n", "two columns are called onset"),
        ("file,start,end,bird\na.wav,0,1,Wren\n", "label_column"),
        ("a.wav\nb, c.wav\n", "not every row names an audio file"),
        ("0.5,1.25,Beep, bleep\n", "which column"),
        ("#DIV/0!\t1\tDog\n2\t3\tCat\n", ":1: '#DIV/0!' is not a number"),
        ("0.5 1.25 Dog\n", "separate cells with tabs"),
        ("0.5 1.25 Dog\n2\t3\tCat\n3\t4\tCat\n4\t5\tCat\n", ":1: .* is not a number"),
        ('0\t1\t"Dog\nCat"\n', "line break"),
        (RAVEN + "Who\tWhat\n1\tS\t0\t1\t9\tme\tDog\n", "label_column"),
        (RAVEN + "Begin File\tX\n1\tS\t0\t1\t9\ta\tDog\n2\tS\t70\t71\t9\tb\tDog\n", "File Offset"),
        ('# YTID, start_seconds, end_seconds, positive_labels\nx, 30, 40, "/m/0k4j"\n', "video"),
        ("segment_id,start,end,label,present\nx_0,0,0.96,/m/0k4j,NOT_PRESENT\n", "as absent"),
        ('[{"data": ', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ([{"audio": "a.wav", "label": []}], "JSON-MIN"),
        ({"annotations": [{"namespace": "beat", "data": []}]}, "namespace"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unclear_file_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(saved(content))


def test_a_file_of_nothing_but_bad_rows_is_given_up(saved):
    problems = scan_labels(saved("2\t1\tDog\n" * 5000)).problems
    assert len(problems) == 1001
    assert "read no further" in problems[-1]


def test_an_empty_file_is_a_label_track_only_as_audacity_names_it(saved):
    assert read_labels(saved("")).labels() == {"rec": Labels(())}
    with pytest.raises(InputError, match="empty"):
        read_labels(saved("", "rec.csv"))


def test_audacity_frequency_lines_and_points(saved):
    text = "0.5\t1.25\tDog\n\\\t100\t4000\n2\t3\tCat, purring\n\\\t-1\t-1\n4\t4\tstart\n"
    found = read_labels(saved(text))
    assert found.labels() == {"rec": Labels((DOG, CAT, Event(4, 4, "start")))}
    assert [(row.line, row.top_frequency) for row in found.rows] == [(1, 4e3), (3, None), (5, None)]


@pytest.mark.parametrize("label", ["start", "3", "start, end", "'tis", 'say "hi"', "a;b"])
def test_audacity_labels_are_any_text(saved, label):
    found = read_labels(saved(f"0,500000\t1,250000\t{label}\n"))
    assert found.labels() == {"rec": Labels((DOG._replace(label=label),))}


@pytest.mark.parametrize("row", ["{0}\t9\t{1}\n", "{0}\tS\t{0}\t9\t900\t{1}\n"])
@pytest.mark.parametrize("labels", [['"fee-bee" song', "Dog"], ['"loud', "Dog", '12"'], ['"', '"']])
def test_between_tabs_a_quote_that_encloses_no_cell_is_text(saved, row, labels):
    header = RAVEN + "Species\n" if "S" in row else ""
    found = read_labels(saved(header + "".join(row.format(*each) for each in enumerate(labels))))
    assert [row.label for row in found.rows] == labels


def test_between_tabs_a_spreadsheet_may_still_quote(saved):
    text = 'onset\toffset\tlabel\tnote\n1\t2\t"Dog"\t"far\n2 of them"\n3\t4\t"A ""x"""\n'
    assert [row.label for row in read_labels(saved(text)).rows] == ["Dog", 'A "x"']


@pytest.mark.parametrize("text", ["0.5\t1.25\t\n", RAVEN + "\n1\tS\t0.5\t1.25\t900\n"])
def test_unnamed_marks_need_a_default_label(saved, text):
    with pytest.raises(InputError, match="without a label"):
        read_labels(saved(text))
    assert read_labels(saved(text), default_label="Dog").labels() == {"rec": Labels((DOG,))}


@pytest.mark.parametrize("views", [VIEWS, VIEWS[::-1]])
def test_raven_lists_a_selection_once_for_each_view(saved, views):
    rows = ["1\t" + view.format("0.5\t1.25") + "\t-3\tDog\n" for view in views]
    text = RAVEN + "Peak Power (dB)\tMy sounds\n" + "".join(rows)
    found = read_labels(saved(text, "rec.Table.1.selections.txt"))
    assert found.labels() == {"rec": Labels((DOG,))}
    assert found.rows[0].top_frequency == 900


@pytest.mark.parametrize(
    "name", ["Peak Time Relative", "Time 5% Rel.", "PFC Num Inf Pts", "Energy"]
)
def test_a_raven_measurement_without_a_unit_is_no_label(saved, name):
    path = saved(f"{RAVEN}{name}\n1\tS\t0.5\t1.25\t900\t0.31\n")
    assert read_labels(path, default_label="Dog").labels() == {"rec": Labels((DOG,))}


def test_the_label_column_can_be_chosen(saved):
    path = saved(RAVEN + "Species\tCall type\n1\tS\t0\t1\t9\tWren\tsong\n")
    assert read_labels(path).rows[0].label == "Wren"
    assert read_labels(path, label_column="call type").rows[0].label == "song"


def test_a_raven_table_that_spans_files(saved):
    header = RAVEN + "Begin Path\tEnd File\tFile Offset (s)\tSpecies\n"
    crossing = "1\tS\t59\t60.25\t9\tC:\\tapes\\a.wav\tb.wav\t59\tCat\n"
    inside = "2\tS\t60.5\t61.25\t9\tC:\\tapes\\b.wav\tb.wav\t0.5\tDog\n"
    assert read_labels(saved(header + crossing + inside)).labels() == {
        "a.wav": Labels((Event(59, 60, "Cat"),)),
        "b.wav": Labels((Event(0, 0.25, "Cat"), DOG)),
    }
    with pytest.raises(InputError, match=r":2: the selection runs on into b\.wav"):
        read_labels(saved(header + crossing))


def test_jams(saved):
    hum = {"time": 0, "duration": 10, "value": {"label": "hum", "role": "background"}}
    dog = {"time": 0.5, "duration": 0.75, "value": {"label": "Dog", "role": "foreground"}}
    layers = [
        {"namespace": "scaper", "data": [hum]},
        {"namespace": "scaper", "data": [dog]},
        {"namespace": "beat", "data": [{"time": 1, "duration": 0, "value": 1}]},
        {"namespace": "pitch_hz", "data": {"time": [0], "duration": [0], "value": [440]}},
        {"namespace": "tag_open", "data": [{"time": 2, "duration": 1, "value": CAT.label}]},
    ]
    assert read_labels(saved({"annotations": layers})).labels() == {"rec": Labels((DOG, CAT))}
    assert read_labels(saved({"annotations": layers[:1]})).labels() == {"rec": Labels(())}
    dense = {"namespace": "tag_open", "data": {"time": [2], "duration": [1], "value": [CAT.label]}}
    assert read_labels(saved({"annotations": [dense]})).labels() == {"rec": Labels((CAT,))}


def task(address, *annotations):
    return {"data": {"url": address}, "annotations": annotations}


def marked(event, **flags):
    times = {"start": event.onset, "end": event.offset}
    values = [times | {"text": ["loud"]}, times | {"labels": [event.label]}]
    return {"result": [{"id": "r", "value": value} for value in values], **flags}


def test_label_studio(saved):
    tasks = [
        task("/data/upload/3/0123abcd-caf%C3%A9.wav", marked(CAT, was_cancelled=True), marked(DOG)),
        task("/data/local-files/?d=tapes/20240101-a+b.wav", {"result": []}),
        task("s3://bucket/truth.wav", marked(DOG, ground_truth=True), marked(CAT)),
        task("latest.wav", marked(DOG, updated_at="2025"), marked(CAT, updated_at="2024")),
        task("skipped.wav", {"result": [], "was_cancelled": True}),
        task("untouched.wav"),
    ]
    found = read_labels(saved(tasks))
    assert found.labels() == {
        **dict.fromkeys(["café.wav", "truth.wav", "latest.wav"], Labels((DOG,))),
        "20240101-a+b.wav": Labels(()),
        **dict.fromkeys(["skipped.wav", "untouched.wav"], Labels()),
    }
    assert ["task 4: using the latest" in note for note in found.notes] == [True]


@pytest.mark.parametrize("value", [{"choices": ["Dog"]}, {"taxonomy": [["Animal", "Dog"]]}])
def test_label_studio_choices_are_tags(saved, value):
    chosen = {"result": [{"value": value}]}
    found = read_labels(saved([task("a.wav", chosen), task("b.wav", {"result": []})]))
    assert found.labels() == {"a.wav": Labels(tags={"Dog"}), "b.wav": Labels(tags=frozenset())}


def test_similar_names():
    alike = ["Dog bark", "Dog_Barks", "dog-bark."], ["Cafe", "café"]
    apart = ["cat", "car", "C", "C#", "bird1", "bird2", "か", "が", "/m/07s", "/m/07", "?", "!"]
    assert similar_names([*alike[0], *alike[1], *apart]) == [alike[1], alike[0]]


times = st.lists(st.floats(0, 1e5), min_size=2, max_size=2).map(sorted)
names = st.sampled_from(["Dog", "Beep, bleep", "=1+1", "犬", "end", 'a "b"'])


@given(
    st.lists(st.tuples(times, names), min_size=1),
    st.permutations(range(4)),
    st.sampled_from("\t;,"),
)
def test_events_survive_any_order_and_separator(saved, marks, order, separator):
    rows = [("filename", "onset", "offset", "event_label")]
    rows += [("-a.wav", *span, name) for span, name in marks]
    path = saved(format_rows([[row[p] for p in order] for row in rows], separator))
    events = tuple(Event(*span, name) for span, name in marks)
    assert read_labels(path).labels() == {"-a.wav": Labels(events)}


pieces = ["\t", "\n", ",", ";", '"', "\\", "1", "2.5", "a.wav", "onset", "offset", "label", "#"]


@given(st.sampled_from(["", RAVEN, "filename\t"]), st.lists(st.sampled_from(pieces), min_size=8))
def test_any_text_gives_sound_rows_or_problems(saved, start, parts):
    path = saved(start + "".join(parts))
    found = scan_labels(path)
    assert all(problem.startswith(str(path)) for problem in found.problems)
    assert all(0 <= row.onset <= row.offset for row in found.rows if row.onset is not None)


def test_a_long_table_is_not_swept_for_cycles_as_it_is_read(saved):
    def sweeps():
        return sum(generation["collections"] for generation in gc.get_stats())

    path = saved("1\t2\tDog\n" * 20_000)
    before = sweeps()
    assert len(read_labels(path).rows) == 20_000
    assert sweeps() - before < 3
    assert gc.isenabled()
