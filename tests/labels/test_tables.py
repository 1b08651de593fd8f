import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sedkit.data import tables
from sedkit.data.tables import format_rows, read_numbers, read_table, write_table
from sedkit.errors import InputError

KNOWN = ["onset", "offset"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.tsv"

    def save(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "onset\toffset\tdog\n0\t0.5\t1e-3\n0.5\t1.25\t1\n",
        "onset,offset,dog\r\n0,.5,0.001\r\n0.5,1.25,1.0",
        "\ufeffonset; offset; dog\r0; 0,5; 0,001\r0,5; 1,25; 1\r;;\r",
        'sep=,\n"onset","offset","dog"\n"0","0,5","0,001"\n\n"0,5","1,25","1"\n',
        "Scores, day 1\n\nonset\toffset\tdog\t\n0\t0.5\t0.001\t\n  \n0.5\t1.25\t1\t\n",
        "onset\toffset\tdog\n0\t0.5\t0.001\nonset\toffset\tdog\n0.5\t1.25\t1\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(saved, text):
    header, values = read_numbers(saved(text), KNOWN)
    assert header == ["onset", "offset", "dog"]
    assert values.tolist() == [[0, 0.5, 0.001], [0.5, 1.25, 1]]


def test_a_long_table_of_numbers_reads_exactly(saved):
    values = np.random.default_rng(0).random((5000, 2))
    path = saved(format_rows([KNOWN, *values.tolist()]))
    np.testing.assert_array_equal(read_numbers(path, KNOWN)[1], values)


def test_classes_may_be_numbers(saved):
    header, values = read_numbers(saved("onset\toffset\t1\t2\n0\t1\t0.5\t0.25\n"), KNOWN)
    assert (header[2:], values.tolist()) == (["1", "2"], [[0, 1, 0.5, 0.25]])


def test_every_bad_number_is_named_with_its_line(saved):
    bad = ["nan", "1e999", "true", "", "1_0", "1,200", "1\t2"]
    path = saved("title\nonset\toffset\n0.5\t1\n\n" + "".join(f"0\t{cell}\n" for cell in bad))
    with pytest.raises(InputError) as caught:
        read_numbers(path, KNOWN)
    lines = {problem.removeprefix(f"{path}:").split(":")[0] for problem in caught.value.problems}
    assert lines == {str(line) for line in range(5, 12)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("onset\toffset\n950\t1,200\n", "decimals or thousands"),
        ("onset,offset\n0,5,1,5\n", ":2: 4 cells under 2"),
        ('onset,offset\n1,"2\n3,4\n', ":2: not a table row"),
        ('onset;offset\n1;"2" s\n', ":2: not a table row"),
        ('onset\n"2\n3\n', ":2: not a table row"),
        ('onset\toffset\n1\t"2\n3\t4\n', ":2: .* is not a number"),
        ("onset\toffset\n1\t2\t3\n4\n", ":2: 3 cells under 2"),
        ("onset\toffset\n1\t1e999\n", "not a number"),
        ("0\t1\nonset\toffset\n1\t2\n", "no header"),
        ("onset\toffset\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_numbers(saved(text), KNOWN)


@pytest.mark.parametrize(
    ("read", "limit"),
    [
        *((read_table, limit) for limit in ("bytes", "lines", "cells", "columns")),
        *((read_numbers, limit) for limit in ("plain_bytes", "plain_cells", "columns")),
    ],
)
def test_a_table_past_a_limit_is_refused(saved, monkeypatch, read, limit):
    path = saved("onset\toffset\ta\tb\tc\n" + "1\t2\t3\t4\t5\n" * 10)
    homes = {"bytes": tables.text, "plain_bytes": tables.numbers, "plain_cells": tables.numbers}
    home = homes.get(limit, tables.reading)
    monkeypatch.setattr(home, f"MAX_{limit.upper()}", 3)
    with pytest.raises(InputError, match=f"over the limit of 3 {limit.removeprefix('plain_')}"):
        read(path, KNOWN)


def test_a_heap_of_accents_is_refused_before_it_is_composed(saved):
    assert read_table(saved("─" * 120 + "\nonset\ne\u0301\n"), KNOWN).rows == [["\u00e9"]]
    with pytest.raises(InputError, match=":2: over 200 accents"):
        read_table(saved("onset\ne" + "\u0301\u0316" * 100_000), KNOWN)


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    row = ["=1+1", "-a.wav", "@b", "'tis", -1.5, None]
    assert format_rows([row]) == "'=1+1\t'-a.wav\t'@b\t'tis\t-1.5\t\n"


cells = st.text("abé ,;\t\n\"'=+-@#\\", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.lists(cells, min_size=2, max_size=2)), st.sampled_from([".csv", ".tsv"]))
def test_text_survives_writing_and_reading(tmp_path_factory, rows, suffix):
    path = tmp_path_factory.getbasetemp() / f"written{suffix}"
    write_table(path, KNOWN, rows)
    assert read_table(path, KNOWN).rows == rows


@given(st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1))
def test_numbers_survive_writing_and_reading_exactly(saved, rows):
    _, values = read_numbers(saved(format_rows([KNOWN, *rows])), KNOWN)
    np.testing.assert_array_equal(values, rows)
