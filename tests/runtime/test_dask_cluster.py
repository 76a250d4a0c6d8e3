"""Real Dask schedulers and workers, on loopback. Whatever befalls them, no command hangs."""

import os
import socket
import threading
import time
from contextlib import contextmanager

import dask
import pytest
from corpora import MOVER, QUICK, planted
from distributed import Client, LocalCluster

from wordtide import WordtideError
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.runtime import dask_cluster as remote

ROWS = planted(years=(1800, 1850, 1900))
ROWS[-1]["text"] += " " + ROWS[0]["text"][:2000]  # a copy, which no model may learn from
LOCAL = {"host": "127.0.0.1", "protocol": "tcp", "silence_logs": 50}
LOCAL |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@pytest.fixture(scope="module")
def cluster():
    """Two worker processes, which are started again if they die."""
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster:
        yield cluster


@pytest.fixture
def small(monkeypatch):
    """A scheduler and a worker in this process, for a test to ruin."""
    monkeypatch.setattr(remote, "POLL_SECONDS", 0.02)
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **LOCAL)
    yield cluster
    with dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}):  # it may be gone
        cluster.close()


@contextmanager
def patched(cluster, target, value):
    """On every worker process. `value` makes the stand-in from the real thing."""

    def start(dask_worker):
        import pkgutil
        from unittest import mock

        dask_worker.patch = mock.patch(target, value(pkgutil.resolve_name(target)))
        dask_worker.patch.start()

    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        client.run(start)
        try:
            yield
        finally:
            client.run(
                lambda dask_worker: hasattr(dask_worker, "patch") and dask_worker.patch.stop()
            )


def build(study_of, **running):
    study = study_of(ROWS, **running)
    study.slice(every=50)
    study.train(**QUICK, **running)
    return [x.rows() for x in (study.documents(), study.drift(), study.neighbors(MOVER))]


def test_a_cluster_gives_the_tables_of_a_local_run(cluster, study_of):
    assert build(study_of, scheduler=cluster.scheduler_address) == build(study_of)


def test_a_worker_that_dies_in_mid_training_changes_nothing(cluster, study_of, tmp_path):
    fuse = tmp_path / "fuse"
    fuse.touch()

    def dying(run_epoch):
        def run(self, tokens, spans, epoch, *rest):
            if epoch == 2:
                try:
                    fuse.unlink()
                    os.kill(os.getpid(), 9)
                except FileNotFoundError:
                    pass
            run_epoch(self, tokens, spans, epoch, *rest)

        return run

    with patched(cluster, "wordtide.embed.word2vec.epochs.Word2Vec.run_epoch", dying):
        tables = build(study_of, scheduler=cluster.scheduler_address)
    assert not fuse.exists()
    assert tables == build(study_of)


@pytest.mark.parametrize(
    ("target", "value", "message"),
    [
        (
            "wordtide.runtime.dask_cluster.SOURCE_DIGEST",
            lambda _: "older",
            r"at tcp://\S+ has another version",
        ),
        (
            "builtins.__import__",
            lambda real: lambda name, *a, **k: real(name.replace("wordtide", "absent"), *a, **k),
            "has no wordtide",
        ),
        (
            "os.access",
            lambda real: lambda path, how: real(str(path).replace(".study", ".copy"), how),
            r"cannot see the study at .*\.study, ",
        ),
    ],
)
def test_unfit_workers_are_named(cluster, study_of, target, value, message):
    study = study_of(ROWS[:2])
    with patched(cluster, target, value):
        with pytest.raises(WordtideError, match=message):
            study.add(ROWS[2:4], scheduler=cluster.scheduler_address)
        with pytest.raises(WordtideError, match=message):
            study.train(**QUICK, scheduler=cluster.scheduler_address)
    assert len(study.documents()) == 2
    assert not list(study.path.glob("corpus/.*"))


def test_a_task_that_kills_its_workers_is_given_up(cluster, study_of, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    fatal = patched(cluster, "wordtide.corpus.shards.bounds_of", lambda _: lambda _: os._exit(1))
    with fatal, pytest.raises(WordtideError, match="memory-limit"):
        study_of(["a ship"], scheduler=cluster.scheduler_address)


def test_a_scheduler_that_is_not_there(study_of, monkeypatch):
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(WordtideError, match="No Dask scheduler answers"):
            study_of(["a ship"], scheduler=address)
    with pytest.raises(WordtideError, match="No Dask scheduler answers"):
        study_of(["a ship"], scheduler=address)


def test_a_scheduler_without_workers(small, study_of, monkeypatch, said):
    monkeypatch.setattr(remote, "WORKER_WAIT_SECONDS", 0)
    small.scale(0)
    while small.scheduler.workers:
        time.sleep(0.01)
    with pytest.raises(WordtideError, match="has had no worker"):
        study_of(["a ship"], scheduler=small.scheduler_address)
    assert "Waiting for a worker" in said.text


@pytest.mark.parametrize("fault", ["no worker", "closed", "silent"])
def test_a_cluster_that_goes_away_during_a_task(small, study_of, monkeypatch, fault):
    monkeypatch.setattr(remote, "WORKER_WAIT_SECONDS", 0)
    study, scheduler, over = study_of(["a ship"]), small.scheduler, threading.Event()

    async def never(**_):
        await scheduler.finished()

    def ruin(_, text):
        if fault == "silent":
            monkeypatch.setattr(remote, "REPLY_SECONDS", 0.1)
            scheduler.handlers["identity"] = never
        elif fault == "closed":
            scheduler.loop.add_callback(scheduler.close)
        else:
            (worker,) = scheduler.workers
            scheduler.loop.add_callback(scheduler.remove_worker, worker, stimulus_id="test")
        over.wait(60)
        return [text]

    monkeypatch.setattr(Tokenizer, "blocks", ruin)
    message = "has had no worker" if fault == "no worker" else "has stopped answering"
    try:
        with pytest.raises(WordtideError, match=message):
            study.add([{"id": "late", "text": "a sail"}], scheduler=small.scheduler_address)
    finally:
        over.set()
    assert len(study.documents()) == 1
