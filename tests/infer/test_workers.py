"""`detect` on an archive that is large enough for worker processes."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from sedkit.infer.journal import Journal
from sedkit.nn import MelSpectrogram
from tests.infer.tones import MODEL, write_tones

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")

COUNT = 71
TABLE = "detect", MODEL, "audio", "--device=cpu", "-o", "out.tsv", "--scores", "scores"


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index in range(COUNT):
        write_tones(Path(f"audio/{index:02}.wav"), [(0.2 + index / COUNT, 1.5, "low")], 2)
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.fixture
def finishing(monkeypatch):
    """Notes which process finishes each recording, after calling `finishing.hook(name)`."""
    finish = Journal.finish

    def noted(journal, source, events):
        noted.hook(source.name)
        finish(journal, source, events)
        with Path("processes").open("a") as file:
            print(os.getpid(), file=file)

    noted.hook = lambda _: None
    monkeypatch.setattr(Journal, "finish", noted)
    return noted


def processes():
    return set(map(int, Path("processes").read_text().split()))


def alone(cli, *words):
    """What one process prints."""
    torch.set_num_threads(1)
    return cli(*words).stdout


@pytest.mark.usefixtures("finishing")
def test_workers_give_the_scores_that_threads_do(cli, random_model):
    command = "detect", random_model, "--device=cpu", "--precision=float32", "--force", "--raw"
    cli(*command, "-o", "out.tsv", "--scores", "by workers", "audio")
    assert len(processes() - {os.getpid()}) == 2
    few = sorted(Path("audio").iterdir())[:5]
    cli(*command, "-o", "out.tsv", "--scores", "by threads", *few)
    assert os.getpid() in processes()
    for path in few:
        workers, threads = (
            np.loadtxt(f"by {way}/{path.stem}.tsv", skiprows=1) for way in ("workers", "threads")
        )
        # A matrix product may be summed in another order on another number of threads.
        np.testing.assert_allclose(workers, threads, atol=1e-4)


@pytest.mark.usefixtures("finishing")
def test_workers_print_in_order(cli):
    printed = cli(*TABLE[:4]).stdout
    assert os.getpid() not in processes()
    assert printed == alone(cli, *TABLE[:4])


@pytest.mark.usefixtures("finishing")
def test_files_without_a_journal_keep_the_job_on_threads(cli):
    cli(*TABLE[:4], "--scores", "scores")
    assert processes() == {os.getpid()}


def test_a_plugin_whose_threads_are_lost_in_a_fork_does_not_hang(cli, monkeypatch):
    expected, forward = cli(*TABLE[:4]).stdout, MelSpectrogram.forward
    monkeypatch.setattr("sedkit.infer.workers._PATIENCE", 0.5)
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(MelSpectrogram, "forward", lambda *a: pool.submit(forward, *a).result())
        result = cli(*TABLE[:4])
    assert "one process does the rest" in result.stderr
    assert result.stdout == expected


def test_a_job_goes_on_where_no_process_can_start(cli, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert cli(*TABLE[:4]).stdout == alone(cli, *TABLE[:4])


@pytest.mark.usefixtures("finishing")
def test_one_long_recording_keeps_the_job_on_threads(cli):
    write_tones(Path("audio/long.wav"), duration=20)
    cli(*TABLE)
    assert processes() == {os.getpid()}


@pytest.mark.usefixtures("finishing")
def test_a_bad_file_is_named_and_added_later(cli):
    Path("audio/07.wav").write_text("not audio")
    result = cli(*TABLE, status=2)
    assert "07.wav" in result.stderr
    assert f"1 of {COUNT} recordings are left out" in result.stderr
    assert os.getpid() not in processes()
    write_tones(Path("audio/07.wav"))
    assert f"{COUNT - 1} of {COUNT} recordings are done" in cli(*TABLE, "--resume").stderr
    assert Path("out.tsv").read_text() == alone(cli, *TABLE[:4])
    assert list(Path().glob(".*progress*")) == []


def test_the_job_outlives_a_killed_worker(cli, finishing):
    parent = os.getpid()

    def kill(name):
        if name == "21.wav" and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)

    finishing.hook = kill
    assert "A worker process failed" in cli(*TABLE).stderr
    assert Path("out.tsv").read_text() == alone(cli, *TABLE[:4])
    assert len(list(Path("scores").glob("[0-9]*.tsv"))) == COUNT


def test_a_workers_error_reaches_the_user(cli, finishing):
    def fill_disk(name):
        if name == "21.wav":
            raise OSError(28, "No space left on device", "scores")

    finishing.hook = fill_disk
    assert "No space left" in cli(*TABLE, status=2).stderr
    finishing.hook = lambda _: None
    cli(*TABLE, "--resume")
    assert Path("out.tsv").read_text() == alone(cli, *TABLE[:4])


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_the_command(cli, stop):
    held = (
        "import os, time, torch; from pathlib import Path; from sedkit.cli import main;"
        "from sedkit.runs import recordings; torch.set_num_threads(2);"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "hold = lambda: (Path(f'{os.getpid()}.held').touch(), time.sleep(300));"
        "recordings._steps = lambda *_: hold(); main()"
    )
    command = [sys.executable, "-c", held, *TABLE]
    with subprocess.Popen(command, stderr=subprocess.PIPE, process_group=0) as job:
        while len(workers := list(Path().glob("*.held"))) < 2 and job.poll() is None:
            time.sleep(0.05)
        drafts = list(Path("scores").iterdir())
        # A terminal sends Ctrl-C to every process of a command.
        (os.killpg if stop == signal.SIGINT else os.kill)(job.pid, stop)
        # The pipe closes only when the workers are gone too.
        said = job.communicate(timeout=120)[1].decode()
    assert len(workers) == len(drafts) == 2
    assert list(Path("scores").iterdir()) == []
    assert "Traceback" not in said
    assert ("--resume" in said) == (stop == signal.SIGINT)
    cli(*TABLE, "--resume")
    assert Path("out.tsv").read_text() == alone(cli, *TABLE[:4])
