"""No test here reaches the network: the hub is a mock, or a server of our own on the loopback address."""

import functools
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import huggingface_hub
import pytest

from tagseg.features import WeightsUnavailable, fetch_weights
from tagseg.features.weights import FILE_NAME, REVISION
from tagseg.progress import Cancelled

MEBIBYTES = 21  # the hub's client reads ten at a time
CONTENT = bytes(MEBIBYTES << 20)
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def download(monkeypatch):
    """Stands in for the hub's client, with `CONTENT` as the true weights."""
    monkeypatch.delenv("TAGSEG_WEIGHTS", raising=False)
    monkeypatch.setattr("tagseg.features.weights.SHA256", DIGEST)
    mock = Mock(side_effect=ConnectionError, real=huggingface_hub.hf_hub_download)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", mock)
    return mock


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, self.headers))
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.send_header("ETag", DIGEST)
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        try:
            self.wfile.write(CONTENT)
        except ConnectionError:  # the client cancelled
            self.close_connection = True

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(download, tmp_path, monkeypatch):
    """Points the real client at a local server and an empty cache. Yields the requests that it made."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
    huggingface_hub.close_session()
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        address = f"http://127.0.0.1:{server.server_port}"
        download.side_effect = functools.partial(download.real, endpoint=address, cache_dir=tmp_path / "hub")
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server.requests
        huggingface_hub.close_session()
        server.shutdown()
        thread.join()


def test_a_named_folder_is_used_without_a_download(tmp_path, monkeypatch, download):
    (tmp_path / FILE_NAME).write_bytes(CONTENT)
    monkeypatch.setenv("TAGSEG_WEIGHTS", str(tmp_path))
    assert fetch_weights() == tmp_path / FILE_NAME
    monkeypatch.setenv("TAGSEG_WEIGHTS", str(tmp_path / "overruled"))
    assert fetch_weights(tmp_path) == tmp_path / FILE_NAME
    download.assert_not_called()


@pytest.mark.parametrize("name", [".", "missing"])
def test_a_wrong_folder_is_named_and_no_download_replaces_it(tmp_path, download, name):
    with pytest.raises(WeightsUnavailable, match=r"cannot be read.*--weights") as caught:
        fetch_weights(tmp_path / name)
    assert str(tmp_path / name / FILE_NAME) in str(caught.value)
    download.assert_not_called()


@pytest.mark.parametrize("length", [0, len(CONTENT) - 1])
def test_a_damaged_file_is_refused_and_left_alone(tmp_path, length):
    path = tmp_path / FILE_NAME
    path.write_bytes(CONTENT[:length])
    with pytest.raises(WeightsUnavailable, match="is damaged, or is another model") as caught:
        fetch_weights(tmp_path)
    assert str(path) in str(caught.value)
    assert path.stat().st_size == length


def test_a_failed_download_says_what_to_do():
    with pytest.raises(WeightsUnavailable, match=r"could not be downloaded.*--weights.*--features dct"):
        fetch_weights()


def test_a_download_is_verified(hub, monkeypatch):
    monkeypatch.setattr("tagseg.features.weights.SHA256", "0" * 64)
    with pytest.raises(WeightsUnavailable, match="is damaged"):
        fetch_weights()


def test_a_download_reports_progress_and_happens_once(hub):
    progress = Mock()
    assert fetch_weights(progress=progress).read_bytes() == CONTENT
    _, done, totals = zip(*(call.args for call in progress.call_args_list), strict=True)
    assert done[0] < done[-1] == MEBIBYTES
    assert set(totals) == {MEBIBYTES}
    hub.clear()
    assert fetch_weights().is_file()
    assert not hub


def test_the_pinned_revision_is_asked_for_without_the_users_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    fetch_weights()
    assert hub
    assert all(REVISION in path and "Authorization" not in headers for _, path, headers in hub)


def test_a_cancelled_download_can_be_started_again(hub, tmp_path):
    with pytest.raises(Cancelled):
        fetch_weights(progress=Mock(side_effect=Cancelled))
    assert not list(tmp_path.rglob(FILE_NAME))
    assert fetch_weights().read_bytes() == CONTENT
