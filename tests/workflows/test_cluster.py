"""A real scheduler and two worker processes on loopback, each with a folder and a cache of its own."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client, LocalCluster
from PIL import Image

import tagseg
from tagseg.errors import TagSegError, ignore
from tagseg.workflows import cluster as remote


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=quiet) as local,
        Client(local) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard", "--no-nanny"]
        homes = [tmp_path_factory.mktemp("worker") for _ in range(2)]
        workers = [
            subprocess.Popen(
                [*command, "--nthreads=1"], cwd=home, env=os.environ | {"TAGSEG_CACHE": str(home)}
            )
            for home in homes
        ]
        try:
            client.wait_for_workers(2, timeout=60)
            yield SimpleNamespace(
                address=local.scheduler_address, client=client, workers=workers, homes=homes
            )
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture
def train(tagged_folder, tmp_path, monkeypatch):
    """By relative paths, which mean nothing on a worker."""
    monkeypatch.chdir(tmp_path)
    return lambda **options: tagseg.train("images", tags="tags.csv", features="dct", **options)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_training_gives_the_same_bank_and_fills_the_cache(cluster, train, tagged_folder, cache, monkeypatch):
    labels = {"labels": "labels", "classes": "classes.txt"}
    Path("classes.txt").write_text("\n".join(tagged_folder.names))
    Path("labels").mkdir()
    Image.fromarray(tagged_folder.truth["02.png"]).save("labels/02.png")
    local = train(**labels).to_bytes()
    features = contents(cache / "features")
    shutil.rmtree(cache / "features")
    assert train(scheduler=cluster.address, **labels).to_bytes() == local
    assert contents(cache / "features") == features
    assert all(contents(home / "features") for home in cluster.homes)

    monkeypatch.setattr(remote._Cluster, "_submit", only_greetings(remote._Cluster._submit))
    assert train(scheduler=cluster.address, **labels).to_bytes() == local


def only_greetings(submit):
    def checked(self, shipped, item, **options):
        assert item is None, "an image whose features are cached was sent"
        return submit(self, shipped, item, **options)

    return checked


def test_suggesting_and_searching_give_the_same_answers(cluster, tagged_folder, cache):
    images, options = tagged_folder.images, {"tags": tagged_folder.tags_csv, "method": "nearest"}
    for verb, more in [(tagseg.suggest, options), (tagseg.search, {"method": "cosine"})]:
        local = verb(images, images, features=["colour"], **more)
        shutil.rmtree(cache / "features")
        before = [contents(home) for home in cluster.homes]
        assert verb(images, images, features=["colour"], scheduler=cluster.address, **more) == local
        assert len(contents(cache / "features")) == 12
        assert verb is tagseg.search or [contents(home) for home in cluster.homes] != before


@pytest.mark.parametrize(
    ("name", "answer", "cause"), [("identity", "0.0", "another version"), ("_size", None, "same files")]
)
def test_an_unfit_worker_is_one_error(cluster, train, name, answer, cause):
    def stand_in():
        from tagseg.workflows import cluster

        cluster.real = getattr(cluster, name)
        setattr(cluster, name, lambda *_: answer)

    def put_back():
        from tagseg.workflows import cluster

        setattr(cluster, name, cluster.real)

    cluster.client.run(stand_in)
    try:
        with pytest.raises(TagSegError, match=cause):
            train(scheduler=cluster.address, skip=lambda path, error: pytest.fail(f"skipped {path}"))
    finally:
        cluster.client.run(put_back)


def test_masks_are_the_same_even_if_a_worker_is_killed(cluster, train, tagged_folder):
    bank, skipped = train(), []
    shutil.copytree("images", "images/more")
    Path("images/bad.png").write_text("not a picture")
    tagseg.segment(bank, "images", "local", skip=ignore)

    def kill(stage, done, total):
        if done == 3:
            cluster.workers[0].kill()

    options = {"scheduler": cluster.address, "skip": lambda path, error: skipped.append(path)}
    tagseg.segment(bank, "images", "remote", progress=kill, **options)
    assert cluster.workers[0].wait(10)
    assert skipped == [Path("images/bad.png")]
    assert contents("remote") == contents("local")


def test_no_answer_and_no_dask_are_explained(train, monkeypatch):
    monkeypatch.setattr(remote, "_CONNECTING", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(TagSegError, match="no Dask scheduler answers"):
            train(scheduler=address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(TagSegError, match=r"\[cluster\]"):
            train(scheduler=address)
