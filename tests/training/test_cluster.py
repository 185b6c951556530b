import psutil
import pytest
from reference import random_lines

import foretype
from foretype.corpus import encode
from foretype.training import shards
from foretype.work import cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD", 300)
    monkeypatch.setattr(encode, "_PARCEL", 1000)
    paths = [tmp_path / f"{seed}.txt" for seed in range(4)]
    for seed, path in enumerate(paths):
        path.write_text("\n".join([*random_lines(seed, 300), f"Only Here{seed} 555 123 4567"]))
    return paths


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(inputs, tmp_path):
    foretype.train(inputs, tmp_path / "threads", max_size="30kB")
    ports = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", **ports
    ) as local:
        killed = []

        def kill_a_worker(stage, done):
            if stage == "Counting" and not killed:
                killed.append(psutil.Process(local.workers[0].pid))
                killed[0].kill()

        foretype.train(
            inputs,
            tmp_path / "cluster",
            max_size="30kB",
            cluster=local.scheduler_address,
            progress=kill_a_worker,
        )
    assert killed
    assert (tmp_path / "cluster").read_bytes() == (tmp_path / "threads").read_bytes()


def test_the_command_starts_a_local_cluster(inputs, tmp_path, command):
    foretype.train(inputs, tmp_path / "threads")
    done = command("train", *inputs, "-o", tmp_path / "cluster", "--cluster", "local")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "cluster").read_bytes() == (tmp_path / "threads").read_bytes()


def test_a_scheduler_without_workers_gets_a_message(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT", 1)
    ports = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", **ports) as local,
        pytest.raises(foretype.Error, match="No Dask scheduler with a worker"),
    ):
        foretype.train(inputs, tmp_path / "m", cluster=local.scheduler_address)
