"""`detect` on an archive that is large enough for worker processes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from sedkit.infer.journal import Journal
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


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


@pytest.mark.usefixtures("finishing")
def test_workers_give_what_threads_do(cli, random_model):
    command = "detect", random_model, "--device=cpu", "--format=json", "--raw", "--scores"
    printed = cli(*command, "by workers", "audio").stdout
    assert len(processes() - {os.getpid()}) == 2
    few = sorted(Path("audio").iterdir())[:5]
    start = cli(*command, "by threads", *few).stdout
    assert os.getpid() in processes()
    assert printed.startswith(start.removesuffix("\n]\n"))
    assert contents("by threads").items() < contents("by workers").items()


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
    assert len(contents("scores")) == COUNT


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
        "from sedkit.infer.journal import Journal; torch.set_num_threads(2);"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "Journal.finish = lambda *_: (Path(f'{os.getpid()}.held').touch(), time.sleep(300)); main()"
    )
    with subprocess.Popen([sys.executable, "-c", held, *TABLE], stderr=subprocess.PIPE) as job:
        while len(workers := list(Path().glob("*.held"))) < 2 and job.poll() is None:
            time.sleep(0.05)
        job.send_signal(stop)
        # The pipe closes only when the workers are gone too.
        said = job.communicate(timeout=120)[1].decode()
    assert len(workers) == 2
    assert "Traceback" not in said
    assert ("--resume" in said) == (stop == signal.SIGINT)
    cli(*TABLE, "--resume")
    assert Path("out.tsv").read_text() == alone(cli, *TABLE[:4])
